"""The parts of inputs that a value may hold, and what each use of them leaves on record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tfls.reachability import reachable
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type

# Where an attribute is absent, a `plain` read fails, as does one in a `branch` that is taken. `try` or `can` catches
# the failure of a `strict` one, which null would cause too, and that of a `caught` one, which null would not.
# A `fallback` gives a constant instead, and one that is `merged` what an earlier argument of `merge` has. One that is
# `passed` on lets a child module see that it is absent, and one that is `tested` only looks for it among the keys.
ReadKind = Literal["plain", "branch", "strict", "caught", "fallback", "merged", "passed", "tested"]

BY_NO_SCHEMA = "an argument that no schema describes"


class Read(NamedTuple):
    """`within` has the loops and repeated blocks around it. `fallback` is the constant that stands in at the last.

    `parent` is the expression around it, and `outer` the one around that.
    """

    kind: ReadKind
    node: tree.Node
    parent: tree.Node | None = None
    within: tuple[tree.Node, ...] = ()
    fallback: tree.Node | None = None
    outer: tree.Node | None = None
    is_in_dynamic_block: bool = False


class Count(NamedTuple):
    """A call of `length`, on the `subject` or on its keys. `test` compares it with zero."""

    call: tree.Call
    subject: tree.Node
    test: tree.Binary | None
    is_in_dynamic_block: bool


@dataclass(eq=False)
class Part:
    """`whole` is a use that would notice any conversion, and `unified` those that convert it along with others.

    `whole_by` says what takes it, where that would not be whole if its type were known.
    `wanted` has the types that it is converted to anyway: a primitive, or just `list` or `map`. A part that
    `is_only_converted` is used whole only by a provider that converts it, to a type that is not known. One that is
    `flattened` may be its own element, or a list of them.
    """

    path: str
    fields: dict[str, "Part"] = field(default_factory=dict)
    element: "Part | None" = None
    reads: list[Read] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    wanted: dict[str, tree.Node] = field(default_factory=dict)
    whole: tree.Node | None = None
    whole_by: str = ""
    unified: list[tree.Node] = field(default_factory=list)
    flattened: tree.Node | None = None
    has_keys_read: bool = False
    is_only_converted: bool = False

    @property
    def takes_any_primitive(self) -> bool:
        """A number that becomes a string beside others is no different to a provider, which converts it anyway."""
        return self.is_only_converted and not any((self.fields, self.element, self.wanted, self.counts, self.unified))

    def attribute(self, name: str) -> "Part":
        if name not in self.fields:
            self.fields[name] = Part(f"{self.path}.{name}")
        return self.fields[name]

    def elements(self) -> "Part":
        self.element = self.element or Part(f"{self.path}[*]")
        return self.element


@dataclass
class MapOrObject:
    """What an expression takes, where only later reads tell: a `for` that copies, `merge`, or a test of its `keys`."""

    is_read_by_name: bool = False


@dataclass(frozen=True, eq=False)
class Built:
    """An object or a collection with parts of inputs in it. `rest` is what it holds under keys that are not known."""

    fields: Mapping[str, "InputParts"]
    rest: "InputParts"
    is_sequence: bool
    made_from: tuple[MapOrObject, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Merged(Built):
    """The object in `rest`, merged with literal ones. Those before it give `defaults`, and those after it `hide`."""

    defaults: Mapping[str, tree.Node]
    hide: frozenset[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Declared(Built):
    """A part of a variable's type, with the `entry` that declares it if it is an attribute.

    All that matters of it is whether it is used, so any use adds it to `reached`.
    """

    variable: tree.Block
    entry: tree.Entry | None
    is_set: bool
    reached: set["Declared"]


# All that the value of an expression may be, in the order met, so that types list their attributes as the code does.
InputParts = tuple[Part | Built, ...]


def either(helds: Iterable[InputParts]) -> InputParts:
    return tuple(dict.fromkeys(holder for held in helds for holder in held))


def built(
    fields: Mapping[str, InputParts] | None = None, rest: InputParts = (), is_sequence: bool = False
) -> InputParts:
    return (Built(fields or {}, rest, is_sequence),) if rest or any((fields or {}).values()) else ()


def reach(held: InputParts) -> InputParts:
    for holder in held:
        if isinstance(holder, Declared):
            holder.reached.add(holder)
    return held


def all_in(held: InputParts) -> InputParts:
    """At any depth."""
    inner = reachable(held, lambda one: either([one.rest, *one.fields.values()]) if isinstance(one, Built) else ())
    return tuple(inner)


def parts_in(held: InputParts) -> list[Part]:
    untyped = tuple(holder for holder in held if not isinstance(holder, Declared))
    return [holder for holder in untyped and all_in(untyped) if isinstance(holder, Part)]


def elements_of(held: InputParts) -> InputParts:
    each = (
        either([unnamed_in(one), *one.fields.values()]) if isinstance(one, Built) else unnamed_in(one) for one in held
    )
    return reach(either(each))


def unnamed_in(holder: Part | Built) -> InputParts:
    """What it holds under keys that are not known."""
    if isinstance(holder, Part):
        return (holder.elements(),)
    return elements_of(holder.rest) if isinstance(holder, Merged) else holder.rest


def keys_of(held: InputParts) -> InputParts:
    """The keys of a set are its elements."""
    return either(holder.rest for holder in held if isinstance(holder, Declared) and holder.is_set)


def use_whole(held: InputParts, node: tree.Node, by: str = "") -> None:
    for part in held and reach(all_in(held)):
        if isinstance(part, Part):
            part.whole_by = part.whole_by if part.whole else by
            part.whole, part.is_only_converted = part.whole or node, False


def if_typed(held: InputParts, node: tree.Node) -> InputParts:
    """For a use whose result goes by the type of its operand, so that an untyped part cannot be followed through it."""
    untyped = parts_in(held)
    use_whole(tuple(untyped), node)
    return () if untyped else held


def convert_somehow(held: InputParts, node: tree.Node) -> None:
    for holder in held:
        if isinstance(holder, Built):
            use_whole((holder,), node)
        elif not holder.whole:
            holder.whole, holder.whole_by, holder.is_only_converted = node, BY_NO_SCHEMA, True


def unify_at(held: InputParts, node: tree.Node) -> None:
    for part in parts_in(held):
        part.unified.append(node)


def want(held: InputParts, kind: str, node: tree.Node) -> None:
    for holder in held:
        if isinstance(holder, Part):
            holder.wanted.setdefault(kind, node)


def convert(held: InputParts, type_: Type, node: tree.Node, feeds_providers: bool = False) -> None:
    """Notes that Terraform converts the value to a type. If it `feeds_providers`, they convert each `any` in it."""
    if type_.kind in types.PRIMITIVE:
        want(held, type_.kind, node)
    elif type_ is types.ANY and feeds_providers:
        convert_somehow(held, node)
    elif type_.kind in ("list", "set", "map") and (feeds_providers or not type_.has_any):
        want(held, "map" if type_.kind == "map" else "list", node)
        convert(elements_of(held), type_.element, node, feeds_providers)
    elif type_.kind == "object" and type_.attributes:
        for name, inner in type_.attributes.items():
            needed: ReadKind = "plain" if feeds_providers and inner is types.ANY else "branch"
            read = Read("passed" if name in type_.optional else needed, node)
            convert(attribute_of(held, name, read), inner, node, feeds_providers)
    else:
        use_whole(held, node)


def attribute_of(held: InputParts, name: str, read: Read) -> InputParts:
    found: list[InputParts] = []
    for holder in held:
        if isinstance(holder, Part):
            holder.attribute(name).reads.append(read)
            found.append((holder.attribute(name),))
        elif isinstance(holder, Merged):
            found += [holder.fields.get(name, ()), _beneath(holder, name, read)]
        else:
            # An object that was taken apart and put together again is no map of like elements.
            rest = holder.rest and if_typed(holder.rest, read.node)
            for source in holder.made_from:
                source.is_read_by_name = True
            found += [holder.fields.get(name, ()), rest]
    return reach(either(found))


def _beneath(merged: Merged, name: str, read: Read) -> InputParts:
    if name in merged.hide:
        return ()
    if default := merged.defaults.get(name):
        read = read._replace(kind="merged", fallback=default if is_constant(default) else None)
    return attribute_of(merged.rest, name, read)


def is_constant(node: tree.Node) -> bool:
    return all(isinstance(part, tree.Literal | tree.TupleOf | tree.ObjectOf | tree.Entry) for part in tree.walk(node))


def sketch(part: Part) -> Type:
    """Its type as far as the uses tell, whether or not that could be written without harm."""
    if part.fields:
        optional = [name for name, inner in part.fields.items() if any(read.kind != "plain" for read in inner.reads)]
        return types.object_of({name: sketch(inner) for name, inner in part.fields.items()}, optional)
    if part.element and part.flattened and not part.wanted:
        one = sketch(part.element)
        return one if one is types.ANY else types.union_of([one, types.list_of(one)])
    if part.element:
        kinds = [types.collection(kind, sketch(part.element)) for kind in ("list", "map") if kind in part.wanted]
        return types.union_of(kinds or [types.list_of(sketch(part.element)), types.map_of(sketch(part.element))])
    known = [type_ for type_ in (types.STRING, types.NUMBER, types.BOOL) if type_.kind in part.wanted]
    return types.union_of(known) if known else types.ANY
