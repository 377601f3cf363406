"""The files as some edits would leave them, and where each old place then lies."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tfls.checking.edits import apply
from tfls.rule_context.issues import Edit
from tfls.workspace.files import Files


class Span(NamedTuple):
    path: Path
    start: int
    end: int

    def meets(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


class Draft:
    """Its layout is not put right, which changes no meaning. Raises `ValueError` for edits that overlap."""

    def __init__(self, files: Files, edits: Iterable[Edit]) -> None:
        self._edits = {path: list(own) for path, own in itertools.groupby(sorted(edits), lambda edit: edit.path)}
        self._growth: dict[Path, list[int]] = {}
        self.texts: dict[Path, str] = {}
        for path, own in self._edits.items():
            if any(first.end > second.start for first, second in itertools.pairwise(own)):
                raise ValueError(f"edits overlap in {path}")
            text = files.read(path)
            self.texts[path] = apply(text if isinstance(text, str) else "", own)
            self._growth[path] = [0, *itertools.accumulate(len(edit.text) - edit.end + edit.start for edit in own)]

    def moved(self, span: Span) -> Span:
        """It grows to hold every edit that it touches."""
        if span.path not in self._edits:
            return span
        edits, growth = self._edits[span.path], self._growth[span.path]
        first = bisect_left(edits, span.start, key=lambda edit: edit.end)
        past = bisect_right(edits, span.end, key=lambda edit: edit.start)
        touched = edits[first:past]
        start, end = min([span.start, *(edit.start for edit in touched)]), max([span.end, *(e.end for e in touched)])
        return Span(span.path, start + growth[first], end + growth[past])
