"""Turns a value into the parts of a document."""

from collections.abc import Iterator
from functools import partial

from tfls.documents.catalogue import TEXT
from tfls.documents.flaws import Flaw
from tfls.documents.json_text import read_text
from tfls.documents.parts import Member, Part, PartKind, Spot
from tfls.documents.texts import Piece, Text, making_of
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.constants import as_text
from tfls.values.model import ALWAYS, NEVER, Value
from tfls.values.secrets import is_withheld, public


def documents_in(value: Value, node: tree.Node) -> Iterator[tuple[Value, tree.Node]]:
    """Each text that an argument may be, or may list."""
    making = making_of(value)
    if value.null is ALWAYS or (value.depth and is_withheld(value)):
        return
    if value.kind == "string" and not (making and making.how == "choice"):
        yield value, node
    elif value.kind not in types.KEYED:
        for part in making.parts if making else value.parts:
            yield from documents_in(part, node)


def read_document(value: Value, node: tree.Node) -> tuple[Part | None, list[Flaw]]:
    text = Text(value, node)
    # Providers take an empty text for none.
    return read_text(text, _of_gap) if text.whole.strip() else (None, [])


def part_of(value: Value, spot: Spot) -> Part:
    """For a value that is encoded as it is."""
    locate = partial(Spot, *spot)
    if value.null is ALWAYS:
        return Part("null", locate)
    if value.taints and is_withheld(value) and not making_of(value):
        value = public(value)
    if value.kind == "string":
        return _of_string(value, spot)
    if value.kind in ("number", "bool"):
        kind: PartKind = "number" if value.kind == "number" else "bool"
        return Part(kind, locate, as_text(value) or TEXT, value=value)
    if value.kind == "union":
        return Part("either", locate, items=[part_of(member, spot) for member in value.items], value=value)
    if value.kind in types.ORDERED:
        return Part("array", locate, items=list(_items(value, spot)), is_open=value.length is None, value=value)
    if value.kind in types.KEYED:
        return Part("object", locate, members=list(_members(value, spot)), is_open=bool(value.rest), value=value)
    return Part("unknown", locate)


def _of_gap(piece: Piece) -> Part:
    making = making_of(piece.value)
    if making and making.how == "encoding" and isinstance(making.node, tree.Call):
        return part_of(making.parts[0], Spot(making.node.arguments[0], "expression"))
    if making and making.how == "encoding" and making.node:
        return part_of(making.parts[0], Spot(making.node, "json"))
    return Part("unknown", partial(Spot, piece.near, "near"))


def _of_string(value: Value, spot: Spot) -> Part:
    making, locate = making_of(value), partial(Spot, *spot)
    if not making:
        text = value.constant if isinstance(value.constant, str) else TEXT
        return Part("string", locate, text, value=value, origin=Spot(value.origin, "literal") if value.origin else None)
    if making.how == "choice":
        return Part("either", locate, items=[part_of(choice, spot) for choice in making.parts], value=value)
    whole = Text(value, spot.node)
    text = TEXT if whole.has_blank_within(0, len(whole.whole)) else whole.whole
    origin = Spot(making.node, "expression") if making.how == "pieces" and making.node else None
    return Part("string", locate, text, value=value, origin=origin)


def _items(value: Value, spot: Spot) -> Iterator[Part]:
    node, near = tree.unwrap(spot.node), Spot(spot.node, "near")
    is_written_out = spot.spelling == "expression" and value.kind != "set"
    written = node.items if is_written_out and isinstance(node, tree.TupleOf) else ()
    if is_written_out and isinstance(node, tree.For):
        near = Spot(node.value, "expression")
    for position, item in enumerate(value.parts):
        yield part_of(item, Spot(written[position], "expression") if len(written) == len(value.items) > 0 else near)


def _members(value: Value, spot: Spot) -> Iterator[Member]:
    near = Spot(spot.node, "near")
    for name, attribute in value.attributes.items():
        entry = value.written.get(name)
        key = Spot(entry.key, "literal" if isinstance(entry.key, tree.Literal) else "near") if entry else near
        part = part_of(attribute, Spot(entry.value, "expression") if entry else near)
        yield Member(name, partial(Spot, *key), part, name not in value.optional and attribute.null is NEVER)
    if value.rest:
        node = tree.unwrap(spot.node)
        is_loop = spot.spelling == "expression" and isinstance(node, tree.For) and not node.groups
        at = Spot(node.value, "expression") if is_loop and isinstance(node, tree.For) else near
        yield Member(TEXT, partial(Spot, *near), part_of(value.rest, at), is_sure=False)
