"""Where one of Terragrunt's files reads the outputs of a dependency."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.syntax import tree
from tfls.syntax.document import Document

_CATCHING = ("try", "can")


class OutputRead(NamedTuple):
    """`place` is the output's name. With no `name`, the outputs are used whole there."""

    dependency: str
    name: str | None
    place: tree.Node
    is_caught: bool = False


def output_reads_in(document: Document) -> Iterator[OutputRead]:
    for item in document.items if document.file.holds("outputs") else ():
        yield from _reads(item, is_caught=False)


def _reads(node: tree.Node, is_caught: bool) -> Iterator[OutputRead]:
    match node:
        case tree.GetAttr(base=base, name=name) if label := _dependency_of(base):
            yield OutputRead(label, name, node.name_place, is_caught)
        case tree.Index(base=base, key=key) | tree.Call(function="lookup", arguments=[base, key, *_]) if (
            label := _dependency_of(base)
        ) and (text := tree.string_of(key)):
            yield OutputRead(label, text, key.part(1, len(key.text) - 1), is_caught or len(node.children()) > 2)
        case _ if label := _dependency_of(node):
            yield OutputRead(label, None, node, is_caught)
        case _:
            catches = isinstance(node, tree.Conditional) or (isinstance(node, tree.Call) and node.name in _CATCHING)
            yield from (read for child in node.children() for read in _reads(child, is_caught or catches))


def _dependency_of(node: tree.Node) -> str | None:
    match node:
        case tree.GetAttr(base=tree.GetAttr(base=tree.Variable(name="dependency"), name=label), name="outputs"):
            return label
    return None
