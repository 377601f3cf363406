"""Values that are known, as Python data and back; and whether two values are, or can be, equal."""

import json
import re
import unicodedata
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.join import may_lack_type
from tfls.values.model import ALWAYS, NEVER, Value
from tfls.values.precision import number_text

_ESCAPED_BY_GO = re.compile("[<>&\u2028\u2029]")


class NotConstantError(Exception):
    pass


def to_python(value: Value) -> Any:
    """Raises `NotConstantError` unless every part of the value is known."""
    if value.null == ALWAYS:
        return None
    if value.null == NEVER and isinstance(value.constant, str | int | Fraction):
        return value.constant
    if value.null != NEVER or value.length is None:
        raise NotConstantError
    if value.kind in types.KEYED:
        return {name: to_python(part) for name, part in sorted(value.attributes.items())}
    return [to_python(item) for item in value.items]


def from_python(data: Any) -> Value:
    """Lists become tuples and dictionaries objects, as in a literal. A float stands for a number that is not known."""
    match data:
        case bool():
            return values.boolean(data)
        case str():
            return values.string(normalized(data))
        case int() | Fraction():
            return values.number(data)
        case float():
            return values.NUMBER
        case list() | tuple():
            return values.tuple_of(map(from_python, data))
        case dict():
            return values.object_of({normalized(name): from_python(part) for name, part in data.items()})
    return values.NULL


def to_json(data: Any) -> str:
    """What `jsonencode` gives."""
    match data:
        case dict():
            return "{" + ",".join(f"{to_json(name)}:{to_json(part)}" for name, part in data.items()) + "}"
        case list():
            return "[" + ",".join(map(to_json, data)) + "]"
        case int() | Fraction() if not isinstance(data, bool):
            return number_text(data)
    return _ESCAPED_BY_GO.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(data, ensure_ascii=False))


def normalized(text: str) -> str:
    """Terraform composes accents with their letters in every string that it makes."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def identity(value: Value) -> Hashable | None:
    """Equal for constants that Terraform calls equal, and None for a value that is not wholly known."""
    try:
        return value.type, repr(to_python(value))
    except NotConstantError:
        return None


def as_text(value: Value) -> str | None:
    """How a known primitive reads in a string."""
    if value.truth is not None:
        return "true" if value.truth else "false"
    return value.string if value.number is None else number_text(value.number)


def is_blank(value: Value) -> bool:
    """Whether a value says "nothing", much as null would."""
    return value.length == 0 or value.string == "" or value.truth is False


def may_be_untyped(value: Value) -> bool:
    """Whether null or emptiness may leave part of a value with no type, so that it unifies with anything.

    An empty `[for …]` has no element type, and neither has a list made from one. A declared type always holds.
    """
    if value.kind in ("list", "set", "map") and value.declared:
        return False
    is_open = value.rest is not None or bool(value.optional) or value.may_be_unset or value.kind == "union"
    return is_open or may_lack_type(value) or any(map(may_be_untyped, value.parts))


def equals(first: Value, second: Value) -> bool | None:
    """What `==` gives, where that is known."""
    nulls = first.null, second.null
    if ALWAYS in nulls:
        return True if nulls == (ALWAYS, ALWAYS) else False if NEVER in nulls else None
    if first.string is not None and second.string is not None:
        return first.string == second.string
    if NEVER in nulls and not can_share_type(first.type, second.type):
        return False
    left, right = identity(first), identity(second)
    return None if left is None or right is None or _holds_untyped_null(first.type) else left == right


def can_share_type(first: Type, second: Type) -> bool:
    """Whether values of these types could have the very same type, which `==` requires."""
    if first is second or first.kind in ("dynamic", "null") or second.kind in ("dynamic", "null"):
        return True
    if "union" in (first.kind, second.kind):
        return any(can_share_type(one, other) for one in first.members for other in second.members)
    kinds = {first.kind, second.kind}
    if kinds in ({"sequence"}, {"sequence", "tuple"}, {"mapping"}, {"mapping", "object"}):
        return True
    if len(kinds) > 1 or len(first.items) != len(second.items):
        return False
    if first.kind == "object":
        shared = first.attributes.keys() & second.attributes.keys()
        unshared = first.attributes.keys() ^ second.attributes.keys()
        return unshared <= first.optional | second.optional and all(
            can_share_type(first.attributes[name], second.attributes[name])
            for name in shared - (first.optional & second.optional)
        )
    return all(map(can_share_type, first.parts, second.parts))


def _holds_untyped_null(type_: Type) -> bool:
    return type_ is types.NULL or any(map(_holds_untyped_null, type_.parts))
