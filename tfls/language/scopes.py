"""The names that loops and blocks bind, read from the tree alone."""

import itertools
from collections.abc import Iterator, Sequence

from tfls.cache import recent
from tfls.language.addresses import referenced
from tfls.language.blocks import BLOCKS_WITH_SELF, REPEATABLE_BLOCKS
from tfls.syntax import tree
from tfls.syntax.document import Document

_REPEATERS = {"for_each": "each", "count": "count"}


def bindings(nodes: Sequence[tree.Node]) -> dict[str, tree.Node]:
    """The names in scope at the last of a chain of nodes, each with the place that binds it."""
    bound: dict[str, tree.Node] = {}
    for parent, child in itertools.pairwise(nodes):
        bound |= bound_for(parent, child)
    return bound


def variables_in(nodes: Sequence[tree.Node]) -> Iterator[tuple[tree.Variable, dict[str, tree.Node]]]:
    """Every bare name under the last of a chain of nodes, with the names in scope there."""
    pending = [(nodes[-1], bindings(nodes))]
    while pending:
        node, bound = pending.pop()
        if isinstance(node, tree.Variable):
            yield node, bound
        for child in reversed(node.children()):
            inner = bound_for(node, child)
            pending.append((child, bound | inner if inner else bound))


def addresses_read(items: Sequence[tree.Item]) -> list[str]:
    """The addresses that a body refers to. A name that a loop or a `dynamic` block binds starts none."""
    found: list[str] = []
    for item in items:
        if isinstance(item, tree.Block):
            found += _addresses_in_block(item)
        elif item.references:
            found += _addresses_in(item)
    return found


@recent
def _addresses_in_block(block: tree.Block) -> list[str]:
    if not is_dynamic(block):
        return addresses_read(block.items)
    each = ((addresses_read([item]), bound_for(block, item)) for item in block.items)
    return [address for found, bound in each for address in found if address.partition(".")[0] not in bound]


@recent
def _addresses_in(attribute: tree.Attribute) -> tuple[str, ...]:
    references = _outside_loops(attribute) if attribute.has_loop else attribute.references
    return tuple(found[0] for found in map(referenced, references) if found)


def _outside_loops(attribute: tree.Attribute) -> list[tree.GetAttr]:
    hidden = {(name.anchor, name.low) for name, bound in variables_in([attribute]) if name.name in bound}
    return [reference for reference in attribute.references if (reference.anchor, reference.low) not in hidden]


def chain_to(document: Document, node: tree.Node) -> list[tree.Node]:
    """The nodes around one, outermost first, and that one last."""
    around = tree.enclosing(document.items, node.start, node.end)
    return [*itertools.takewhile(lambda outer: outer is not node, around), node]


def uses_of(place: tree.Node, scope: Sequence[tree.Node]) -> list[tree.Variable]:
    """The names that `place` binds, under the last of a chain of nodes."""
    return [variable for variable, bound in variables_in(scope) if bound.get(variable.name) is place]


def iterator_of(block: tree.Block) -> tuple[str, tree.Node]:
    """The name that a `dynamic` block binds, and the place that spells it."""
    iterator = tree.attribute_named(block.items, "iterator")
    if not iterator:
        return block.labels[0].name, block.labels[0]
    return tree.dotted_name(iterator.value) or tree.string_of(iterator) or "", iterator.value


def is_dynamic(node: tree.Node) -> bool:
    return isinstance(node, tree.Block) and node.name == "dynamic" and bool(node.labels)


def bound_for(parent: tree.Node, child: tree.Node) -> dict[str, tree.Node]:
    if isinstance(parent, tree.Loop):
        return {} if child is parent.collection else {word.name: word for word in parent.names}
    if not isinstance(parent, tree.Block) or not isinstance(child, tree.Attribute | tree.Block):
        return {}
    if is_dynamic(parent):
        return dict([iterator_of(parent)]) if child.name in ("content", "labels") else {}
    if parent.name in BLOCKS_WITH_SELF:
        return {"self": parent.keyword}
    if parent.name not in REPEATABLE_BLOCKS or child.name in _REPEATERS:
        return {}
    repeaters = (item for item in parent.items if isinstance(item, tree.Attribute) and item.name in _REPEATERS)
    return {_REPEATERS[item.name]: item.key for item in repeaters}
