"""Files, and how a node finds its place in one after the text around it has moved."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tfls.syntax.differences import Difference, difference

_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class Lines:
    """Converts between offsets and zero-based lines and columns, all counted in characters."""

    def __init__(self, text: str, earlier: "Lines | None" = None, change: Difference | None = None) -> None:
        """`change` is what has turned the `earlier` text into this one, if that is known."""
        self.text = text
        self._starts: array[int] = (
            earlier._starts_in(text, change or difference(earlier.text, text))
            if earlier
            else array("q", [0, *_line_starts(text, 0, len(text))])
        )

    def __len__(self) -> int:
        return len(self._starts)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def start(self, line: int) -> int:
        return self._starts[line] if line < len(self._starts) else len(self.text)

    def end(self, line: int) -> int:
        """Where the line's text ends, before its line break."""
        end = self.start(line + 1)
        if line + 1 >= len(self._starts):
            return end
        return end - 2 if self.text.endswith("\r\n", 0, end) else end - 1

    def line(self, line: int) -> str:
        return self.text[self.start(line) : self.end(line)]

    def _starts_in(self, edited: str, change: Difference) -> "array[int]":
        """The lines next to the edit are searched too, as it may join or part a CR and an LF."""
        start, old_end, new_end = change
        first, past = max(bisect_left(self._starts, start), 1), bisect_right(self._starts, old_end + 1)
        later = [offset + new_end - old_end for offset in self._starts[past:]]
        between = _line_starts(edited, self._starts[first - 1], later[0] if later else len(edited))
        starts = self._starts[:first]
        starts.fromlist(between + later[1:])
        return starts


def _line_starts(text: str, start: int, end: int) -> list[int]:
    return [match.end() for match in _LINE_BREAK.finditer(text, start, end)]


class SourceFile:
    """One file across its edits: `text` is always the latest."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.is_json = path.suffix == ".json"
        self._lines: Lines | None = None
        self._absent: set[str] = set()

    def edit(self, text: str) -> Difference:
        start, _, end = change = difference(self.text, text)
        self.text, self._lines = text, self._lines and Lines(text, self._lines, change)
        self._absent = {word for word in self._absent if word not in text[max(start - len(word), 0) : end + len(word)]}
        return change

    def holds(self, word: str) -> bool:
        """A word that the file lacks is afterwards sought only where it is edited."""
        if word not in self._absent and word not in self.text:
            self._absent.add(word)
        return word not in self._absent

    @property
    def lines(self) -> Lines:
        self._lines = self._lines or Lines(self.text)
        return self._lines


class Anchor:
    """Shared by the nodes of one attribute or block header, which an edit elsewhere moves together."""

    __slots__ = ("file", "shift")

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.shift = 0

    def locate(self, offset: int) -> int:
        """Where an offset that the scanner saw now lies in the file."""
        return offset + self.shift

    def excerpt(self, start: int, end: int) -> str:
        return self.file.text[start + self.shift : end + self.shift]

    def encode(self, text: str) -> str:
        """How the file must spell `text` here."""
        return text


class Change(NamedTuple):
    start: int
    end: int
    text: str


def changed(text: str, changes: Iterable[Change]) -> str:
    """`changes` are in order, and do not overlap."""
    pieces: list[str] = []
    position = 0
    for change in changes:
        pieces += text[position : change.start], change.text
        position = change.end
    return "".join([*pieces, text[position:]])
