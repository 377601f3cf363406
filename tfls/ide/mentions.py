"""Where one module spells an address, and where it reads the outputs of a module that it calls."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tfls.ide.receivers import child_of
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.addresses import address_of, declarations_in, referenced
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.scopes import bindings, chain_to, is_dynamic, iterator_of, uses_of
from tfls.syntax import tree
from tfls.syntax.document import Document

BLOCKS_OF_HISTORY = ("moved", "removed")


def declarations_of(module: Module, address: str) -> list[tree.Item]:
    """With those in override files, and any duplicates."""
    items = (item for document in module.sources.documents for item in declarations_in(document.items))
    return [item for item in items if address_of(item) == address]


def references_to(module: Module, address: str) -> Iterator[tuple[Document, list[tree.Node]]]:
    """Each as the chain of nodes that ends in the `GetAttr` of the address. A loop's variable may hide the root."""
    name = address.rpartition(".")[2]
    for document in module.sources.documents:
        if name in document.text or document.file.is_json:
            yield from ((document, chain) for chain in references_in(document, document.items, address))


def references_in(document: Document, items: Sequence[tree.Item], address: str) -> Iterator[list[tree.Node]]:
    for attribute in _attributes_in(items):
        found = (referenced(reference) for reference in attribute.references)
        for node in dict.fromkeys(pair[1] for pair in found if pair and pair[0] == address):
            if address.partition(".")[0] not in bindings(chain := chain_to(document, node)):
                yield chain


def steps_of_address(module: Module, node: tree.Node) -> Iterator[tuple[Module, str, tree.Node]]:
    """Each declaration that `module.a[0].aws_vpc.b` passes through: its module, its address and its name's place."""
    words: list[tuple[str, tree.Node]] = []
    while isinstance(node, tree.GetAttr | tree.Index):
        words += [(node.name, node.name_place)] if isinstance(node, tree.GetAttr) else []
        node = node.base
    words = [(node.name, node), *reversed(words)] if isinstance(node, tree.Variable) else []
    inside: Module | None = module
    while inside and len(words) >= (length := 3 if words and words[0][0] in RESOURCE_MODES else 2):
        address = ".".join(name for name, _ in words[:length]).removeprefix("resource.")
        yield inside, address, words[length - 1][1]
        inside = child_of(inside, words[1][0]) if words[0][0] == "module" else None
        words = words[length:]


def quoted_dependencies(module: Module, prefix: str, name: str) -> Iterator[tree.Node]:
    """`name` after `prefix` in `depends_on`, where JSON and Terraform 0.11 write a reference as a plain string."""
    pattern = re.compile(rf'"{re.escape(prefix)}(?:\[[^\]]*\])?\.({re.escape(name)})(?![\w-])')
    for document in module.sources.documents:
        for attribute in _attributes_in(document.items) if "depends_on" in document.text else ():
            for node in tree.walk(attribute.value) if attribute.name == "depends_on" else ():
                if isinstance(node, tree.Literal) and (match := pattern.match(node.text)):
                    yield node.part(*match.span(1))


@dataclass
class OutputReads:
    """`names` are the places that name an output. At `escapes` the module's object goes where it is not followed."""

    names: list[tuple[str, tree.Node]] = field(default_factory=list)
    escapes: list[tree.Node] = field(default_factory=list)


def output_reads(module: Module, call: Unit) -> OutputReads:
    reads = OutputReads()
    for document, chain in references_to(module, call.address):
        if not _is_only_an_address(chain):
            follow_outputs(document, chain, call.repetition, reads)
    return reads


def follow_outputs(
    document: Document, chain: list[tree.Node], repetition: tree.Attribute | None, reads: OutputReads
) -> None:
    """From a reference to a module call, at the end of `chain`."""
    if repetition and repetition.name == "for_each" and isinstance(chain[-2], tree.Splat):
        reads.escapes.append(chain[-1])
    else:
        _Follower(document, reads).follow(chain, 1 if repetition else 0)


class _Follower:
    """Follows a value through one expression. Its `depth` counts the collections around the objects of outputs."""

    def __init__(self, document: Document, reads: OutputReads) -> None:
        self.document = document
        self.reads = reads

    def follow(self, chain: list[tree.Node], depth: int) -> None:  # noqa: C901 - one flat table of shapes
        node, outer = chain[-1], chain[:-1]
        match parent := outer[-1]:
            case tree.Parentheses() | tree.Interpolation() | tree.Template(parts=[_]):
                self.follow(outer, depth)
            case tree.GetAttr() if not depth:
                self.reads.names.append((parent.name, parent.name_place))
            case tree.GetAttr():
                self.follow(outer, depth - 1)
            case tree.Index(base=base, key=key) | tree.Call(function="lookup", arguments=[base, key]) if base is node:
                self._select(outer, key, depth)
            case tree.Call(function="lookup", arguments=[base, key, default]) if base is node:
                if depth and not _is_null(default):
                    self.reads.escapes.append(node)
                else:
                    self._select(outer, key, depth)
            case tree.Splat(base=base, each=each) if base is node:
                item = next(inner for inner in tree.walk(each) if isinstance(inner, tree.SplatItem))
                self.follow(chain_to(self.document, item), max(depth - 1, 0))
            case tree.Splat() | tree.For(groups=False) if node is _produced_by(parent):
                self.follow(outer, depth + 1)
            case tree.Loop(collection=collection) if collection is node and depth:
                for use in uses_of(parent.value_name, outer):
                    self.follow(chain_to(self.document, use), depth - 1)
            case tree.Call(function="one" | "element", expands=False) if depth:
                self.follow(outer, depth - 1)
            case tree.Call(function="values" | "tolist", expands=False) if depth:
                self.follow(outer, depth)
            case tree.Call(function="try") if all(other is node or _is_null(other) for other in parent.arguments):
                self.follow(outer, depth)
            case tree.Attribute(name="for_each") if depth and _repeats(outer[-2]):
                self._repeat(outer[:-1], parent, depth)
            case _ if not _ignores_names(outer, depth):
                self.reads.escapes.append(node)

    def _select(self, chain: list[tree.Node], key: tree.Node, depth: int) -> None:
        name = tree.string_of(key)
        if depth:
            self.follow(chain, depth - 1)
        elif name is not None and key.text == f'"{name}"':
            self.reads.names.append((name, key.part(1, 1 + len(name))))
        else:
            self.reads.escapes.append(chain[-1])

    def _repeat(self, blocks: list[tree.Node], for_each: tree.Attribute, depth: int) -> None:
        block = blocks[-1]
        place = iterator_of(block)[1] if isinstance(block, tree.Block) and is_dynamic(block) else for_each.key
        for use in uses_of(place, blocks):
            match outer := chain_to(self.document, use)[:-1]:
                case [*_, tree.GetAttr(name="value")]:
                    self.follow(outer, depth - 1)
                case [*_, tree.GetAttr(name="key")]:
                    continue
                case _:
                    self.reads.escapes.append(use)


def _produced_by(node: tree.Splat | tree.For) -> tree.Node:
    return node.each if isinstance(node, tree.Splat) else node.value


def _repeats(node: tree.Node) -> bool:
    return isinstance(node, tree.Block) and node.name != "locals"


def _ignores_names(chain: Sequence[tree.Node], depth: int) -> bool:
    match chain:
        case [*_, tree.Call(function="length" | "can")]:
            return True
        case [*_, tree.Call(function="keys")]:
            return depth > 0
        case [*_, tree.Binary(left=left, right=right)]:
            return _is_null(left) or _is_null(right)
        case [*_, tree.Block(name=block), tree.Attribute(name="depends_on"), tree.TupleOf()]:
            return block != "locals"
    return False


def _is_only_an_address(chain: Sequence[tree.Node]) -> bool:
    """In these places `module.m.x.y` names a resource inside the module."""
    match chain:
        case [tree.Block(name="import"), tree.Attribute(name="to"), *_]:
            return not any(isinstance(node, tree.Index) and node.key in chain for node in chain)
        case [tree.Block(name=name), *_]:
            return name in BLOCKS_OF_HISTORY
    return False


def _is_null(node: tree.Node) -> bool:
    return isinstance(node, tree.Literal) and node.value is None


def _attributes_in(items: Sequence[tree.Item]) -> Iterator[tree.Attribute]:
    for item in items:
        if isinstance(item, tree.Block):
            yield from _attributes_in(item.items)
        else:
            yield item
