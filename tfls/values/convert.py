"""Converts a value to a type as Terraform does, and records what the conversion changed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from tfls.syntax.numbers import format_number, parse_number
from tfls.syntax.tree import Literal
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import brief_type, quote
from tfls.types.unify import unify_some
from tfls.values import model as values
from tfls.values.constants import as_text, identity, may_be_untyped, to_python
from tfls.values.faults import FaultError, describe, excerpt, for_each_member
from tfls.values.join import element_of, join, join_all, keyed
from tfls.values.marks import Cause, Change, Dropped, LegacyBool, Reordered, Respelled, Retyped, ValuePath, format_path
from tfls.values.model import ALWAYS, LIKELY, Value

_Key = TypeVar("_Key", bound=str | int | None)
_BOOLS = {"true": True, "1": True, "false": False, "0": False}
_NUMERIC = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEpP][+-]?[0-9]+)?|[iI]nf)")
_ZEROS_AT_RISK = re.compile(r"0[0-9]+|[0-9]+\.[0-9]*0")


class Converter:
    """One conversion, or the several that one place makes. Without a `cause`, nothing is recorded.

    A conversion is `implicit` where unification chose the type. A type that the author wrote is what they want.
    """

    def __init__(self, cause: Cause | None = None, before_0_15: bool = False) -> None:
        self.cause = cause
        self.before_0_15 = before_0_15
        self.operand = 0
        self.changes: list[Change] = []
        self.may_fail = False

    def convert(self, value: Value, target: Type, implicit: bool = False, path: ValuePath = ()) -> Value:
        """Raises `FaultError` where Terraform always fails."""
        if target.kind in ("any", "null"):
            # Where unification left a type open, the values keep their own, and may then not fit one collection.
            self.may_fail |= implicit and value.kind != "null"
            return value
        if value.type is target and (implicit or (target.is_concrete and not value.is_marked)):
            return value
        if value.kind == "null" and target.kind != "dynamic":
            return values.null_of(_blank_type(target, implicit))
        if value.kind == "dynamic" or target.kind == "dynamic":
            self.may_fail |= value.kind != "null"
            return values.unknown(target if implicit else without_optionals(target, types.DYNAMIC))
        if value.kind == "union":
            return for_each_member(self, value, lambda member: self.convert(member, target, implicit, path))
        if target.kind == "union":
            result = self._to_union(value, target, path)
        elif value.null == ALWAYS:
            result = Converter(None, self.before_0_15).convert(values.unknown(value.type), target, implicit, path)
        elif value.kind in types.PRIMITIVE and target.kind in types.PRIMITIVE:
            return self._primitive(value, target, implicit, path)
        elif value.kind in types.ORDERED and target.kind in types.ORDERED:
            result = self._ordered(value, target, implicit, path)
        elif value.kind in types.KEYED and target.kind in types.KEYED:
            result = (self._to_map if target.kind == "map" else self._to_object)(value, target, implicit, path)
        else:
            raise _mismatch(value, target, path)
        return result.with_null(value.null).declared_at(value.declared).marked(*value.marks)

    def _to_union(self, value: Value, target: Type, path: ValuePath) -> Value:
        """Which of the types it will be is open, so a change is recorded only if each of them makes one."""
        recorded = len(self.changes)
        outcomes: list[Value] = []
        harmless = False
        for member in target.items:
            before = len(self.changes)
            try:
                outcomes.append(self.convert(value, member, True, path))
                harmless |= len(self.changes) == before and outcomes[-1].length != 0
            except FaultError as fault:
                self.may_fail = True
                if fault.unless_empty and member.kind in ("list", "set", "map"):
                    outcomes.append(_empty(member))
        if harmless and len(self.changes) > recorded:
            del self.changes[recorded:]
            return Converter(None, self.before_0_15).convert(value, target, True, path)
        return join_all(outcomes) or values.unknown(target)

    def _primitive(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        if value.type is target:
            return value.without(Retyped)
        text = as_text(value) or value.string
        if target is types.STRING:
            result = values.string(text)
        elif value.kind != "string":
            raise _mismatch(value, target, path)
        elif text is None:
            self.may_fail = True
            result = values.present(target)
        elif target is types.BOOL and text in _BOOLS:
            result = values.boolean(_BOOLS[text])
        elif target is types.NUMBER and _NUMERIC.fullmatch(text):
            result = values.number(parse_number(text))
        else:
            raise FaultError(f"`{excerpt(quote(text))}` is not a {target.kind}", path, not text, value.origin)
        result = result.with_null(value.null).declared_at(value.declared)
        result = result.with_marks(value.without(Retyped, LegacyBool).marks)
        if not self.cause:
            return result
        if implicit and not any(isinstance(mark, Retyped) and mark.before is target for mark in value.marks):
            result = self._record(result, Retyped(self.cause, path, value.type, target, self.operand))
        amount = result.number if value.kind == "string" else value.number
        spelling = value.string or (value.origin.text if isinstance(value.origin, Literal) else "")
        if amount is not None and _ZEROS_AT_RISK.fullmatch(spelling) and (after := format_number(amount)):
            return self._record(result, Respelled(self.cause, path, spelling, after, value.origin, bool(value.string)))
        return result

    def _ordered(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        if target.kind == "tuple":
            items = [value.rest] * len(target.items) if value.rest and value.kind == "sequence" else value.items
            if value.kind not in ("tuple", "sequence") or len(items) != len(target.items):
                raise _mismatch(value, target, path)
            self.may_fail |= value.kind == "sequence"
            pairs = enumerate(zip(items, target.items, strict=True))
            return values.tuple_of([self.convert(item, part, implicit, (*path, at)) for at, (item, part) in pairs])
        parts: dict[int | None, Value] = {None: value.rest} if value.rest else dict(enumerate(value.items))
        if target.kind == "sequence":
            converted = self._each(value, parts, target.element, implicit, path)
            return values.sequence_of(converted[None]) if value.rest else values.tuple_of(converted.values())
        converted, element = self._elements(value, parts, target.element, implicit, path)
        type_ = types.collection(target.kind, element)
        if value.rest:
            return values.collection_of(type_, rest=converted[None])
        if target.kind == "list":
            return values.collection_of(type_, converted.values())
        return self._to_set(list(converted.values()), type_, path)

    def _to_set(self, items: list[Value], type_: Type, path: ValuePath) -> Value:
        result = make_set(type_, items)
        if self.cause and result.length is not None:
            given = list(dict.fromkeys(item.constant for item in items))
            moved, merged = given != [item.constant for item in result.items], len(given) < len(items)
            if moved or merged:
                return self._record(result, Reordered(self.cause, path, moved, merged))
        elif self.cause and None not in (identities := set(map(identity, items))):
            # The order that Terraform gives objects is its own affair, and so is never the one that was written.
            return self._record(result, Reordered(self.cause, path, len(identities) > 1, len(identities) < len(items)))
        return result

    def _to_map(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        parts = dict[str | None, Value](value.attributes.items())
        if value.rest:
            parts[None] = value.rest
        converted, element = self._elements(value, parts, target.element, implicit, path)
        attributes = {name: part for name, part in converted.items() if name is not None}
        return values.map_of(types.map_of(element), attributes, value.optional, converted.get(None), value.written)

    def _elements(
        self, value: Value, parts: Mapping[_Key, Value], wanted: Type, implicit: bool, path: ValuePath
    ) -> tuple[dict[_Key, Value], Type]:
        """Converts the elements of a collection, which must all end up with one type, and gives that type too."""
        converted = self._each(value, parts, wanted, implicit, path)
        if value.kind in ("list", "set", "map"):
            sample = Converter(None, self.before_0_15).convert(
                values.unknown(value.type.element), wanted, implicit, path
            )
            return converted, sample.type
        if not converted:
            return converted, _blank_type(wanted, implicit)
        distinct = {part.type for part in converted.values()}
        if len(distinct) > 1 or not distinct.pop().is_concrete:
            converted = self._unify_elements(value, converted, wanted, implicit, path)
        if value.length is not None and _differ(converted.values()):
            # An untyped part may have gained a type in one element and not in another, which a second round evens out.
            converted = self._unify_elements(value, converted, wanted, implicit, path)
            if _differ(converted.values()):
                raise _disagreement(converted, path)
        found = dict.fromkeys(part.type for part in converted.values())
        element = (join_all(map(values.unknown, found)) or values.NULL).type
        return {
            key: values.null_of(element) if part.kind == "null" else part for key, part in converted.items()
        }, element

    def _unify_elements(
        self, value: Value, parts: dict[_Key, Value], wanted: Type, implicit: bool, path: ValuePath
    ) -> dict[_Key, Value]:
        if not _leaves_room(wanted):
            return parts
        uncertain = {key for key in parts if key is None or key in value.optional}
        common = unify_some(
            [part.type for key, part in parts.items() if key not in uncertain],
            [part.type for key, part in parts.items() if key in uncertain],
            self.before_0_15,
        )
        if common is None or (common is types.ANY and wanted.kind in ("any", "null") and value.kind == "tuple"):
            raise _disagreement(parts, path)
        self.may_fail |= common.has_any or not all(part.type.is_concrete for part in parts.values())
        return self._each(value, parts, common, True, path)

    def _each(
        self, value: Value, parts: Mapping[_Key, Value], wanted: Type, implicit: bool, path: ValuePath
    ) -> dict[_Key, Value]:
        converted = {}
        for key, part in parts.items():
            try:
                converted[key] = self.convert(part, wanted, implicit, (*path, key))
            except FaultError as fault:
                is_untyped_if_empty = value.kind in ("sequence", "mapping") or not value.declared
                fault.unless_empty |= (key is None and is_untyped_if_empty) or key in value.optional
                fault.place = fault.place or value.written.get(str(key))
                raise
        return converted

    def _to_object(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        attributes: dict[str, Value] = {}
        absent: set[str] = set()
        for name, wanted in target.attributes.items():
            part = value.attributes.get(name) or value.rest
            is_sure = name in value.attributes and name not in value.optional
            is_optional = name in target.optional
            if part is None and not is_optional:
                raise FaultError(f"the attribute `{name}` is required", path)
            try:
                part = part and self.convert(part, wanted, implicit, (*path, name))
            except FaultError as fault:
                if is_sure or not is_optional:
                    fault.place = fault.place or value.written.get(name)
                    raise
                part = None
            self.may_fail |= not is_sure and part is not None
            if is_sure or not is_optional or implicit:
                absent |= set() if is_sure or not is_optional else {name}
                attributes |= {name: part} if part else {}
            else:
                unset = values.null_of(without_optionals(wanted))
                attributes[name] = join(part, unset) if part else unset
        others = {name: part for name, part in value.attributes.items() if name not in target.attributes}
        written = {name: entry for name, entry in value.written.items() if name in attributes}
        if target.kind == "mapping":
            attributes |= self._each(value, others, target.element, implicit, path)
            rest = value.rest and self.convert(value.rest, target.element, implicit, (*path, None))
            return keyed(attributes, value.optional, rest, value.written)
        result = values.object_of(attributes, frozenset(absent & attributes.keys()), written=written)
        unset_names = tuple(name for name in target.attributes if name not in value.attributes)
        for name, part in others.items():
            if self.cause and part.null != ALWAYS and not (implicit and name in value.optional):
                result = self._record(result, Dropped(self.cause, path, name, value.written.get(name), unset_names))
        return result

    def _record(self, value: Value, change: Change) -> Value:
        self.changes.append(change)
        return value.marked(change)


def make_set(type_: Type, items: Sequence[Value]) -> Value:
    """A set's elements are known only where Terraform's order and its merging of equal ones can be followed."""
    if len(items) < 2:
        return values.collection_of(type_, items)
    if all(item.kind == items[0].kind and (as_text(item) is not None) for item in items):
        distinct = {item.constant: item for item in reversed(items)}
        return values.collection_of(type_, sorted(distinct.values(), key=to_python))
    return values.collection_of(type_, rest=element_of(values.tuple_of(items)))


def _empty(collection: Type) -> Value:
    type_ = values.unknown(collection).type
    return values.map_of(type_, {}) if type_.kind == "map" else values.collection_of(type_)


def _differ(elements: Iterable[Value]) -> bool:
    found = {element.type for element in elements if element.kind != "null"}
    return len(found) > 1 and all(type_.is_concrete for type_ in found)


def _leaves_room(wanted: Type) -> bool:
    """Whether values converted to `wanted` may still differ in type."""
    return wanted.has_any or wanted is types.NULL or any(map(_leaves_room, wanted.parts))


def without_optionals(type_: Type, for_any: Type = types.NULL) -> Type:
    """The type that a constraint gives to a null or an empty collection: every attribute is there."""
    if type_.is_concrete and not type_.has_any:
        return type_
    match type_.kind:
        case "any":
            return for_any
        case "list" | "set" | "map":
            return types.collection(type_.kind, without_optionals(type_.element, for_any))
        case "tuple":
            return types.tuple_of(without_optionals(item, for_any) for item in type_.items)
        case "object":
            return types.object_of({name: without_optionals(part, for_any) for name, part in type_.attributes.items()})
    return values.unknown(type_).type


def _blank_type(target: Type, implicit: bool) -> Type:
    """Where unification chose a vague type, its optional attributes are those that may be absent."""
    return values.unknown(target).type if implicit and not target.is_concrete else without_optionals(target)


def _mismatch(value: Value, target: Type, path: ValuePath) -> FaultError:
    fault = FaultError(f"{describe(value)} does not convert to `{brief_type(target)}`", path, place=value.origin)
    fault.unless_empty = value.null == LIKELY and not value.declared
    return fault


def _disagreement(parts: Mapping[_Key, Value], path: ValuePath) -> FaultError:
    first, *others = parts.values()
    second = next((part for part in others if unify_some([first.type, part.type], []) in (None, types.ANY)), None)
    second = second or next((part for part in others if part.type is not first.type), first)
    return no_common_type(
        f"all elements need one type, but {difference(first.type, second.type)}", parts.values(), path
    )


def no_common_type(message: str, operands: Iterable[Value], path: ValuePath = ()) -> FaultError:
    fault = FaultError(message, path)
    fault.unless_empty = any(map(may_be_untyped, operands))
    return fault


def difference(first: Type, second: Type, path: ValuePath = ()) -> str:
    """Names the one place where two types do not unify."""
    if first.kind == second.kind and first.attributes.keys() == second.attributes.keys():
        steps = [*range(len(first.items)), *first.attributes, None]
        for step, one, other in zip(steps, first.parts, second.parts, strict=False):
            if len(first.parts) == len(second.parts) and unify_some([one, other], []) is None:
                return difference(one, other, (*path, step))
    where = f" at `{format_path(path)}`" if path else ""
    one_text, other_text = describe(values.unknown(first)), describe(values.unknown(second))
    return f"{one_text} and {other_text} have no common type{where}"
