"""The value that stands for either of two, and the wider values that keep a huge one in bounds."""

import functools
from collections.abc import Iterable, Mapping

from tfls import limits
from tfls.syntax.tree import Entry
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.model import ALWAYS, DYNAMIC, LIKELY, NEVER, Value

_FAMILIES = {"sequence": "tuple", "mapping": "object"}


def join(first: Value, second: Value) -> Value:
    if first is second:
        return first
    if first.kind == "dynamic" or second.kind == "dynamic":
        return DYNAMIC
    if first.null == ALWAYS and (first.kind == "null" or first.type is second.type) and second.kind != "null":
        return _or_null(second)
    if second.null == ALWAYS and (second.kind == "null" or first.type is second.type):
        return _or_null(first)
    if _family(first) == _family(second) != "union":
        joined = _join_alike(first, second)
    else:
        members: dict[str, Value] = {}
        for member in (*first.members, *second.members):
            family = _family(member)
            members[family] = join(members[family], member) if family in members else member
        joined = values.union_of([members[family] for family in sorted(members)])
    null = first.null if first.null == second.null else min(max(first.null, second.null), LIKELY)
    if first.declared is second.declared:
        declared = first.declared
    else:
        declared = next((side.declared for side in (first, second) if side.null == LIKELY), None)
    return joined.with_null(null).declared_at(declared).with_marks([*first.marks, *second.marks])


def join_all(alternatives: Iterable[Value]) -> Value | None:
    distinct = list(dict.fromkeys(alternatives))
    return functools.reduce(join, distinct) if distinct else None


def element_of(collection: Value) -> Value | None:
    """What any one element may be, or None for a collection that is empty."""
    return join_all(collection.parts)


def keyed(
    attributes: Mapping[str, Value], optional: Iterable[str], rest: Value | None, written: Mapping[str, Entry]
) -> Value:
    """An object, or a mapping if there is a `rest`, into which the attributes that may be absent then go."""
    optional = frozenset(optional)
    if rest is None or not optional:
        return values.object_of(attributes, optional, rest, written)
    sure = {name: part for name, part in attributes.items() if name not in optional}
    rest = join_all([rest, *(part for name, part in attributes.items() if name in optional)])
    return values.object_of(sure, rest=rest, written={name: written[name] for name in written if name in sure})


def bounded(value: Value) -> Value:
    """The value itself, or a wider one if it is past the limits."""
    if value.size <= limits.VALUE_SIZE and value.depth <= limits.VALUE_DEPTH:
        return value
    if value.kind in ("tuple", "sequence"):
        return values.sequence_of(DYNAMIC)
    if value.kind in ("object", "mapping"):
        return values.object_of({}, rest=DYNAMIC)
    return DYNAMIC if value.kind == "union" else values.unknown(types.collection(value.kind, types.DYNAMIC))


@functools.lru_cache(maxsize=4096)
def plain_type(type_: Type) -> Type:
    """The type as users see it: "a list or a tuple" is a sequence, and "a map or an object" a mapping."""
    if type_.is_concrete:
        return type_
    if type_.kind == "union":
        families = {_FAMILIES.get(member.kind, member.kind) for member in type_.items}
        merged = join_all(values.unknown(_as_structure(member, families)) for member in type_.items) or DYNAMIC
        return types.union_of(plain_type(member.type) for member in merged.members)
    attributes = {name: plain_type(part) for name, part in type_.attributes.items()}
    match type_.kind:
        case "tuple":
            return types.tuple_of(map(plain_type, type_.items))
        case "object":
            return types.object_of(attributes, type_.optional)
        case "mapping":
            return types.mapping_of(plain_type(type_.element), attributes)
        case "dynamic":
            return type_
    return types.collection(type_.kind, plain_type(type_.element))


def _as_structure(type_: Type, families: set[str]) -> Type:
    if type_.kind == "list" and "tuple" in families:
        return types.sequence_of(type_.element)
    return types.mapping_of(type_.element) if type_.kind == "map" and "object" in families else type_


def _family(value: Value) -> str:
    return _FAMILIES.get(value.kind, value.kind)


def _or_null(value: Value) -> Value:
    return value if value.null >= LIKELY else value.with_null(LIKELY).declared_at(None)


def _join_alike(first: Value, second: Value) -> Value:
    if first.kind in types.PRIMITIVE:
        if first.constant == second.constant:
            return first
        return Value(first.kind, first.type)
    type_ = None
    if first.kind in ("list", "set", "map"):
        element = join(values.unknown(first.type.element), values.unknown(second.type.element))
        type_ = first.type if first.type is second.type else types.collection(first.kind, element.type)
    if first.kind in types.KEYED:
        return _join_keyed(first, second, type_)
    if first.rest is None and second.rest is None and len(first.items) == len(second.items):
        items = map(join, first.items, second.items)
        return values.collection_of(type_, items) if type_ else values.tuple_of(items)
    rest = join_all([*first.parts, *second.parts])
    return values.collection_of(type_, rest=rest) if type_ else values.sequence_of(rest)


def _join_keyed(first: Value, second: Value, map_type: Type | None) -> Value:
    attributes = {}
    optional = {*first.optional, *second.optional, *(first.attributes.keys() ^ second.attributes.keys())}
    for name in {**first.attributes, **second.attributes}:
        sides = [part for side in (first, second) if (part := side.attributes.get(name) or side.rest)]
        attributes[name] = join(sides[0], sides[-1])
    rest = join_all(side.rest for side in (first, second) if side.rest)
    written = {**second.written, **first.written}
    if map_type:
        return values.map_of(map_type, attributes, frozenset(optional), rest, written)
    return keyed(attributes, optional, rest, written).with_null(NEVER)
