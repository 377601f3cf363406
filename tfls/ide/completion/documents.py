"""Completes the keys, words and actions of a container definition or a policy."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.documents.actions import ALL_OPERATORS
from tfls.documents.catalogue import actions_of, services
from tfls.documents.shapes import Shape, described
from tfls.ide.completion.half_typed import PLACEHOLDER
from tfls.ide.cursor import Cursor, cursor_at
from tfls.ide.expectations import expectation_at
from tfls.ide.suggestions import Suggestion
from tfls.language import file_kinds
from tfls.syntax import tree
from tfls.types.printing import format_key
from tfls.workspace.workspace import Workspace

_OPEN_STRING = re.compile(r'[^"]*+(?:"[^"]*+"[^"]*+)*+"([\w:*-]*+)')
_REST = re.compile(r'([\w:*-]*+)"?')
_LONGEST_LINE = 2000
# What a string may still lack for the text around it to be JSON.
_ENDINGS = ('"', '",', '": null', '": null,')


class InJson(NamedTuple):
    start: int
    end: int
    found: list[Suggestion]


def in_document(cursor: Cursor, typed: str) -> list[Suggestion]:
    """For a key or a string, of which `typed` stands before the cursor."""
    expected = expectation_at(cursor)
    if expected and expected.owner:
        return [key for key in _keys(expected.owner) if key.label not in expected.taken]
    if not expected or not expected.shape or expected.text != PLACEHOLDER:
        return []
    if expected.shape.role == "action":
        return _actions(typed)
    return [
        Suggestion(word, "value")
        for word in (ALL_OPERATORS if expected.shape.role == "operator" else expected.shape.words)
    ]


def in_json_text(workspace: Workspace, path: Path, offset: int) -> InJson | None:
    """For a cursor in a string of the JSON that a heredoc or a template file spells out."""
    cursor = cursor_at(workspace, path, offset)
    if not cursor or not _is_in_text(cursor) or (text := cursor.document.text) != workspace.files.read(path):
        return None
    line_start = max(text.rfind("\n", 0, offset) + 1, offset - _LONGEST_LINE)
    before, rest = _OPEN_STRING.fullmatch(text, line_start, offset), _REST.match(text, offset)
    if not before or not rest:
        return None
    start = before.start(1)
    with workspace.files.overlay():
        for ending in _ENDINGS:
            workspace.files.set_buffer(path, text[:start] + PLACEHOLDER + ending + text[rest.end() :])
            if (gap := cursor_at(workspace, path, start + 1)) and (found := in_document(gap, before[1])):
                return InJson(start, rest.end(1), [replace(one, snippet="") for one in found])
    return None


def _is_in_text(cursor: Cursor) -> bool:
    if not cursor.nodes or not isinstance(cursor.nodes[-1], tree.Literal):
        return False
    is_heredoc = any(
        isinstance(node, tree.Literal | tree.Template) and node.text.startswith("<<") for node in cursor.nodes
    )
    return is_heredoc or not file_kinds.is_terraform(cursor.document.path.name)


def _keys(owner: Shape) -> list[Suggestion]:
    keys = dict.fromkeys(ALL_OPERATORS, "an object") if owner.role == "conditions" else {}
    keys |= {name: described(shape.kinds) for name, shape in owner.keys.items()}
    return [Suggestion(name, "key", detail, snippet=f"{format_key(name)} = ") for name, detail in keys.items()]


def _actions(typed: str) -> list[Suggestion]:
    service, colon, _ = typed.lower().partition(":")
    if not colon:
        return [Suggestion(f"{name}:", "namespace", asks_again=True) for name in sorted(services())]
    return [Suggestion(f"{service}:{name}", "value") for name in actions_of(service).values()]
