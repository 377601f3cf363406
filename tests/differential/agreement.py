"""What it means for tfls to agree with one answer of the real program."""

from fractions import Fraction

from tfls.inference.failures import Reach
from tfls.inference.wording import message_of
from tfls.types.encoding import type_to_json
from tfls.values.constants import NotConstantError, to_python
from tfls.values.join import plain_type
from tfls.values.model import ALWAYS, NEVER
from tfls.values.precision import exactly


def objection(answer, value, failures, checks_value=True):
    """How what tfls inferred contradicts a successful evaluation, or None."""
    if sure := [failure for failure in failures if failure.reach is Reach.ALWAYS]:
        return f"false alarm: {message_of(sure[0])}"
    if not fits(answer.type, shown_type(value)):
        return f"unsound type: {shown_type(value)}"
    if checks_value and not holds(answer.value, value):
        return f"wrong constant: {known_parts(value)}"
    return None


def shown_type(value):
    return type_to_json(plain_type(value.type))


def fits(real, inferred):
    """Whether a type that Terraform produced is one of those that the inferred type stands for."""
    match real, inferred:
        case ("dynamic", _) | (_, "dynamic"):
            return True
        case _, ["union", members]:
            return any(fits(real, member) for member in members)
        case ["tuple", []], ["list" | "set", _]:
            return True  # `x == null ? [] : x.items` skips unification when x is null.
        case ["object", attributes], ["map", _]:
            return not attributes
        case (["list", part], ["list" | "sequence", wanted]) | (["set", part], ["set", wanted]):
            return fits(part, wanted)
        case ["map", part], ["map" | "mapping", wanted, *_]:
            return fits(part, wanted)
        case ["tuple", items], ["sequence", wanted]:
            return all(fits(item, wanted) for item in items)
        case ["tuple", items], ["tuple", wanted]:
            return len(items) == len(wanted) and all(map(fits, items, wanted))
        case ["object", attributes], ["object", wanted, *absent]:
            required = set(wanted).difference(*absent)
            return required <= set(attributes) <= set(wanted) and all(fits(t, wanted[n]) for n, t in attributes.items())
        case ["object", attributes], ["mapping", rest, *known]:
            wanted = known[0] if known else {}
            return set(wanted) <= set(attributes) and all(fits(t, wanted.get(n, rest)) for n, t in attributes.items())
    return real == inferred


def holds(real, value):
    """Whether every constant, length and claim about null that tfls knows in a value is the real one."""
    if real is None:
        return value.null is not NEVER
    if value.null is ALWAYS:
        return False
    if value.kind == "union":
        return any(holds(real, member) for member in value.members)
    if is_constant(value) and not isinstance(known := to_python(value), list | dict):
        if isinstance(known, Fraction) and isinstance(real, int | Fraction):
            # The plan keeps a number that fits a float as one, and then writes fewer of its digits.
            return exactly(known) == float(real) or abs(known - real) <= abs(known) / 10**100
        return known == real and isinstance(known, bool) == isinstance(real, bool)
    if value.length is not None and (not isinstance(real, list | dict) or len(real) != value.length):
        return False
    if isinstance(real, dict):
        return all(holds(real[name], part) for name in real if (part := value.attributes.get(name) or value.rest))
    if isinstance(real, list) and value.rest:
        return all(holds(item, value.rest) for item in real)
    return not isinstance(real, list) or all(map(holds, real, value.items))


def is_constant(value):
    try:
        to_python(value)
    except NotConstantError:
        return False
    return True


def known_parts(value):
    if is_constant(value):
        return to_python(value)
    return (
        {name: known_parts(part) for name, part in value.attributes.items()} or [*map(known_parts, value.items)] or ...
    )
