"""The type of what is under the cursor, and what happened to its value on the way there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfls.checking.findings import Location
from tfls.ide.cursor import Cursor
from tfls.ide.outline import outline
from tfls.inference.facts import WrappedInList
from tfls.inference.modules.units import Unit
from tfls.language.addresses import referenced
from tfls.review.conversions import explain
from tfls.syntax import tree
from tfls.syntax.tokens import tokenize
from tfls.types.printing import quote
from tfls.values.constants import as_text
from tfls.values.describing import excerpt
from tfls.values.join import plain_type
from tfls.values.marks import Dropped, LegacyBool, Mark, Reordered, Respelled, Retyped, ValuePath, last_name
from tfls.values.model import Value, marks_in
from tfls.values.provenance import Unknowable

_MOST_LINES = 30
# An editor shows about a dozen lines before it scrolls, and the conversions come after the type.
_MOST_LINES_ABOVE_CONVERSIONS = 8
_MOST_CONVERSIONS = 4
_MOST_VALUE_CHARACTERS = 80
_OWN_WORDS = {
    "sequence": "a `sequence` is a list or a tuple of unknown length",
    "mapping": "a `mapping` is a map or an object with unknown keys",
    "dynamic": "`dynamic` is a type that tfls cannot know here",
}


@dataclass(frozen=True)
class Note:
    """A sentence, with code in backticks, and the place that it is about."""

    text: str
    place: Location | None = None


@dataclass(frozen=True)
class Hover:
    """`name` is empty for an expression that has none."""

    start: int
    end: int
    name: str
    type: str
    notes: tuple[Note, ...]


def hover(cursor: Cursor) -> Hover | None:
    found = _subject(cursor)
    if not found:
        return None
    node, value = found
    unit = _unit_named(cursor, node)
    marks = list(marks_in(value))
    conversions = _conversions(marks, node)
    remarks = {path: f"was {mark.before.kind}" for path, mark in marks if isinstance(mark, Retyped)}
    type_ = outline(plain_type(value.type), _MOST_LINES_ABOVE_CONVERSIONS if conversions else _MOST_LINES, remarks)
    unknowns = list(_unknowns(cursor, value))
    notes = [*conversions, *_added_lists(cursor, node), *unknowns, *_details(node, unit, value)]
    notes += [] if unknowns or conversions else _glossary(type_)
    place = node.name_place if isinstance(node, tree.Call) and cursor.offset <= node.name_place.end else node
    return Hover(place.start, place.end, _name(cursor, node), type_, tuple(notes))


def _subject(cursor: Cursor) -> tuple[tree.Node, Value] | None:
    nodes, values, unit = cursor.nodes, cursor.values, cursor.unit
    if not nodes or not unit or (unit.kind == "other" and nodes[-1] is unit.name_place) or _is_between_tokens(cursor):
        return None
    match nodes[-2:]:
        case [tree.Block() as block, tree.Word()] if block is unit.declaration and unit.kind != "other":
            return (unit.name_place, values[unit.name_place]) if unit.name_place in values else None
        case [tree.Attribute(key=key, value=value), word] if word is key and key not in values:
            return (key, values[value]) if value in values else None
        case [tree.Entry(key=tree.Literal() as key) as entry, word] if word is key and entry in values:
            return key, values[entry]
    return next(((node, values[node]) for node in reversed(nodes) if node in values), None)


def _is_between_tokens(cursor: Cursor) -> bool:
    """Whether the cursor is on a comment or on blank space, which lie inside the brackets around them."""
    node, offset, text = cursor.nodes[-1], cursor.offset, cursor.document.text
    if isinstance(node, tree.Invalid):
        return True
    if isinstance(node, tree.Literal | tree.Template | tree.Word) or offset == node.end:
        return False
    gap = max((child.end for child in node.children() if child.end <= offset), default=node.start)
    token = next((token for token in tokenize(text, gap) if token.end > offset), None)
    return text[offset].isspace() or (token is not None and token.kind == "comment")


def _name(cursor: Cursor, node: tree.Node) -> str:
    if cursor.unit and node is cursor.unit.name_place:
        return cursor.unit.address
    match node:
        case tree.Word(name=name):
            return excerpt(name)
        case tree.Call(name=name):
            return f"{name}(…)"
        case tree.Variable() | tree.GetAttr() | tree.Index() | tree.Splat() if len(node.text) <= 48:
            return "" if "\n" in node.text or node.text.startswith((".", "[")) else node.text
        case tree.GetAttr(name=name):
            return excerpt(name)
    parent = cursor.nodes[-2] if len(cursor.nodes) > 1 else None
    return excerpt(tree.string_of(node) or "") if isinstance(parent, tree.Entry) and node is parent.key else ""


def _unit_named(cursor: Cursor, node: tree.Node) -> Unit | None:
    """The declaration that a node names, or whose name it is."""
    if cursor.unit and node is cursor.unit.name_place:
        return cursor.module.graph.declared.get(cursor.unit.address)
    found = referenced(node)
    return cursor.module.graph.declared.get(found[0]) if found and found[1] is node else None


def _conversions(marks: list[tuple[ValuePath, Mark]], node: tree.Node) -> list[Note]:
    notes = list(dict.fromkeys(note for path, mark in marks if (note := _conversion(path, mark, node))))
    hidden = len(notes) - _MOST_CONVERSIONS
    return [*notes[:_MOST_CONVERSIONS], Note(f"And {hidden} more conversions.")] if hidden > 1 else notes


def _conversion(path: ValuePath, mark: Mark, node: tree.Node) -> Note | None:
    name = last_name(path) or (last_name(mark.path) if isinstance(mark, Retyped) else None)
    subject = f"`{excerpt(name)}`" if name else "An element" if path else "This value"
    match mark:
        case Retyped(cause=cause, before=before, after=after) if cause.site is node:
            # The editor shows the finding, which gives the cause, in the same box.
            return Note(f"{subject} was `{before.kind}` and becomes `{after.kind}` here.")
        case Retyped(cause=cause, before=before, after=after):
            text = f"{subject} was `{before.kind}` and became `{after.kind}`, because {explain(mark)}."
        case Respelled(cause=cause, before=old, after=new):
            text = f"{subject} was `{excerpt(old)}` and became `{excerpt(new)}`."
        case Dropped(cause=cause, name=dropped):
            text = f"`{excerpt(dropped)}` was dropped, as the type that it was converted to does not have it."
        case Reordered(cause=cause, changed_order=changed_order):
            text = f"{subject} became a set, which {'sorted it' if changed_order else 'merged its duplicates'}."
        case LegacyBool(literal=literal):
            text = f'{subject} was `{literal.text}`, which Terraform 0.11 stores as `"{int(literal.text == "true")}"`.'
            return Note(text, Location.of(literal))
        case _:
            return None
    return Note(text, Location.of(cause.site))


def _added_lists(cursor: Cursor, node: tree.Node) -> Iterator[Note]:
    unit = cursor.unit
    if not unit or unit.kind != "output":
        return
    for fact in cursor.module.generic.memo(unit.key).facts:
        if isinstance(fact, WrappedInList) and (node is unit.name_place or cursor.nodes[1].end >= fact.node.end):
            text = (
                "Terraform 0.11 puts a list around each map that is written inside another in a root module's output."
            )
            yield Note(text, Location.of(fact.entries[0].key))


def _unknowns(cursor: Cursor, value: Value) -> Iterator[Note]:
    """Why a type is not known, where the user can do something about it."""
    match value.unknowable or (value.rest and value.rest.unknowable):
        case Unknowable(why="no-module", address=address, detail=reason):
            yield Note(f"`{address}` has unknown outputs: {reason}.")
        case Unknowable(why="no-schema", detail=kind):
            yield Note(f"There is no schema for `{kind}`; the setting `schemas` or `schemaCommand` can supply one.")
        case Unknowable(why="no-type", address=address):
            unit = cursor.module.graph.declared.get(address)
            yield Note(f"`{address}` declares no type.", Location.of(unit.name_place) if unit else None)


def _details(node: tree.Node, unit: Unit | None, value: Value) -> Iterator[Note]:
    text = as_text(value)
    if text is not None and not isinstance(node, tree.Literal):
        # A backtick would end the note's code, so it is spelt as HCL's escape for it.
        spelled = quote(text[: _MOST_VALUE_CHARACTERS + 1]).replace("`", r"\u0060") if value.kind == "string" else text
        cut = "…" if len(spelled) > _MOST_VALUE_CHARACTERS else ""
        yield Note(f"The value is `{spelled[:_MOST_VALUE_CHARACTERS]}{cut}`.")
    if value.may_be_unset:
        yield Note("It may be `null`.")
    if unit and unit.kind == "variable" and node is not unit.name_place:
        description = tree.string_of(unit.attribute("description"))
        yield from [Note(excerpt(description, 400))] if description and description.strip() else ()


def _glossary(type_: str) -> list[Note]:
    """Explains the words that Terraform itself does not use."""
    used = [
        meaning for word, meaning in _OWN_WORDS.items() if re.search(rf"\b{word}(?:\(|\)|,|$)", type_, re.MULTILINE)
    ]
    text = "; ".join(used)
    return [Note(f"{text[0].upper()}{text[1:]}.")] if used else []
