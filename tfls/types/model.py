"""Types. Equal types are the same object, so `is` compares them and hashing one costs nothing."""

from collections.abc import Iterable, Mapping
from typing import Literal

from tfls.interning import Interner

# Beyond Terraform's own: `sequence` is a tuple of unknown length and `mapping` an object with unknown keys; `null` is
# the type of an untyped null; `any` is a constraint that keeps whatever it is given; `dynamic` is not known.
Kind = Literal[
    "string", "number", "bool", "list", "set", "map", "tuple", "object",
    "sequence", "mapping", "union", "null", "any", "dynamic",
]  # fmt: skip

PRIMITIVE = frozenset({"string", "number", "bool"})
ORDERED = frozenset({"list", "set", "tuple", "sequence"})
KEYED = frozenset({"map", "object", "mapping"})

_MOST_MEMBERS = 12
_NO_NAMES: frozenset[str] = frozenset()


class Type:
    """Built only by the functions below. A union's members are its `items`."""

    __slots__ = (
        "__weakref__", "_element", "attributes", "has_any", "is_concrete", "items", "kind", "optional", "size",
    )  # fmt: skip

    def __init__(
        self,
        kind: Kind,
        element: "Type | None",
        items: tuple["Type", ...],
        attributes: dict[str, "Type"],
        optional: frozenset[str],
    ) -> None:
        self.kind = kind
        self._element = element
        self.items = items
        self.attributes = attributes
        self.optional = optional
        parts = [*items, *attributes.values(), *([element] if element else [])]
        self.size: int = 1 + sum([part.size for part in parts])
        self.has_any: bool = kind == "any" or any(part.has_any for part in parts)
        self.is_concrete: bool = (
            kind not in ("sequence", "mapping", "union", "dynamic")
            and not optional
            and all(part.is_concrete for part in parts)
        )

    @property
    def element(self) -> "Type":
        assert self._element, f"a {self.kind} has no element type"
        return self._element

    @property
    def members(self) -> tuple["Type", ...]:
        return self.items if self.kind == "union" else (self,)

    @property
    def parts(self) -> tuple["Type", ...]:
        return (*self.items, *self.attributes.values(), *([self._element] if self._element else []))

    def __repr__(self) -> str:
        return f"{self.kind}{list(self.parts) or ''}"


_interned = Interner[Type]()


def _make(
    kind: Kind,
    element: Type | None = None,
    items: tuple[Type, ...] = (),
    attributes: Mapping[str, Type] | None = None,
    optional: frozenset[str] = _NO_NAMES,
) -> Type:
    named = tuple(sorted(attributes.items())) if attributes else ()
    key = (kind, element, items, named, optional)
    return _interned.find(key) or _interned.add(key, Type(kind, element, items, dict(named), optional))


STRING = _make("string")
NUMBER = _make("number")
BOOL = _make("bool")
NULL = _make("null")
ANY = _make("any")
DYNAMIC = _make("dynamic")


def collection(kind: Kind, element: Type) -> Type:
    return _make(kind, element)


def list_of(element: Type) -> Type:
    return _make("list", element)


def set_of(element: Type) -> Type:
    return _make("set", element)


def map_of(element: Type) -> Type:
    return _make("map", element)


def sequence_of(element: Type) -> Type:
    return _make("sequence", element)


def tuple_of(items: Iterable[Type]) -> Type:
    return _make("tuple", items=tuple(items))


def object_of(attributes: Mapping[str, Type], optional: Iterable[str] = _NO_NAMES) -> Type:
    return _make("object", attributes=attributes, optional=frozenset(optional))


def mapping_of(rest: Type, known: Mapping[str, Type] | None = None) -> Type:
    return _make("mapping", rest, attributes=known)


def union_of(types: Iterable[Type]) -> Type:
    """Null is left out, since any value may be null."""
    members = dict.fromkeys(member for type_ in types for member in type_.members if type_ is not NULL)
    if DYNAMIC in members or len(members) > _MOST_MEMBERS:
        return DYNAMIC
    if len(members) > 1:
        return _make("union", items=tuple(members))
    return next(iter(members), NULL)


EMPTY_TUPLE = tuple_of(())
EMPTY_OBJECT = object_of({})
