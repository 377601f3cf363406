"""The type of what is under the cursor, and what happened to its value on the way there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfls.checking.findings import Location
from tfls.documents.catalogue import action_named
from tfls.documents.shapes import described
from tfls.ide.cursor import Cursor
from tfls.ide.documentation import Documentation, documentation
from tfls.ide.expectations import applies_to, expectation_at
from tfls.ide.inferred_shapes import inferred_type
from tfls.ide.notes import Note
from tfls.ide.outline import has_optionals, names_read_near, outline
from tfls.ide.presence import presence_notes
from tfls.ide.scenarios import ScenarioChoice
from tfls.ide.shown_values import shown_value
from tfls.inference.facts import WrappedInList
from tfls.rule_context.conversions import explain
from tfls.syntax import tree
from tfls.syntax.tokens import tokenize
from tfls.types.model import Type
from tfls.types.printing import layout_type
from tfls.values.describing import excerpt
from tfls.values.join import plain_type
from tfls.values.marks import Dropped, LegacyBool, Mark, Reordered, Respelled, Retyped, ValuePath, last_name
from tfls.values.model import Value, marks_in
from tfls.values.provenance import Unknowable

_MOST_LINES = 30
# An editor shows about a dozen lines before it scrolls, and the notes come after the type.
_MOST_LINES_ABOVE_NOTES = 10
_MOST_NAMES = 200
_UNTYPED = ("dynamic", "null")
_ATTRIBUTE_LINE = re.compile(r"(?m)^  (\w+) +=")
_MOST_CONVERSIONS = 4
_INFERRED = Note("This type is inferred from how the module uses the value. `tfls annotate` can write it down.")
_OWN_WORDS = {
    "sequence": "a `sequence` is a list or a tuple of unknown length",
    "mapping": "a `mapping` is a map or an object with unknown keys",
    "dynamic": "`dynamic` is a type that tfls cannot know here",
}


@dataclass(frozen=True)
class Hover:
    """`name` is empty for an expression that has none, and `type` for a word that has none."""

    start: int
    end: int
    name: str
    type: str
    notes: tuple[Note, ...]


def hover(cursor: Cursor, with_documentation: bool = True, scenarios: ScenarioChoice | None = None) -> Hover | None:
    if not cursor.nodes or _is_between_tokens(cursor):
        return None
    written, found = documentation(cursor), _subject(cursor)
    documented = written.notes if with_documentation else ()
    if not found:
        return _of_word(cursor.nodes[-1], written) if documented else None
    node, value = found[0], cursor.public(*found)
    marks = list(marks_in(value))
    conversions = _conversions(marks, node)
    remarks = {path: f"was {mark.before.kind}" for path, mark in marks if isinstance(mark, Retyped)}
    declared = (
        None if conversions or not written.constraint or not has_optionals(written.constraint) else written.constraint
    )
    type_ = (
        declared.type
        if declared
        else written.type
        if written.type and value.kind in _UNTYPED
        else plain_type(value.type)
    )
    inferred = inferred_type(cursor, node)
    type_ = inferred or type_
    unknowns = [_INFERRED] if inferred else list(_unknowns(cursor, value))
    known = scenarios and shown_value(cursor, node, scenarios)
    valued = [Note(known.caption, code=known.code)] if known else []
    expected = list(_expected(cursor, node))
    most_lines = _MOST_LINES_ABOVE_NOTES if conversions or expected or documented or valued else _MOST_LINES
    shown = outline(type_, most_lines, remarks, names_read_near(cursor.document, cursor.offset), declared)
    notes = [*conversions, *expected, *valued, *documented, *_added_lists(cursor, node), *unknowns]
    notes += [Note(text, Location.of(at) if at else None) for text, at in presence_notes(cursor, node, value)]
    notes += [*_left_out(type_, shown), *([] if unknowns or conversions else _glossary(shown))]
    place = node.name_place if isinstance(node, tree.Call) and cursor.offset <= node.name_place.end else node
    return Hover(place.start, place.end, _name(cursor, node), shown, tuple(notes))


def _of_word(word: tree.Node, written: Documentation) -> Hover:
    """For a name that has no value, such as that of a nested block."""
    word = word.name_place if isinstance(word, tree.Call | tree.GetAttr) else word
    type_ = outline(written.type, _MOST_LINES_ABOVE_NOTES, constraint=written.constraint) if written.type else ""
    return Hover(word.start, word.end, excerpt(word.text), type_, tuple(written.notes))


def _expected(cursor: Cursor, node: tree.Node) -> Iterator[Note]:
    """What the document that this goes into wants here."""
    found = expectation_at(cursor)
    if not found or not found.shape or cursor.writes_a_secret(node):
        return
    spot = found.locate()
    if spot.spelling != "json" and (spot.node.start, spot.node.end) != (node.start, node.end):
        return
    if found.shape.kinds:
        words = f": {' or '.join(f'`{word}`' for word in found.shape.words)}" * (found.shape.kinds == ("string",))
        subject = f"Its document takes {described(found.shape.kinds)}"
        yield Note(f"{subject} {f'for `{found.key}`' if found.key else 'here'}{words * bool(found.shape.words)}.")
    service, _, name = found.text.partition(":")
    if found.shape.role == "action" and (action := action_named(service.lower(), name)):
        yield Note(f"`{action.name}` {applies_to(action)}.")


def _left_out(type_: Type, shown: str) -> Iterator[Note]:
    """The names that a shortened object had no room for."""
    while type_.kind != "object" and len(type_.parts) == 1:
        type_ = type_.parts[0]
    listed = set(_ATTRIBUTE_LINE.findall(shown))
    names = [name for name in type_.attributes if name not in listed and name.isidentifier()] if "\n" in shown else []
    if names:
        more = ", …" * (len(names) > _MOST_NAMES)
        yield Note(f"It also has {', '.join(f'`{name}`' for name in names[:_MOST_NAMES])}{more}.")


def whole_text(cursor: Cursor, scenarios: ScenarioChoice) -> str | None:
    """The value and the type that a hover cuts short."""
    if not cursor.nodes or not (found := _subject(cursor)):
        return None
    shown = shown_value(cursor, found[0], scenarios, is_whole=True)
    value = f"# {shown.caption}\n{shown.code}\n\n" if shown else ""
    return f"{value}# Its type:\n{layout_type(plain_type(cursor.public(*found).type))}\n"


def _subject(cursor: Cursor) -> tuple[tree.Node, Value] | None:
    nodes, values, unit = cursor.nodes, cursor.values, cursor.unit
    if not unit:
        return (nodes[-1], values[nodes[-1]]) if nodes[-1] in values else None
    is_header = isinstance(nodes[-1], tree.Word) and isinstance(nodes[-2], tree.Block)
    if is_header and (unit.kind == "other" or (nodes[-2] is not unit.declaration and nodes[-1] not in values)):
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
    if cursor.writes_a_secret(node):
        return ""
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
            yield Note(f"There is no schema for `{kind}`; `tfls fetch` can get one.")
        case Unknowable(why="limit", detail=limit):
            yield Note(f"Less is known of it than could be, as it is past tfls's limit on {limit}.")
        case Unknowable(why="no-type", address=address):
            unit = cursor.module.graph.declared.get(address)
            yield Note(f"`{address}` declares no type.", Location.of(unit.name_place) if unit else None)


def _glossary(type_: str) -> list[Note]:
    """Explains the words that Terraform itself does not use."""
    used = [
        meaning for word, meaning in _OWN_WORDS.items() if re.search(rf"\b{word}(?:\(|\)|,|$)", type_, re.MULTILINE)
    ]
    text = "; ".join(used)
    return [Note(f"{text[0].upper()}{text[1:]}.")] if used else []
