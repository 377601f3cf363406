"""What the document that a place goes into wants there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfls.documents.catalogue import Action
from tfls.documents.holders import HOLDERS, path_of
from tfls.documents.parts import Locator, Part, Spot
from tfls.documents.reading import documents_in, part_of, read_document
from tfls.documents.shapes import Shape, shape_named
from tfls.ide.cursor import Cursor
from tfls.syntax import tree
from tfls.values.model import Value

_MOST_KINDS = 6


class Expectation(NamedTuple):
    """For a value, or for a key of the `owner`, which has the keys `taken`. `key` is the known one that it is under."""

    locate: Locator
    shape: Shape | None
    key: str = ""
    text: str = ""
    owner: Shape | None = None
    taken: Sequence[str] = ()


def expectation_at(cursor: Cursor) -> Expectation | None:
    """The innermost, among the documents of the cursor's own block and of those in its module that read it."""
    around = []
    for expectation in _in_reach(cursor):
        node, spelling = expectation.locate()
        if spelling != "near" and node.start <= cursor.offset <= node.end and node.path == cursor.document.path:
            around.append((node.end - node.start, expectation))
    return min(around, key=lambda found: found[0])[1] if around else None


def applies_to(action: Action) -> str:
    kinds = [f"`{kind}`" for kind in action.resources]
    listed = " or ".join(kinds[:_MOST_KINDS]) + " and others" * (len(kinds) > _MOST_KINDS)
    return f"applies to a resource of the type {listed}" if kinds else "takes only the resource `*`"


def _in_reach(cursor: Cursor) -> Iterator[Expectation]:
    graph = cursor.module.graph
    # What reads a resource gets none of its arguments.
    sources = [unit.key for unit in cursor.units if unit.kind == "local"]
    readers = [graph.units[key] for key in graph.in_order(graph.readers_of(sources))]
    for unit in [*cursor.units, *readers]:
        block = unit.declaration
        if unit.kind == "body" and isinstance(block, tree.Block) and block.labels[0].name in HOLDERS:
            yield from _in_blocks([block], unit.items, cursor.module.generic.trace(unit))


def _in_blocks(
    blocks: Sequence[tree.Block], items: Sequence[tree.Item], values: Mapping[tree.Node, Value]
) -> Iterator[Expectation]:
    holders, path = HOLDERS[blocks[0].labels[0].name], path_of(blocks[1:])
    arguments = shape_named(holders[path]).keys if path in holders else {}
    for item in items:
        if isinstance(item, tree.Block):
            yield from _in_blocks([*blocks, item], item.items, values)
        elif item.value in values and item.name in arguments:
            yield from _in_part(part_of(values[item.value], Spot(item.value, "expression")), arguments[item.name], "")
        elif item.value in values and (name := holders.get((*path, item.name))):
            for document, _ in (read_document(*text) for text in documents_in(values[item.value], item.value)):
                yield from _in_part(document, shape_named(name), "") if document else ()


def _in_part(part: Part, shape: Shape, key: str) -> Iterator[Expectation]:
    yield Expectation(part.locate, shape, key, part.text)
    if part.origin:
        yield Expectation(part.locate_text, shape, key, part.text)
    inner = shape if part.kind == "either" else shape.element
    for item in part.items:
        yield from _in_part(item, inner, key * (inner is shape)) if inner else ()
    taken = [shape.key_for(member.key) or "" for member in part.members]
    for member, known in zip(part.members, taken, strict=True):
        wanted = shape.keys.get(known) if shape.keys else shape.element
        yield Expectation(member.locate, wanted, known, "", shape, taken)
        yield from _in_part(member.part, wanted, known) if wanted else ()
