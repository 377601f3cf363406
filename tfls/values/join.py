"""The value that stands for either of two, and the wider values that keep a huge one in bounds."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from tfls import limits
from tfls.syntax.tree import Entry
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import UNDECIDED, Condition, not_
from tfls.values.makings import choice_of
from tfls.values.model import ALWAYS, DYNAMIC, MAYBE, NEVER, Value
from tfls.values.provenance import NullCause
from tfls.values.taints import only_when

_FAMILIES = {"sequence": "tuple", "mapping": "object"}
_FEW = 16


def join(first: Value, second: Value, condition: Condition = UNDECIDED) -> Value:
    """The value that is `first` where the condition holds, and else `second`."""
    if first is second:
        return first
    joined = _shape(first, second, condition)
    if first.null is second.null is NEVER:
        joined = joined.with_null(NEVER, first.null_cause or second.null_cause)
    else:
        joined = joined.with_null(first.null if first.null is second.null else MAYBE, _null_cause(first, second))
    if first.taints != second.taints:
        joined = joined.with_taints([*only_when(first.taints, condition), *only_when(second.taints, not_(condition))])
    elif joined.taints != first.taints:
        joined = joined.with_taints(first.taints)
    if first.term or second.term or condition is not UNDECIDED:
        joined = joined.with_term(terms.choice(condition, first.described, second.described))
    if joined.formula and first.formula is not second.formula:
        joined = joined.worked_out_by(None)
    return joined.by_bundled_schema(first.is_from_bundled_schema or second.is_from_bundled_schema)


def join_all(alternatives: Iterable[Value]) -> Value | None:
    distinct = list(dict.fromkeys(alternatives))
    # In pairs, since a result that grows with each of many would be copied as often.
    while len(distinct) > _FEW:
        distinct = [functools.reduce(join, distinct[at : at + 2]) for at in range(0, len(distinct), 2)]
    return functools.reduce(join, distinct) if distinct else None


def first_of(alternatives: Sequence[tuple[Condition, Value]]) -> Value | None:
    """The first value whose condition holds, or else the last."""
    result = None
    for condition, value in reversed(alternatives):
        result = join(value, result, condition) if result else value
    return result


def element_of(collection: Value) -> Value | None:
    """What any one element may be, or None for a collection that is empty."""
    if len(collection.items) + len(collection.attributes) <= _FEW:
        return join_all(collection.parts)
    return _element_of_many(_Parts(collection))


class _Parts:
    """Equal for the copies of one collection, which share their parts."""

    def __init__(self, collection: Value) -> None:
        self.collection = collection
        self._identity = id(collection.items), id(collection.attributes), id(collection.rest)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Parts) and other._identity == self._identity


@functools.lru_cache(maxsize=32)
def _element_of_many(parts: _Parts) -> Value | None:
    return join_all(parts.collection.parts)


def may_lack_type(value: Value) -> bool:
    """Whether it may be a bare `null`, although it has a type."""
    return value.null_cause is not None and value.null_cause.may_lack_type


def with_bare_null(value: Value) -> Value:
    """The value, whose null, if it has cause to be one, may be a bare `null`."""
    return value.with_null(value.null, _lacking_type(value.null_cause)) if value.null_cause else value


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


def bounded(value: Value, scale: int = 1) -> Value:
    """The value itself, or a wider one if it is past the limits."""
    if value.size <= limits.VALUE_SIZE * scale and value.depth <= limits.VALUE_DEPTH:
        return value
    if value.kind in ("tuple", "sequence"):
        wider = values.sequence_of(DYNAMIC)
    elif value.kind in ("object", "mapping"):
        wider = values.object_of({}, rest=DYNAMIC)
    else:
        wider = DYNAMIC if value.kind == "union" else values.unknown(types.collection(value.kind, types.DYNAMIC))
    return wider.past("the size of a value")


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


def _null_cause(first: Value, second: Value) -> NullCause | None:
    if first.null is second.null:
        cause = first.null_cause or second.null_cause
    elif first.null is ALWAYS:
        cause = first.null_cause or NullCause()
    else:
        cause = first.null_cause or second.null_cause or (NullCause() if second.null is ALWAYS else None)
    if (first.kind == "null") != (second.kind == "null") or may_lack_type(second):
        return _lacking_type(cause)
    return cause


def _lacking_type(cause: NullCause | None) -> NullCause:
    return NullCause(cause.place, cause.passed_by, True) if cause else NullCause(may_lack_type=True)


def _shape(first: Value, second: Value, condition: Condition) -> Value:
    for null, other in ((first, second), (second, first)):
        if null.null is ALWAYS and (null.kind == "null" or (null.type is other.type and other.kind != "null")):
            return other if other.may_be_unset or other.null is ALWAYS else other.declared_at(None)
    if first.kind == "dynamic" or second.kind == "dynamic":
        return DYNAMIC.unknowable_as(first.unknowable or second.unknowable).with_marks([*first.marks, *second.marks])
    if _family(first) == _family(second) != "union":
        joined = _join_alike(first, second, condition)
    else:
        members: dict[str, Value] = {}
        for member in (*first.members, *second.members):
            family = _family(member)
            members[family] = join(members[family], member, condition) if family in members else member
        joined = values.union_of([members[family] for family in sorted(members)])
    if first.declared is second.declared:
        declared = first.declared
    else:
        declared = next((side.declared for side in (first, second) if side.may_be_unset), None)
    return joined.declared_at(declared).with_marks([*first.marks, *second.marks])


def _join_alike(first: Value, second: Value, condition: Condition) -> Value:
    if first.kind in types.PRIMITIVE:
        if first.constant == second.constant and (first.making is second.making or first.string is not None):
            return first
        either = Value(first.kind, first.type, first.constant if first.constant == second.constant else None)
        either.making = choice_of(first, second) if first.kind == "string" else None
        return either
    type_ = None
    if first.kind in ("list", "set", "map"):
        type_ = first.type
        if type_ is not second.type:
            element = join(values.unknown(first.type.element), values.unknown(second.type.element))
            type_ = types.collection(first.kind, element.type)
    if first.kind in types.KEYED:
        return _join_keyed(first, second, type_, condition)
    if first.rest is None and second.rest is None and len(first.items) == len(second.items):
        items = [join(one, other, condition) for one, other in zip(first.items, second.items, strict=True)]
        return values.collection_of(type_, items) if type_ else values.tuple_of(items)
    rest = _join_present(element_of(first), element_of(second), condition)
    return values.collection_of(type_, rest=rest) if type_ else values.sequence_of(rest)


def _join_keyed(first: Value, second: Value, map_type: Type | None, condition: Condition) -> Value:
    attributes = {}
    optional = {*first.optional, *second.optional, *(first.attributes.keys() ^ second.attributes.keys())}
    for name, part in {**first.attributes, **second.attributes}.items():
        one, other = first.attributes.get(name) or first.rest, second.attributes.get(name) or second.rest
        attributes[name] = join(one, other, condition) if one and other else part
    rest = _join_present(first.rest, second.rest, condition)
    written = {**second.written, **first.written}
    if map_type:
        return values.map_of(map_type, attributes, frozenset(optional), rest, written)
    return keyed(attributes, optional, rest, written)


def _join_present(first: Value | None, second: Value | None, condition: Condition) -> Value | None:
    return join(first, second, condition) if first and second else first or second
