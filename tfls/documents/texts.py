"""The text of a string with gaps for what is not known, and the place in a file of each of its characters."""

import functools
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.documents.catalogue import TEXT
from tfls.documents.holders import ATTRIBUTE_FORMS
from tfls.documents.parts import Spot
from tfls.syntax import escapes, tree
from tfls.syntax.source import Anchor, SourceFile
from tfls.values.model import Making, Value
from tfls.values.secrets import is_withheld


class Piece(NamedTuple):
    """`near` is the closest expression that holds it. One that `is_inserted` is not a template's own text."""

    text: str
    value: Value
    near: tree.Node
    is_inserted: bool


class Text:
    """In a document, what `jsonencode` gives stays a gap, so that its value can be read with its own places."""

    def __init__(self, value: Value, near: tree.Node) -> None:
        self.templates: list[tree.Node] = []
        self.pieces = list(self._pieces(value, near, is_inserted=False))
        self.starts = [0]
        for piece in self.pieces:
            self.starts.append(self.starts[-1] + len(piece.text))
        self.whole = "".join([piece.text for piece in self.pieces])

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[self._number_at(offset)]

    def has_blank_within(self, start: int, end: int) -> bool:
        """An empty string that is put in is most often a default that stands for a value to come."""
        numbers = range(max(bisect_right(self.starts, start - 1), 0), bisect_right(self.starts, end))
        return any(not piece.text and piece.is_inserted for piece in self.pieces[numbers.start : numbers.stop])

    def spot(self, start: int, end: int) -> Spot:
        numbers = self._number_at(start), self._number_at(max(end - 1, start))
        first, last = (self.pieces[number] for number in numbers)
        low = _place_in(first, start - self.starts[numbers[0]])
        high = _place_in(last, max(end - 1, start) - self.starts[numbers[1]])
        is_one_text = first is last or (first.near is last.near and not first.is_inserted and not last.is_inserted)
        if not low or not high or not is_one_text or high.high < low.low:
            return Spot(low or first.near, "near")
        return Spot(tree.Node(low.anchor, low.low, high.high), "json")

    def _number_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.pieces)) - 1

    def _pieces(self, value: Value, near: tree.Node, is_inserted: bool) -> Iterator[Piece]:
        making = making_of(value)
        if making and making.how == "pieces" and making.node:
            self.templates.append(making.node)
            written = making.node.parts if isinstance(making.node, tree.Template) else ()
            for number, part in enumerate(making.parts):
                at = written[number] if len(written) == len(making.parts) else making.node
                is_own = isinstance(at, tree.TemplateIf | tree.TemplateFor) or (part.origin is at)
                yield from self._pieces(part, making.node if part.origin is at else at, not is_own)
        else:
            yield Piece(_own_text(value, making), value, near, is_inserted)


def making_of(value: Value) -> Making | None:
    """The parts of a secret are each withheld on their own, but for what is chosen out of one."""
    making = value.making
    return None if making and making.how in ("choice", "file") and value.taints and is_withheld(value) else making


def _own_text(value: Value, making: Making | None) -> str:
    if making and making.how == "attribute" and isinstance(making.node, tree.Block):
        return ATTRIBUTE_FORMS[making.node.labels[0].name][making.name] or TEXT
    if making and making.how == "file":
        return making.parts[0].string or ""
    is_hidden = (making and making.how == "encoding") or (value.taints and is_withheld(value))
    return TEXT if is_hidden or not isinstance(value.constant, str) else value.constant


def _place_in(piece: Piece, offset: int) -> tree.Node | None:
    """That of one character."""
    making, origin = piece.value.making, piece.value.origin
    if piece.text == TEXT or not piece.text:
        return None
    if making and making.how == "file":
        # Offsets in a file do not count its byte order mark.
        at = max(offset - piece.text.startswith("\ufeff"), 0)
        return tree.Node(_anchor_in(making.name, piece.text), at, at + 1)
    return origin.part(*_spans(origin.text, piece.text)[min(offset, len(piece.text) - 1)]) if origin else None


@functools.lru_cache(maxsize=4)
def _anchor_in(path: str, text: str) -> Anchor:
    return Anchor(SourceFile(Path(path), text.removeprefix("\ufeff")))


@functools.lru_cache(maxsize=32)
def _spans(source: str, text: str) -> list[tuple[int, int]]:
    """Where a literal spells each character of its text, which lacks its quotes, escapes and indentation."""
    has_escapes, spans = source.count("\\") != text.count("\\"), []
    start = end = source.find("\n") + 1 if source.startswith("<<") and not text.startswith("<<") else 0
    for wanted in text:
        found = None
        # A character beyond ASCII may have been composed of several, so it is not looked for.
        while found != wanted and end < len(source) and wanted.isascii():
            start = end
            is_escape = has_escapes and source[start] == "\\"
            found, end = escapes.decode(source, start, legacy=False) if is_escape else (source[start], start + 1)
        spans.append((start, end))
    return spans
