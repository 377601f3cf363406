"""Values: a tree shaped like the type, with whatever else is known at each node. Never changed once built."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Final

from tfls import limits
from tfls.syntax.numbers import Number
from tfls.syntax.tree import Entry, Node
from tfls.types import model as types
from tfls.types.model import Kind, Type
from tfls.values.marks import Mark, MarkKind, ValuePath

# Whether a value is null. Any input may be; `LIKELY` needs evidence, such as an `optional()` without a default.
NEVER: Final = 0
POSSIBLE: Final = 1
LIKELY: Final = 2
ALWAYS: Final = 3

_MOST_MARKS = 8
_NO_ATTRIBUTES: Mapping[str, "Value"] = MappingProxyType({})
_NO_ENTRIES: Mapping[str, Entry] = MappingProxyType({})
_NO_NAMES: frozenset[str] = frozenset()


@dataclass(frozen=True)
class FilePath:
    """A string that starts with `path.module`. We know the file that it names, but not how Terraform spells it."""

    text: str


@dataclass(frozen=True)
class Encoded:
    """The JSON or YAML text of a value, where the text itself is not known."""

    source: "Value"
    language: str = "json"


Constant = str | Number | bool | FilePath | Encoded | None


class Value:
    """A collection holds `items` or `attributes` where those are known, and in `rest` whatever else it may hold.

    A union's members are its `items`, at most one of each kind. `origin` is the literal that gave a primitive,
    `written` the entries that gave an object's attributes, and `declared` the part of a variable's type that it has.
    """

    __slots__ = (
        "_type", "attributes", "constant", "declared", "depth", "is_marked", "items", "kind", "marks", "null",
        "optional", "origin", "rest", "size", "written",
    )  # fmt: skip

    def __init__(self, kind: Kind, type_: Type | None, constant: Constant = None, origin: Node | None = None) -> None:
        self.kind = kind
        self._type = type_
        self.constant = constant
        self.origin = origin
        self.null = NEVER
        self.items: tuple[Value, ...] = ()
        self.attributes = _NO_ATTRIBUTES
        self.optional = _NO_NAMES
        self.rest: Value | None = None
        self.written = _NO_ENTRIES
        self.declared: Node | None = None
        self.marks: tuple[Mark, ...] = ()
        self.is_marked = False
        self.size = 1
        self.depth = 0

    @property
    def type(self) -> Type:
        if self._type is None:
            self._type = self._structural_type()
        return self._type

    @property
    def string(self) -> str | None:
        return self.constant if isinstance(self.constant, str) and self.null == NEVER else None

    @property
    def number(self) -> Number | None:
        known = self.kind == "number" and self.null == NEVER
        return self.constant if known and isinstance(self.constant, int | Fraction) else None

    @property
    def truth(self) -> bool | None:
        return self.constant if isinstance(self.constant, bool) and self.null == NEVER else None

    @property
    def length(self) -> int | None:
        """How many elements a collection has, where that is known."""
        is_collection = self.kind in types.ORDERED or self.kind in types.KEYED
        known = is_collection and self.rest is None and not self.optional and self.null != ALWAYS
        return len(self.items) + len(self.attributes) if known else None

    @property
    def members(self) -> tuple["Value", ...]:
        return self.items if self.kind == "union" else (self,)

    @property
    def parts(self) -> list["Value"]:
        return [*self.items, *self.attributes.values(), *([self.rest] if self.rest else [])]

    def with_null(self, null: int) -> "Value":
        if null == self.null:
            return self
        copy = self._copy()
        copy.null = null
        return copy._with_members(lambda member: member.with_null(null)) if self.kind == "union" else copy

    def with_marks(self, marks: Sequence[Mark]) -> "Value":
        """With these marks in place of its own."""
        if not marks and not self.marks:
            return self
        copy = self._copy()
        copy.marks = tuple(dict.fromkeys(marks))[:_MOST_MARKS]
        copy.is_marked = bool(marks) or any(part.is_marked for part in self.parts)
        return copy

    def marked(self, *marks: Mark) -> "Value":
        if not marks:
            return self
        return self._with_members(lambda member: member.marked(*marks)).with_marks([*self.marks, *marks])

    def without(self, *kinds: MarkKind) -> "Value":
        if not self.marks:
            return self
        kept = [mark for mark in self.marks if not isinstance(mark, kinds)]
        return self._with_members(lambda member: member.without(*kinds)).with_marks(kept)

    def declared_at(self, declaration: Node | None) -> "Value":
        if declaration is self.declared:
            return self
        copy = self._copy()
        copy.declared = declaration
        return copy

    def _with_members(self, change: Callable[["Value"], "Value"]) -> "Value":
        """A union's members repeat its nullness and its marks, so that each can stand alone."""
        if self.kind != "union":
            return self
        copy = self._copy()
        copy.items = tuple(map(change, self.items))
        return copy

    def _copy(self) -> "Value":
        copy = Value(self.kind, self._type, self.constant, self.origin)
        copy.null, copy.items, copy.attributes, copy.optional = self.null, self.items, self.attributes, self.optional
        copy.rest, copy.written, copy.declared, copy.marks = self.rest, self.written, self.declared, self.marks
        copy.is_marked, copy.size, copy.depth = self.is_marked, self.size, self.depth
        return copy

    def _structural_type(self) -> Type:
        if self.kind == "union":
            return types.union_of(member.type for member in self.items)
        if self.kind == "tuple":
            return types.tuple_of([item.type for item in self.items])
        attributes = {name: part.type for name, part in self.attributes.items()}
        if self.rest is None:
            return types.object_of(attributes, self.optional)
        if self.kind == "sequence":
            return types.sequence_of(self.rest.type)
        return types.mapping_of(self.rest.type, attributes)

    def __repr__(self) -> str:
        return f"Value({self.type!r}, {self.constant!r}, null={self.null})"


def string(text: str | FilePath | Encoded | None = None, origin: Node | None = None) -> Value:
    too_long = isinstance(text, str) and len(text) > limits.CONSTANT_LENGTH
    return Value("string", types.STRING, None if too_long else text, origin)


def number(amount: Number | None = None, origin: Node | None = None) -> Value:
    return Value("number", types.NUMBER, amount, origin)


def boolean(truth: bool | None = None) -> Value:
    return BOOL if truth is None else TRUE if truth else FALSE


def tuple_of(items: Iterable[Value]) -> Value:
    return _assemble(Value("tuple", None), tuple(items))


def sequence_of(element: Value | None) -> Value:
    """A tuple of unknown length, which is empty if it can hold nothing."""
    return _assemble(Value("sequence", None), rest=element) if element else EMPTY_TUPLE


def object_of(
    attributes: Mapping[str, Value],
    optional: frozenset[str] = _NO_NAMES,
    rest: Value | None = None,
    written: Mapping[str, Entry] = _NO_ENTRIES,
) -> Value:
    """With a `rest` this is a mapping, whose `attributes` are all sure to be there: see `join.keyed`."""
    value = Value("mapping" if rest else "object", None)
    value.optional, value.written = optional, written
    return _assemble(value, (), attributes, rest)


def collection_of(type_: Type, items: Iterable[Value] = (), rest: Value | None = None) -> Value:
    """A list or a set, of known `items` or of any number of `rest`."""
    return _assemble(Value(type_.kind, type_), tuple(items), rest=rest)


def map_of(
    type_: Type,
    attributes: Mapping[str, Value],
    optional: frozenset[str] = _NO_NAMES,
    rest: Value | None = None,
    written: Mapping[str, Entry] = _NO_ENTRIES,
) -> Value:
    value = Value("map", type_)
    value.optional, value.written = optional, written
    return _assemble(value, (), attributes, rest)


def union_of(members: Sequence[Value]) -> Value:
    return _assemble(Value("union", None), tuple(members))


def _assemble(
    value: Value,
    items: tuple[Value, ...] = (),
    attributes: Mapping[str, Value] = _NO_ATTRIBUTES,
    rest: Value | None = None,
) -> Value:
    value.items, value.attributes, value.rest = items, attributes, rest
    size, depth, is_marked = 1, 0, False
    for part in value.parts:
        size += part.size
        is_marked = is_marked or part.is_marked
        if part.depth > depth:
            depth = part.depth
    value.size, value.depth, value.is_marked = max(size, value._type.size if value._type else 0), depth + 1, is_marked
    return value


@functools.lru_cache(maxsize=8192)
def unknown(type_: Type) -> Value:
    """Any value of a type. Nothing is known where the type is `any`."""
    attributes = {name: unknown(part) for name, part in type_.attributes.items()}
    match type_.kind:
        case "any" | "dynamic":
            return DYNAMIC
        case "null":
            return NULL
        case "list" | "set" | "map":
            rest = unknown(type_.element)
            value = _assemble(Value(type_.kind, types.collection(type_.kind, rest.type)), rest=rest)
        case "sequence":
            value = sequence_of(unknown(type_.element))
        case "tuple":
            value = tuple_of(map(unknown, type_.items))
        case "union":
            value = union_of([unknown(member) for member in type_.items])
        case "object" | "mapping":
            value = object_of(attributes, type_.optional, unknown(type_.element) if type_.kind == "mapping" else None)
        case _:
            value = Value(type_.kind, type_)
    return value.with_null(POSSIBLE)


def present(type_: Type) -> Value:
    """Any value of a type but null."""
    return unknown(type_).with_null(NEVER) if type_.kind not in ("any", "dynamic", "null") else unknown(type_)


def null_of(type_: Type) -> Value:
    return unknown(type_).with_null(ALWAYS) if type_.kind not in ("any", "dynamic") else NULL


def marks_in(value: Value, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Mark]]:
    """Every mark on a value or inside it, with where it is."""
    if not value.is_marked:
        return
    for mark in value.marks:
        yield path, mark
    for index, item in enumerate(value.items):
        yield from marks_in(item, path if value.kind == "union" else (*path, index))
    for name, part in value.attributes.items():
        yield from marks_in(part, (*path, name))
    if value.rest:
        yield from marks_in(value.rest, (*path, None))


def is_same(first: Value | None, second: Value | None) -> bool:
    """Whether nothing that reads one could tell it from the other."""
    if first is second or first is None or second is None:
        return first is second
    return (
        first.kind == second.kind
        and first.size == second.size
        and first.constant == second.constant
        and first.null == second.null
        and first.origin is second.origin
        and first.declared is second.declared
        and first.marks == second.marks
        and first.optional == second.optional
        and first.written == second.written
        and len(first.items) == len(second.items)
        and list(first.attributes) == list(second.attributes)
        and (first.kind not in ("list", "set", "map") or first.type is second.type)
        and all(map(is_same, first.items, second.items))
        and all(map(is_same, first.attributes.values(), second.attributes.values()))
        and is_same(first.rest, second.rest)
    )


DYNAMIC = Value("dynamic", types.DYNAMIC).with_null(POSSIBLE)
NULL = Value("null", types.NULL).with_null(ALWAYS)
STRING = string()
NUMBER = number()
BOOL = Value("bool", types.BOOL)
TRUE = Value("bool", types.BOOL, True)
FALSE = Value("bool", types.BOOL, False)
EMPTY_TUPLE = tuple_of(())
EMPTY_OBJECT = object_of({})
