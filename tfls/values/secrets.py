"""Keeps the content of sensitive and ephemeral values out of all text.

Terraform's marks do not say all that must be kept back: what a loop takes out of a secret has none. So whatever
comes from a secret's known content has the taint `withheld` too, which only this file and the wording go by.
"""

from pathlib import Path

from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.join import element_of
from tfls.values.marks import ValuePath
from tfls.values.model import ALWAYS, Value
from tfls.values.taints import Taint

_WITHHELD = Taint("withheld", "", Path())


def withheld(value: Value, declared: Type | None = None) -> Value:
    """For a value that has become a secret. Keys stay public if they are `declared`, or else written in the code."""
    value = value.made_by(None)
    if value.null is ALWAYS or is_withheld(value):
        return _unmade(value)
    if not value.depth:
        return value if value.constant in (None, "") else value.tainted(_WITHHELD)
    names = (declared.attributes if declared else value.written).keys()
    if value.attributes.keys() - names and (declared or _has_content(value)):
        return _unmade(value).tainted(_WITHHELD)
    if not declared:
        return value.with_parts(withheld)
    inner = iter(
        [*(_part_of(declared, None) for _ in value.items), *(_part_of(declared, name) for name in value.attributes)]
    )
    return value.with_parts(lambda part: withheld(part, next(inner, _part_of(declared, None))))


def taken_from(whole: Value, part: Value) -> Value:
    """A key or an element that is bound to a name."""
    return part.tainted(_WITHHELD) if whole.taints and is_withheld(whole) else part


def revealed(value: Value) -> Value:
    """For a value whose own mark has been taken off. Any part that still has one stays withheld."""
    if not value.is_tainted or any(taint.kind in ("sensitive", "ephemeral") for taint in value.taints):
        return value
    value = value.with_taints([taint for taint in value.taints if taint.kind != "withheld"])
    return value.with_parts(revealed) if value.depth else value


def public(value: Value) -> Value:
    """The value with only a type in place of each withheld part. Take types, keys and marks for display from this."""
    if not value.is_tainted:
        return value
    if is_withheld(value):
        return _type_alone(value).with_taints(value.taints)
    if not value.depth or not holds_withheld(value):
        return value
    return value.with_parts(public).retyped()


def is_withheld(value: Value) -> bool:
    return any(taint.kind == "withheld" for taint in value.taints)


def holds_withheld(value: Value) -> bool:
    return value.is_tainted and (is_withheld(value) or any(map(holds_withheld, value.parts)))


def is_withheld_at(value: Value, path: ValuePath, counts_content: bool) -> bool:
    """Whether a key on the path is withheld, or, if it `counts_content`, what the path leads to."""
    if not value.is_tainted or not path:
        return counts_content and holds_withheld(value)
    step, onward = path[0], path[1:]
    if is_withheld(value):
        return counts_content or any(isinstance(key, str) for key in path)
    if value.kind == "union":
        return any(is_withheld_at(member, path, counts_content) for member in value.items)
    parts = [value.attributes[step]] if isinstance(step, str) and step in value.attributes else value.parts
    return any(is_withheld_at(part, onward, counts_content) for part in parts)


def _unmade(value: Value) -> Value:
    """What a string was made of would tell what it holds."""
    return value.with_parts(_unmade) if value.depth else value.made_by(None)


def _part_of(declared: Type, name: str | None) -> Type:
    is_collection = declared.kind in ("list", "set", "map")
    return declared.element if is_collection else declared.attributes.get(name or "", types.ANY)


def _has_content(value: Value) -> bool:
    """What has none got its keys from a type or a schema."""
    return (
        value.constant is not None or value.null is ALWAYS or value.length == 0 or any(map(_has_content, value.parts))
    )


def _type_alone(value: Value) -> Value:
    if value.kind in types.PRIMITIVE or not value.depth:
        return values.unknown(value.type).with_null(value.null, value.null_cause)
    if value.kind == "union":
        return values.DYNAMIC
    some = element_of(value.with_parts(_type_alone))
    element = some or values.DYNAMIC
    if value.kind in ("list", "set", "map"):
        shape = values.unknown(types.collection(value.kind, element.type))
    else:
        shape = values.object_of({}, rest=element) if value.kind in types.KEYED else values.sequence_of(element)
    return shape.with_null(value.null, value.null_cause)
