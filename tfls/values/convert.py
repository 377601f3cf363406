"""Converts a value to a type as Terraform does, and records what the conversion changed."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from tfls.syntax.numbers import format_number, parse_number
from tfls.syntax.tree import Literal
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.unify import unify_some
from tfls.values import model as values
from tfls.values import terms
from tfls.values.constants import as_text, identity, may_be_untyped
from tfls.values.faults import FaultError, for_each_member
from tfls.values.join import element_of, join, join_all, keyed, may_lack_type
from tfls.values.marks import Cause, Change, Dropped, LegacyBool, Reordered, Respelled, Retyped, ValuePath
from tfls.values.model import ALWAYS, MAYBE, Value
from tfls.values.problems import (
    UNCERTAIN_LENGTH,
    UNCERTAIN_TYPE,
    UNCERTAIN_VALUE,
    MissingRequired,
    NoCommonType,
    NotConvertible,
    Problem,
    Unparsable,
)
from tfls.values.provenance import NullCause
from tfls.values.set_order import in_set_order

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
        self.risks: list[Problem] = []

    def convert(self, value: Value, target: Type, implicit: bool = False, path: ValuePath = ()) -> Value:
        """Raises `FaultError` where Terraform always fails, and notes in `risks` why it may."""
        if target.kind in ("any", "null"):
            # Where unification left a type open, the values keep their own, and may then not fit one collection.
            self._note(UNCERTAIN_TYPE, implicit and value.kind != "null")
            return value
        if value.type is target and (implicit or (target.is_concrete and not value.is_marked)):
            return _any_spelling(value) if value.kind == "union" else value
        if value.kind == "null" and target.kind != "dynamic":
            return values.unknown(_blank_type(target, implicit)).with_null(ALWAYS, value.null_cause)
        if value.kind == "dynamic" or target.kind == "dynamic":
            self._note(UNCERTAIN_TYPE, value.kind != "null")
            return _unknown_in_place_of(value, target if implicit else without_optionals(target, types.DYNAMIC))
        if value.kind == "union":
            return for_each_member(value, lambda member: self.convert(member, target, implicit, path), self._note)
        if value.null is not ALWAYS and value.kind in types.PRIMITIVE and target.kind in types.PRIMITIVE:
            return self._primitive(value, target, implicit, path)
        result = self._reshaped(value, target, implicit, path).in_place_of(value)
        result = result.by_bundled_schema(value.is_from_bundled_schema and implicit)
        becomes_a_set = result.kind == "set" and value.kind != "set"
        return result.with_term(terms.like(value.term, merges=True)) if value.term and becomes_a_set else result

    def _note(self, problem: Problem, is_possible: bool = True) -> None:
        if is_possible:
            self.risks.append(problem)

    def _reshaped(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        if target.kind == "union":
            return self._to_union(value, target, path)
        if value.null is ALWAYS:
            return _any_converted(value.type, target, implicit, path, self.before_0_15)
        if value.kind in types.ORDERED and target.kind in types.ORDERED:
            return self._ordered(value, target, implicit, path)
        if value.kind in types.KEYED and target.kind in types.KEYED:
            return (self._to_map if target.kind == "map" else self._to_object)(value, target, implicit, path)
        raise _mismatch(value, target, path)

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
                self._note(fault.problem)
                if fault.unless_empty and member.kind in ("list", "set", "map"):
                    is_filled = value.attributes.keys() - value.optional
                    outcomes.append(values.present(member) if is_filled else _empty(member))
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
            self._note(UNCERTAIN_VALUE)
            result = values.present(target)
        elif target is types.BOOL and text in _BOOLS:
            result = values.boolean(_BOOLS[text])
        elif target is types.NUMBER and _NUMERIC.fullmatch(text):
            result = values.number(parse_number(text))
        else:
            raise FaultError(Unparsable(text, target), path, value.origin)
        result = result.in_place_of(value).without(Retyped, LegacyBool)
        result = result.with_term(terms.only_nullness(value.term) if value.term and value.null is MAYBE else None)
        if not self.cause:
            return result
        if implicit and not any(isinstance(mark, Retyped) and mark.before is target for mark in value.marks):
            result = self._record(result, Retyped(self.cause, path, value.type, target, self.operand))
        amount = result.number if value.kind == "string" else value.number
        spelling = value.string or (value.origin.digits if isinstance(value.origin, Literal) else "")
        if amount is not None and _ZEROS_AT_RISK.fullmatch(spelling) and (after := format_number(amount)):
            return self._record(result, Respelled(self.cause, path, spelling, after, value.origin, bool(value.string)))
        return result

    def _ordered(self, value: Value, target: Type, implicit: bool, path: ValuePath) -> Value:
        if target.kind == "tuple":
            items = [value.rest] * len(target.items) if value.rest and value.kind == "sequence" else value.items
            if value.kind not in ("tuple", "sequence") or len(items) != len(target.items):
                raise _mismatch(value, target, path)
            self._note(UNCERTAIN_LENGTH, value.kind == "sequence")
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
        if self.cause and result.length is not None and (len(items) < 2 or None not in map(as_text, items)):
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
            return converted, _any_converted(value.type.element, wanted, implicit, path, self.before_0_15).type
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
        self._note(UNCERTAIN_TYPE, common.has_any or not all(part.type.is_concrete for part in parts.values()))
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
        found = {name: self._attribute(value, target, name, implicit, path) for name in target.attributes}
        attributes = {name: part for name, part in found.items() if part}
        others = {name: part for name, part in value.attributes.items() if name not in target.attributes}
        if target.kind == "mapping":
            attributes |= self._each(value, others, target.element, implicit, path)
            rest = value.rest and self.convert(value.rest, target.element, implicit, (*path, None))
            return keyed(attributes, value.optional, rest, value.written)
        sure = value.attributes.keys() - value.optional
        absent = frozenset(attributes.keys() & target.optional - sure if implicit else ())
        written = {name: entry for name, entry in value.written.items() if name in attributes}
        result = values.object_of(attributes, absent, written=written)
        unset_names = tuple(name for name in target.attributes if name not in value.attributes)
        for name, part in others.items():
            if self.cause and part.null != ALWAYS and not (implicit and name in value.optional):
                result = self._record(result, Dropped(self.cause, path, name, value.written.get(name), unset_names))
        return result

    def _attribute(self, value: Value, target: Type, name: str, implicit: bool, path: ValuePath) -> Value | None:
        part, wanted = value.attributes.get(name) or value.rest, target.attributes[name]
        is_sure, is_optional = name in value.attributes and name not in value.optional, name in target.optional
        if part is None and not is_optional:
            raise FaultError(MissingRequired(name), path)
        try:
            part = part and self.convert(part, wanted, implicit, (*path, name))
        except FaultError as fault:
            if is_sure or not is_optional:
                fault.place = fault.place or value.written.get(name)
                raise
            self._note(fault.problem)
            part = None
        self._note(MissingRequired(name), not is_sure and part is not None)
        if is_sure or not is_optional or implicit:
            return part
        unset = values.null_of(without_optionals(wanted))
        return join(part, unset) if part else unset

    def _record(self, value: Value, change: Change) -> Value:
        self.changes.append(change)
        return value.marked(change)


def make_set(type_: Type, items: Sequence[Value]) -> Value:
    """A set's elements are known only where Terraform's order and its merging of equal ones can be followed."""
    if len(items) < 2:
        return values.collection_of(type_, items)
    if (ordered := in_set_order(items)) is not None:
        return values.collection_of(type_, ordered)
    return values.collection_of(type_, rest=element_of(values.tuple_of(items)))


@functools.lru_cache(maxsize=2048)
def _any_converted(source: Type, target: Type, implicit: bool, path: ValuePath, before_0_15: bool) -> Value:
    """What any value of a type becomes. Every null that a wide object is left with asks this."""
    return Converter(None, before_0_15).convert(values.unknown(source), target, implicit, path)


def _any_spelling(union: Value) -> Value:
    """Unification may turn a number or a bool into the string that the value is at other times."""
    kinds = {member.kind for member in union.items}
    if "string" not in kinds or kinds.isdisjoint(("number", "bool")):
        return union
    return union.with_parts(lambda part: values.STRING.in_place_of(part) if part.kind == "string" else part)


def _empty(collection: Type) -> Value:
    type_ = values.unknown(collection).type
    return values.map_of(type_, {}) if type_.kind == "map" else values.collection_of(type_)


def _differ(elements: Iterable[Value]) -> bool:
    found = {element.type for element in elements if element.kind != "null"}
    return len(found) > 1 and all(type_.is_concrete for type_ in found)


def _leaves_room(wanted: Type) -> bool:
    """Whether values converted to `wanted` may still differ in type."""
    return wanted.has_any or wanted is types.NULL or any(map(_leaves_room, wanted.parts))


@functools.lru_cache(maxsize=2048)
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


def _unknown_in_place_of(value: Value, type_: Type) -> Value:
    result = values.unknown(type_).unknowable_as(value.unknowable if type_.kind == "dynamic" else None)
    if value.null is ALWAYS:
        return result.with_null(MAYBE, value.null_cause or NullCause()).with_term(terms.NULL)
    return result.with_null(value.null, value.null_cause).with_term(value.described).with_taints(value.taints)


def _mismatch(value: Value, target: Type, path: ValuePath) -> FaultError:
    may_be_bare = may_lack_type(value) or (value.may_be_unset and not value.declared)
    return FaultError(NotConvertible(value, target), path, value.origin, may_be_bare)


def _disagreement(parts: Mapping[_Key, Value], path: ValuePath) -> FaultError:
    first, *others = parts.values()
    second = next((part for part in others if unify_some([first.type, part.type], []) in (None, types.ANY)), None)
    second = second or next((part for part in others if part.type is not first.type), first)
    return no_common_type(NoCommonType("elements", first.type, second.type), parts.values(), path)


def no_common_type(problem: NoCommonType, operands: Iterable[Value], path: ValuePath = ()) -> FaultError:
    return FaultError(problem, path, unless_empty=any(map(may_be_untyped, operands)))
