"""Makes half-typed code whole for a moment, so that inference can say what belongs at the cursor."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.ide.brackets import Bracket, open_brackets
from tfls.ide.cursor import Cursor, cursor_at, document_at
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.lexicon import NAME
from tfls.workspace.workspace import Workspace

PLACEHOLDER = "tfls_cursor"

_WORD_BEFORE = re.compile(rf"(?:{NAME}::)*(?:{NAME})?\Z")
_WORD_AFTER = re.compile(r"(?:[\w-]|::)*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_REST_OF_STRING = re.compile(r'(?:[^"\\\r\n]|\\.)*+"?')
_PLAIN_TEXT = re.compile(r'[^"$%\\\s]*+(?=")')
_LONGEST_WORD = 200
_MOST_CLOSERS = 8


class HalfTyped(NamedTuple):
    """The word being typed lies from `start` to `end` in the real text. At `cursor`, `PLACEHOLDER` stands for it."""

    cursor: Cursor
    start: int
    end: int


@contextlib.contextmanager
def gap_at(workspace: Workspace, path: Path, offset: int) -> Iterator[HalfTyped | None]:
    """None where no name can go, or where no repair is found. No node may be kept past the `with`."""
    found = document_at(workspace, path)
    if not found or found[1].text != workspace.files.read(path):
        yield None
        return
    text = found[1].text
    brackets = open_brackets(found[1], offset)
    start, end = _extent(text, offset, brackets[-1] if brackets else None)
    endings = _endings(found[1], start, end)
    with workspace.files.overlay():
        for ending, resume in dict.fromkeys(endings):
            workspace.files.set_buffer(path, text[:start] + PLACEHOLDER + ending + text[resume:])
            cursor = cursor_at(workspace, path, start + 1)
            if cursor and _is_whole(cursor.nodes):
                yield HalfTyped(cursor, start, end)
                return
        yield None


def _extent(text: str, offset: int, around: Bracket | None) -> tuple[int, int]:
    """The word at the cursor. In quotes it is all the text since the last sequence, such as a path."""
    if around and around.opener == '"':
        start = offset - around.text_length
        closed = _PLAIN_TEXT.match(text, offset)
        return start, closed.end() if closed else _match_end(_WORD_AFTER, text, offset)
    before = _WORD_BEFORE.search(text, max(offset - _LONGEST_WORD, 0), offset)
    return before.start() if before else offset, _match_end(_WORD_AFTER, text, offset)


def _endings(document: Document, start: int, end: int) -> list[tuple[str, int]]:
    """What to put after the placeholder, and where the text then goes on. Those that change least come first."""
    text, brackets = document.text, open_brackets(document, start)
    if not brackets or brackets[-1].opener == "#":
        return []
    if brackets[-1].is_text and brackets[-1].opener != '"' and not (document.file.is_json and text[start - 1] == '"'):
        return []
    line_end, string_end = _match_end(_REST_OF_LINE, text, end), _match_end(_REST_OF_STRING, text, end)
    closings = list(_closings(brackets))
    if document.file.is_json:
        spelt = [json.dumps(closing)[1:-1] for closing in closings]
        whole = ['": null,', '": null', '"'] if brackets[-1].is_text else [spelt[-1] + '"']
        cut = [(ending, resume) for resume in (string_end, line_end) for ending in whole]
        return [*((closing, end) for closing in spelt), *cut]
    endings = [(closing, resume) for resume in (end, line_end) for closing in closings]
    if brackets[-1].opener == '"':
        is_label = len(brackets) == 2 and bool(brackets[0].owed) and text[start - 2 : start - 1].isspace()
        endings[1:1] = [('" {}', line_end)] * is_label + [('" = null', string_end)]
    around = tree.enclosing(document.items, start, start)
    attribute = next((node for node in around if isinstance(node, tree.Attribute)), None)
    return [*endings, (closings[-1], max(attribute.end if attribute else 0, line_end))]


def _closings(brackets: Sequence[Bracket]) -> Iterator[str]:
    """Closes ever more brackets, since any number of the outer ones may be closed further on."""
    closing = ""
    for count, bracket in enumerate(reversed(brackets)):
        if count <= _MOST_CLOSERS:
            yield closing
            yield closing + bracket.remainder
        closing += bracket.remainder + bracket.closer
    yield closing


def _is_whole(nodes: Sequence[tree.Node]) -> bool:
    if not nodes or isinstance(nodes[-1], tree.Invalid | tree.Block) or PLACEHOLDER not in nodes[-1].text:
        return False
    return not isinstance(nodes[-1], tree.ObjectOf | tree.TupleOf)


def _match_end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
