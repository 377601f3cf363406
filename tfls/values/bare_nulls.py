"""What unification gives where a value that has a type turns out to be a bare `null`, or empty."""

import contextlib
from collections import Counter
from collections.abc import Sequence

from tfls.types import model as types
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values.convert import Converter
from tfls.values.faults import FaultError
from tfls.values.join import element_of, may_lack_type
from tfls.values.model import Value


def unified_with_bare_nulls(operands: Sequence[Value], before_0_15: bool) -> list[list[Value]]:
    """For each operand, what it becomes if every part of the operands that may be a bare `null` is one."""
    bare = [_barest(operand) for operand in operands]
    results: list[list[Value]] = [[] for _ in operands]
    if bare == list(operands):
        return results
    counts = Counter(one.type for one in bare)
    for operand, barest, found in zip(operands, bare, results, strict=True):
        others = [type_ for type_, count in counts.items() if count > (type_ is barest.type)]
        for value in dict.fromkeys((operand, barest)):
            common = unify([type_ for type_ in (*others, value.type) if type_ is not types.NULL], before_0_15)
            with contextlib.suppress(FaultError):
                found += [Converter(None, before_0_15).convert(value, common, implicit=True)] if common else []
    return results


def unified_if_empty(value: Value, other: Value) -> Value | None:
    """What a `for` that gives nothing becomes beside another: an empty collection of that one's elements."""
    if value.kind not in ("sequence", "mapping") or value.attributes or other.kind != value.kind:
        return None
    if not (element := element_of(other)):
        return None
    is_ordered = value.kind == "sequence"
    return (
        values.collection_of(types.list_of(element.type))
        if is_ordered
        else values.map_of(types.map_of(element.type), {})
    )


def _barest(value: Value) -> Value:
    if may_lack_type(value):
        return values.NULL
    if not value.holds_null_cause or value.kind not in ("tuple", "sequence", "object", "mapping"):
        return value
    items, attributes = [*map(_barest, value.items)], {name: _barest(part) for name, part in value.attributes.items()}
    rest = value.rest and _barest(value.rest)
    if [*items, *attributes.values(), *([rest] if rest else [])] == value.parts:
        return value
    if value.kind in types.KEYED:
        return values.object_of(attributes, value.optional, rest)
    return values.sequence_of(rest) if rest else values.tuple_of(items)
