"""`count` and `for_each` on resources and module calls."""

from collections.abc import Callable

from tfls.inference.context import Context
from tfls.inference.expressions.loops import rounds_of, summary
from tfls.inference.expressions.operators import operand
from tfls.inference.facts import Failure, FailureKind
from tfls.inference.modules.units import Unit
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError, describe, for_each_member
from tfls.values.join import bounded, keyed
from tfls.values.model import DYNAMIC, Value

_CHECKED_WITHOUT_INSTANCES: tuple[FailureKind, ...] = ("reference", "module", "removed-function")
_UNKNOWN_INSTANCES = values.object_of({}, rest=DYNAMIC)


def instances_of(context: Context, attribute: tree.Attribute) -> Value:
    """The number for `count`. For `for_each`, an object from each key to its `each.value`."""
    given = context.infer(attribute.value)
    if attribute.name == "count":
        inferred = len(context.facts)
        count = operand(context, attribute.value, types.NUMBER, "`count`", given)
        for fact in context.facts[inferred:]:
            if isinstance(fact, Failure):
                fact.kind = "repetition"
        if count.number is None or (isinstance(count.number, int) and count.number >= 0):
            return count
        context.fail("repetition", attribute.value, "`count` must be a whole number, and not negative")
        return values.NUMBER
    try:
        context.require(given, attribute.value, "`for_each`")
        return for_each_member(context, given, _by_key).with_null(values.NEVER)
    except FaultError as fault:
        context.fail("repetition", attribute.value, fault, given)
        return _UNKNOWN_INSTANCES


def _by_key(given: Value) -> Value:
    if given.kind == "dynamic":
        return _UNKNOWN_INSTANCES
    if given.kind in types.KEYED:
        return keyed(given.attributes, given.optional, given.rest, {})
    if given.kind != "set":
        raise FaultError(f"`for_each` needs a map or a set of strings, not {describe(given)}")
    if given.length != 0 and not any(m.kind in ("string", "dynamic", "null") for m in given.type.element.members):
        raise FaultError(f"`for_each` needs a set of strings, not {describe(given)}")
    named = {item.string: item for item in given.items if item.string is not None}
    return values.object_of(named) if len(named) == given.length else values.object_of({}, rest=values.STRING)


def repeated(context: Context, unit: Unit, instance: Callable[[], Value]) -> Value:
    """Infers `instance` with `count` or `each` in scope, and gives the value of the whole block."""
    attribute = unit.repetition
    if not attribute:
        return instance()
    instances = (context.names or {}).get("#each") or DYNAMIC
    if attribute.name == "count":
        count = instances.number
        context.scope["count"] = values.object_of({"index": values.number(0 if count == 1 else None)})
    else:
        count = instances.length
        context.scope["each"] = each_of(context, instances)
    outcome = context.aside(instance, guard=attribute.value)
    one = outcome.value if count == 0 else context.keep_block(outcome, count is not None, _CHECKED_WITHOUT_INSTANCES)
    # A block that is switched off for now still shows what its instances would be.
    if attribute.name == "count":
        return bounded(values.sequence_of(one))
    if instances.kind != "object" or not instances.attributes:
        return bounded(values.object_of({}, rest=one))
    return bounded(values.object_of(dict.fromkeys(instances.attributes, one), instances.optional))


def is_switched_off(context: Context, unit: Unit) -> bool:
    instances = (context.names or {}).get("#each")
    return instances is not None and 0 in (instances.number, instances.length)


def each_of(context: Context, collection: Value) -> Value:
    """`each`, or the iterator of a `dynamic` block. Raises `FaultError` for a value that is no collection."""
    rounds = summary(rounds_of(context, collection))
    if rounds:
        return values.object_of({"key": rounds[0].key, "value": rounds[0].value})
    element = values.unknown(collection.type.element) if collection.kind in ("list", "set", "map") else DYNAMIC
    key = values.STRING if collection.kind in types.KEYED else DYNAMIC
    return values.object_of({"key": key, "value": DYNAMIC if element.kind == "null" else element})
