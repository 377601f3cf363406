"""Which attributes of its module's variables a block or a local reads.

Each expression is reduced to the parts of variables that its value may hold. Reading an attribute marks it, and any
use that is not understood, or that hands a value on, marks all that the value holds.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tfls.language.addresses import address_of
from tfls.language.scopes import addresses_read, is_dynamic, iterator_of
from tfls.syntax import tree


@dataclass(eq=False)
class Holder:
    """A part of a variable's type, or an object or a collection that an expression builds from such parts.

    A part has its `variable`, and the `entry` that declares it if it is an attribute. `rest` is what it holds under
    keys that are not known.
    """

    fields: Mapping[str, "InputParts"] = field(default_factory=dict)
    rest: "InputParts" = frozenset()
    is_sequence: bool = False
    is_set: bool = False
    variable: tree.Block | None = None
    entry: tree.Entry | None = None


InputParts = frozenset[Holder]
_Scope = Mapping[str, InputParts]
_NOTHING: InputParts = frozenset()

_GIVES_AN_ARGUMENT = {"try", "coalesce", "coalescelist", "merge", "concat", "tomap", "sensitive", "nonsensitive"}
_GIVES_ITS_ELEMENTS = {"values", "tolist", "reverse", "slice"}
_LOOKS_ONLY = {"can", "length", "issensitive"}


class Summary(NamedTuple):
    """What one declaration does, given what it was `given` by those that it reads."""

    reads: tuple[str, ...]
    given: tuple[InputParts | None, ...]
    value: InputParts
    marked: InputParts


def summary_of(part: tree.Item, old: Summary | None, values: Mapping[str, InputParts]) -> Summary:
    """`values` has what each variable and local holds. The `old` summary stands if it was given the same."""
    reads = old.reads if old else sources_read(part)
    given = tuple(map(values.get, reads))
    return old if old and old.given == given else _summary(part, reads, given, old)


def declared_by(variable: tree.Block) -> Summary:
    """What it holds goes by its type alone, and so is known before its validations are."""
    type_ = tree.attribute_named(variable.items, "type")
    return Summary(sources_read(variable), (), _of_type(type_.value, variable) if type_ else _NOTHING, _NOTHING)


def sources_read(part: tree.Item) -> tuple[str, ...]:
    own = address_of(part)
    return tuple({read: None for read in addresses_read([part]) if read.startswith(("var.", "local.")) and read != own})


def _summary(
    part: tree.Item, reads: tuple[str, ...], given: tuple[InputParts | None, ...], old: Summary | None
) -> Summary:
    reader = _Reader({address: held for address, held in zip(reads, given, strict=True) if held})
    value = old.value if old else _NOTHING
    if isinstance(part, tree.Attribute):
        value = reader.value(part.value, {}) if reader.declared else _NOTHING
    elif reader.declared:
        reader.body(part, {})
    return Summary(reads, given, value, frozenset(holder for holder in reader.marked if holder.variable) or _NOTHING)


def _of_type(node: tree.Node, variable: tree.Block, entry: tree.Entry | None = None) -> InputParts:
    """Nothing for a type that has no attributes in it, unless it is an attribute's."""
    holder = Holder(variable=variable, entry=entry)
    match node:
        case tree.Call(name="optional", arguments=[inner, *_]):
            return _of_type(inner, variable, entry)
        case tree.Call(name="list" | "set" | "map" as kind, arguments=[element]):
            holder.rest, holder.is_sequence, holder.is_set = _of_type(element, variable), kind != "map", kind == "set"
        case tree.Call(name="object", arguments=[tree.ObjectOf(entries=entries)]):
            holder.fields = {tree.string_of(one.key) or "": _of_type(one.value, variable, one) for one in entries}
    return frozenset([holder]) if entry or holder.fields or holder.rest else _NOTHING


class _Reader:
    def __init__(self, declared: _Scope) -> None:
        self.declared = declared
        self.marked: set[Holder] = set()
        self._used: set[Holder] = set()

    def body(self, block: tree.Block, scope: _Scope) -> None:
        collection = tree.attribute_named(block.items, "for_each")
        if collection:
            key, value = self._iterated(self.value(collection.value, scope))
            name = iterator_of(block)[0] if is_dynamic(block) else "each"
            scope = {**scope, name: _built({"key": key, "value": value})}
        for item in block.items:
            if isinstance(item, tree.Block):
                self.body(item, scope)
            elif item is not collection and item.name != "iterator" and (item.references or scope):
                self._use(self.value(item.value, scope))

    def value(self, node: tree.Node, scope: _Scope) -> InputParts:
        match node := tree.unwrap(node):
            case tree.Variable(name=name):
                return scope.get(name, _NOTHING)
            case tree.SplatItem():
                return scope["*"]
            case tree.GetAttr() | tree.Index() | tree.Splat():
                return self._traversal(node, scope)
            case tree.Call():
                return self._call(node, scope)
            case tree.Loop():
                return self._loop(node, scope)
            case tree.TupleOf(items=items):
                return _built(rest=_NOTHING.union(*(self.value(item, scope) for item in items)), is_sequence=True)
            case tree.ObjectOf(entries=entries):
                return self._object(entries, scope)
            case tree.Conditional(condition=condition, then=then, otherwise=otherwise):
                self.value(condition, scope)
                return self.value(then, scope) | self.value(otherwise, scope)
        is_null_test = isinstance(node, tree.Binary) and any(map(_is_blank, node.children()))
        for child in node.children():
            held = self.value(child, scope)
            self._use(_NOTHING if is_null_test else held)
        return _NOTHING

    def _traversal(self, node: tree.GetAttr | tree.Index | tree.Splat, scope: _Scope) -> InputParts:
        if isinstance(node, tree.GetAttr) and isinstance(node.base, tree.Variable) and node.base.name not in scope:
            held = self.declared.get(f"{node.base.name}.{node.name}", _NOTHING)
            self.marked |= held
            return held
        base = self.value(node.base, scope)
        if isinstance(node, tree.GetAttr):
            return self._attribute(base, node.name)
        if isinstance(node, tree.Index):
            return self._index(base, node.key, scope)
        # A splat takes anything but a sequence as its one element.
        items = _NOTHING.union(*(holder.rest if holder.is_sequence else {holder} for holder in base))
        return _built(rest=self.value(node.each, {**scope, "*": items}), is_sequence=True)

    def _index(self, base: InputParts, key: tree.Node, scope: _Scope) -> InputParts:
        self.value(key, scope)
        name = tree.string_of(key)
        return self._elements(base) if name is None else self._attribute(base, name)

    def _attribute(self, base: InputParts, name: str) -> InputParts:
        found = _NOTHING.union(*(holder.fields.get(name, holder.rest) for holder in base))
        self.marked |= found
        return found

    def _elements(self, base: InputParts) -> InputParts:
        found = _NOTHING.union(*(inner for holder in base for inner in (holder.rest, *holder.fields.values())))
        self.marked |= found
        return found

    def _iterated(self, collection: InputParts) -> tuple[InputParts, InputParts]:
        """The keys of a set are its elements."""
        return _NOTHING.union(*(holder.rest for holder in collection if holder.is_set)), self._elements(collection)

    def _loop(self, node: tree.Loop, scope: _Scope) -> InputParts:
        key, value = self._iterated(self.value(node.collection, scope))
        scope = {**scope, node.value_name.name: value, **({node.key_name.name: key} if node.key_name else {})}
        result = node.value if isinstance(node, tree.For) else None
        for child in node.children():
            if child is not result and child is not node.collection:
                self._use(self.value(child, scope))
        if not isinstance(node, tree.For):
            return _NOTHING
        held = self.value(node.value, scope)
        return _built(rest=_built(rest=held, is_sequence=True) if node.groups else held, is_sequence=not node.key)

    def _object(self, entries: tuple[tree.Entry, ...], scope: _Scope) -> InputParts:
        fields: dict[str, InputParts] = {}
        rest = _NOTHING
        for entry in entries:
            self.value(entry.key, scope)
            if (name := tree.string_of(entry.key)) is None:
                rest |= self.value(entry.value, scope)
            else:
                fields[name] = self.value(entry.value, scope)
        return _built({name: held | rest for name, held in fields.items()}, rest)

    def _call(self, node: tree.Call, scope: _Scope) -> InputParts:
        name, arguments = node.function, [self.value(argument, scope) for argument in node.arguments]
        if node.expands and arguments:
            arguments[-1] = self._elements(arguments[-1])
        first, every = arguments[0] if arguments else _NOTHING, _NOTHING.union(*arguments)
        if name in _GIVES_AN_ARGUMENT:
            return every
        if name in _GIVES_ITS_ELEMENTS:
            return _built(rest=self._elements(first), is_sequence=True)
        if name == "lookup" and len(arguments) > 1:
            return self._index(first, node.arguments[1], scope).union(*arguments[2:])
        if name in ("one", "element", "keys"):
            elements = self._elements(first)
            return _NOTHING if name == "keys" else elements
        if name == "flatten":
            return _built(rest=_flattened(first), is_sequence=True)
        self._use(_NOTHING if name in _LOOKS_ONLY else every)
        return _NOTHING

    def _use(self, held: InputParts) -> None:
        pending = list(held)
        while pending:
            holder = pending.pop()
            if holder not in self._used:
                self._used.add(holder)
                self.marked.add(holder)
                pending += holder.rest.union(*holder.fields.values())


def _built(fields: _Scope | None = None, rest: InputParts = _NOTHING, is_sequence: bool = False) -> InputParts:
    is_empty = not rest and not any((fields or {}).values())
    return _NOTHING if is_empty else frozenset([Holder(fields or {}, rest, is_sequence)])


def _flattened(held: InputParts) -> InputParts:
    found: set[Holder] = set()
    seen, pending = set(held), list(held)
    while pending:
        holder = pending.pop()
        found.update(() if holder.is_sequence else [holder])
        fresh = holder.rest - seen if holder.is_sequence else _NOTHING
        seen |= fresh
        pending += fresh
    return frozenset(found)


def _is_blank(node: tree.Node) -> bool:
    """Whether comparing with it reads no attribute."""
    is_empty = isinstance(node, tree.TupleOf | tree.ObjectOf) and not node.children()
    return is_empty or isinstance(node, tree.Literal)
