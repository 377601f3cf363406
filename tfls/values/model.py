"""Values: a tree shaped like the type, with whatever else is known at each node. Never changed once built."""

import enum
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Final, Literal, NamedTuple, cast

from tfls import limits
from tfls.syntax.numbers import Number
from tfls.syntax.tree import Entry, Node
from tfls.types import model as types
from tfls.types.model import Kind, Type
from tfls.values import terms
from tfls.values.conditions import Term
from tfls.values.marks import Mark, MarkKind, ValuePath
from tfls.values.provenance import NullCause, Unknowable
from tfls.values.taints import Taint, merged


class Nullness(enum.Enum):
    NEVER = enum.auto()
    MAYBE = enum.auto()
    ALWAYS = enum.auto()


NEVER: Final = Nullness.NEVER
MAYBE: Final = Nullness.MAYBE
ALWAYS: Final = Nullness.ALWAYS

_MOST_LISTED_MEMBERS = 64
_MOST_MARKS = 8
_COLLECTIONS = frozenset({*types.ORDERED, *types.KEYED})
_PLAIN_CONSTANTS = (str, int, Fraction)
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


class Making(NamedTuple):
    """How a string was made, where it may be a document or a name in one. See `makings.py`.

    It is its `parts` in a row, one of them, or the JSON of the only one; or else the attribute `name`; or the
    file `name`, whose text as it is stored is the only part.
    """

    how: Literal["pieces", "choice", "encoding", "file", "attribute"]
    node: Node | None
    parts: tuple["Value", ...] = ()
    name: str = ""
    size: int = 1
    depth: int = 1


@dataclass(frozen=True, eq=False, slots=True)
class Formula:
    """How a value that is not known is worked out. See `formulas.py`.

    The `operands` are values, other formulas and plain data. One that is a source of values is `shown` by a name.
    """

    how: str
    operands: tuple[object, ...]
    shown: str = ""


Constant = str | Number | bool | FilePath | Encoded | None


class Value:
    """What is known of a value, in parts that do not stand in for each other.

    Shape: a collection holds `items` or `attributes` where those are known, and in `rest` whatever else it may hold.
    A union's members are its `items`, at most one of each kind.
    Knowledge: its `constant`, whether it is `null`, its `taints`, and the `term` that conditions know it by.
    Provenance: `origin` is the literal that gave a primitive, `written` the entries that gave an object's attributes,
    `making` what a string was made of, `formula` where it comes from if it is not known, and `declared` the part of a
    variable's type that it has. `marks` are what happened to it on its way.
    """

    __slots__ = (
        "_type", "attributes", "constant", "declared", "depth", "formula", "has_terms", "holds_null_cause",
        "is_from_bundled_schema", "is_marked", "is_tainted", "items", "kind", "making", "marks", "null", "null_cause",
        "optional", "origin", "rest", "size", "taints", "term", "unknowable", "written",
    )  # fmt: skip

    def __init__(self, kind: Kind, type_: Type | None, constant: Constant = None, origin: Node | None = None) -> None:
        self.kind = kind
        self._type = type_
        self.items: tuple[Value, ...] = ()
        self.attributes = _NO_ATTRIBUTES
        self.optional = _NO_NAMES
        self.rest: Value | None = None

        self.constant = constant
        self.null = NEVER
        self.taints: tuple[Taint, ...] = ()
        self.term: Term | None = None

        self.origin = origin
        self.written = _NO_ENTRIES
        self.making: Making | None = None
        self.formula: Formula | None = None
        self.declared: Node | None = None
        self.null_cause: NullCause | None = None
        self.unknowable: Unknowable | None = None
        self.is_from_bundled_schema = False
        self.marks: tuple[Mark, ...] = ()

        # These cover the parts too, or in the case of `holds_null_cause` only them.
        self.is_marked = self.is_tainted = self.has_terms = False
        self.holds_null_cause = False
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
        known = self.rest is None and self.kind in _COLLECTIONS and not self.optional and self.null is not ALWAYS
        return len(self.items) + len(self.attributes) if known else None

    @property
    def members(self) -> tuple["Value", ...]:
        return self.items if self.kind == "union" else (self,)

    @property
    def parts(self) -> list["Value"]:
        return [*self.items, *self.attributes.values(), *([self.rest] if self.rest else [])]

    @property
    def holds_part_of_bundled_schema(self) -> bool:
        return self.is_from_bundled_schema or any(part.holds_part_of_bundled_schema for part in self.parts)

    @property
    def may_be_unset(self) -> bool:
        """Whether it is null for some inputs, without any of them being an outright null."""
        return self.null_cause is not None and self.null is MAYBE

    @property
    def described(self) -> Term:
        """Its term, or else as much as its shape and its constant say."""
        if self.null is ALWAYS:
            return terms.NULL
        if self.is_tainted and self._is_withheld():
            # An example is made of the constants in conditions.
            return self.term or (terms.ANYTHING if self.null is MAYBE else terms.PRESENT)
        if self.constant is not None and self.null is NEVER and isinstance(self.constant, _PLAIN_CONSTANTS):
            return terms.constant(self.constant)
        if self.term or self.null is MAYBE:
            return self.term or terms.ANYTHING
        if (length := self.length) is None:
            return terms.PRESENT
        if length > _MOST_LISTED_MEMBERS:
            return terms.listed(length, None)
        names = frozenset(self.attributes or [item.string for item in self.items])
        return terms.listed(length, None if None in names else cast("frozenset[str]", names))

    def with_null(self, null: Nullness, cause: NullCause | None = None) -> "Value":
        if null is self.null and cause == self.null_cause:
            return self
        copy = self._copy() if self.kind != "union" else self._with_members(lambda one: one.with_null(null, cause))
        copy.null, copy.null_cause = null, cause
        return copy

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

    def with_taints(self, taints: Sequence[Taint]) -> "Value":
        """With these taints in place of its own."""
        if not taints and not self.taints:
            return self
        copy = self._copy() if self.kind != "union" else self._with_members(lambda one: one.with_taints(taints))
        copy.taints = merged(taints)
        copy.is_tainted = bool(copy.taints) or any(part.is_tainted for part in copy.parts)
        return copy

    def tainted(self, *taints: Taint) -> "Value":
        return self.with_taints([*self.taints, *taints]) if taints else self

    def with_term(self, term: Term | None) -> "Value":
        term = None if term is terms.ANYTHING else term
        if term is self.term:
            return self
        copy = self._copy() if self.kind != "union" else self._with_members(lambda member: member.with_term(term))
        copy.term, copy.has_terms = term, bool(term or (self.depth and any(part.has_terms for part in copy.parts)))
        return copy

    def declared_at(self, declaration: Node | None) -> "Value":
        if declaration is self.declared:
            return self
        copy = self._copy()
        copy.declared = declaration
        return copy

    def made_by(self, making: Making | None) -> "Value":
        if making is self.making:
            return self
        copy = self._copy()
        copy.making = making
        return copy

    def worked_out_by(self, formula: Formula | None) -> "Value":
        if formula is self.formula:
            return self
        copy = self._copy()
        copy.formula = formula
        return copy

    def unknowable_as(self, why: Unknowable | None) -> "Value":
        if why == self.unknowable:
            return self
        copy = self._copy()
        copy.unknowable = why
        return copy

    def past(self, limit: limits.Limit) -> "Value":
        """For what stands in for a value that is past a limit. Inference notes that wherever it meets one."""
        return self.unknowable_as(Unknowable("limit", "", limit))

    def by_bundled_schema(self, is_so: bool = True) -> "Value":
        """Its kind and its attributes are then only as sure as the bundled schema that gave them."""
        if self.is_from_bundled_schema or not is_so:
            return self
        copy = self._copy()
        copy.is_from_bundled_schema = True
        return copy

    def in_place_of(self, other: "Value") -> "Value":
        """The same value as the other one in a new shape, so with all that was known of that as a whole."""
        copy = self._copy() if self.kind != "union" else self._with_members(lambda one: one.in_place_of(other))
        copy.null, copy.null_cause, copy.term, copy.declared = other.null, other.null_cause, other.term, other.declared
        copy.has_terms |= bool(other.term)
        return copy.marked(*other.marks).tainted(*other.taints) if other.marks or other.taints else copy

    def with_parts(self, change: Callable[["Value"], "Value"], only: str | None = None) -> "Value":
        """Changes every part, or the attribute named `only`, in a way that keeps its type."""
        copy = self._copy()
        if only is not None:
            return _assemble(copy, (), {**self.attributes, only: change(self.attributes[only])}, self.rest)
        attributes = {name: change(part) for name, part in self.attributes.items()}
        return _assemble(copy, tuple(map(change, self.items)), attributes, self.rest and change(self.rest))

    def retyped(self) -> "Value":
        """With the type that its parts now give it, after `with_parts` has made them wider."""
        copy = self._copy()
        elements = {part.type for part in self.parts}
        element = elements.pop() if len(elements) == 1 else types.DYNAMIC
        copy._type = types.collection(self.kind, element) if self.kind in ("list", "set", "map") else None
        return copy

    def _is_withheld(self) -> bool:
        for part in (self, *self.items):
            for taint in part.taints:
                if taint.kind == "withheld":
                    return True
        return False

    def _with_members(self, change: Callable[["Value"], "Value"]) -> "Value":
        """A copy. A union's members repeat what is known of it as a whole, so that each can stand alone."""
        copy = self._copy()
        if self.kind == "union":
            copy.items = tuple(map(change, self.items))
        return copy

    def _copy(self) -> "Value":
        copy = object.__new__(Value)
        copy.kind, copy._type, copy.items = self.kind, self._type, self.items
        copy.attributes, copy.optional, copy.rest = self.attributes, self.optional, self.rest
        copy.constant, copy.null, copy.taints = self.constant, self.null, self.taints
        copy.term, copy.origin, copy.written = self.term, self.origin, self.written
        copy.declared, copy.null_cause, copy.unknowable = self.declared, self.null_cause, self.unknowable
        copy.is_from_bundled_schema, copy.marks, copy.size = self.is_from_bundled_schema, self.marks, self.size
        copy.is_marked, copy.is_tainted, copy.has_terms = self.is_marked, self.is_tainted, self.has_terms
        copy.depth, copy.holds_null_cause, copy.making = self.depth, self.holds_null_cause, self.making
        copy.formula = self.formula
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
    if isinstance(text, str) and len(text) > limits.CONSTANT_LENGTH:
        return STRING.past("the size of a value")
    return Value("string", types.STRING, text, origin)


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
    size, depth, is_marked, is_tainted, has_terms = 1, 0, bool(value.marks), bool(value.taints), bool(value.term)
    value.holds_null_cause = False
    for part in (*items, *attributes.values(), rest) if rest else (*items, *attributes.values()):
        size += part.size
        if part.null_cause or part.holds_null_cause:
            value.holds_null_cause = True
        is_marked = is_marked or part.is_marked
        is_tainted = is_tainted or part.is_tainted
        has_terms = has_terms or part.has_terms
        if part.depth > depth:
            depth = part.depth
    value.size, value.depth = max(size, value._type.size if value._type else 0), depth + 1
    value.is_marked, value.is_tainted, value.has_terms = is_marked, is_tainted, has_terms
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
    return value.with_null(MAYBE)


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


def taints_in(value: Value) -> list[Taint]:
    """Every taint on a value or inside it."""
    if not value.is_tainted:
        return []
    return [*value.taints, *(taint for part in value.parts for taint in taints_in(part))]


def is_same(first: Value | None, second: Value | None) -> bool:
    """Whether nothing that reads one could tell it from the other."""
    if first is second or first is None or second is None:
        return first is second
    return (
        first.kind == second.kind
        and first.size == second.size
        and first.constant == second.constant
        and first.null == second.null
        and first.term is second.term
        and first.null_cause == second.null_cause
        and first.taints == second.taints
        and first.unknowable == second.unknowable
        and first.is_from_bundled_schema == second.is_from_bundled_schema
        and first.origin is second.origin
        and first.declared is second.declared
        and first.formula is second.formula
        and first.marks == second.marks
        and first.optional == second.optional
        and first.written == second.written
        and len(first.items) == len(second.items)
        and list(first.attributes) == list(second.attributes)
        and (first.kind not in ("list", "set", "map") or first.type is second.type)
        and all(map(is_same, first.items, second.items))
        and all(map(is_same, first.attributes.values(), second.attributes.values()))
        and is_same(first.rest, second.rest)
        and (first.making is second.making or _is_made_alike(first.making, second.making))
    )


def _is_made_alike(first: Making | None, second: Making | None) -> bool:
    if not first or not second or len(first.parts) != len(second.parts):
        return False
    is_same_way = first.how == second.how and first.node is second.node and first.name == second.name
    return is_same_way and all(map(is_same, first.parts, second.parts))


DYNAMIC = Value("dynamic", types.DYNAMIC).with_null(MAYBE)
NULL = Value("null", types.NULL).with_null(ALWAYS)
STRING = string()
NUMBER = number()
BOOL = Value("bool", types.BOOL)
TRUE = Value("bool", types.BOOL, True)
FALSE = Value("bool", types.BOOL, False)
EMPTY_TUPLE = tuple_of(())
EMPTY_OBJECT = object_of({})
