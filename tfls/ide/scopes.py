"""The names that loops and blocks bind, read from the tree alone."""

import itertools
from collections.abc import Iterator, Sequence

from tfls.syntax import tree
from tfls.syntax.document import Document

_REPEATERS = {"for_each": "each", "count": "count"}
_BLOCKS_WITH_SELF = ("provisioner", "connection", "postcondition", "action_trigger")
_REPEATABLE = ("resource", "data", "ephemeral", "action", "module", "import", "provider")


def bindings(nodes: Sequence[tree.Node]) -> dict[str, tree.Node]:
    """The names in scope at the last of a chain of nodes, each with the place that binds it."""
    bound: dict[str, tree.Node] = {}
    for parent, child in itertools.pairwise(nodes):
        bound |= _bound_for(parent, child)
    return bound


def variables_in(nodes: Sequence[tree.Node]) -> Iterator[tuple[tree.Variable, dict[str, tree.Node]]]:
    """Every bare name under the last of a chain of nodes, with the names in scope there."""
    pending = [(nodes[-1], bindings(nodes))]
    while pending:
        node, bound = pending.pop()
        if isinstance(node, tree.Variable):
            yield node, bound
        for child in reversed(node.children()):
            inner = _bound_for(node, child)
            pending.append((child, bound | inner if inner else bound))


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
    return (iterator.value.text.strip('"'), iterator.value) if iterator else (block.labels[0].name, block.labels[0])


def is_dynamic(node: tree.Node) -> bool:
    return isinstance(node, tree.Block) and node.name == "dynamic" and bool(node.labels)


def _bound_for(parent: tree.Node, child: tree.Node) -> dict[str, tree.Node]:
    if isinstance(parent, tree.Loop):
        return {} if child is parent.collection else {word.name: word for word in parent.names}
    if not isinstance(parent, tree.Block) or not isinstance(child, tree.Attribute | tree.Block):
        return {}
    if is_dynamic(parent):
        return dict([iterator_of(parent)]) if child.name in ("content", "labels") else {}
    if parent.name in _BLOCKS_WITH_SELF:
        return {"self": parent.keyword}
    if parent.name not in _REPEATABLE or child.name in _REPEATERS:
        return {}
    repeaters = (item for item in parent.items if isinstance(item, tree.Attribute) and item.name in _REPEATERS)
    return {_REPEATERS[item.name]: item.key for item in repeaters}
