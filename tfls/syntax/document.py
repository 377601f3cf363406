"""Parses a whole file, reusing every attribute and block that an edit did not touch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfls.syntax import templates
from tfls.syntax.bodies import BodyReader
from tfls.syntax.expressions import Scanner
from tfls.syntax.json_bodies import read_json_body
from tfls.syntax.legacy import LegacyBodyReader
from tfls.syntax.source import Anchor, SourceFile
from tfls.syntax.tree import Attribute, Block, Invalid, Item, Node, ParseError, Remark, Word

_ITEM_END = re.compile(r"[ \t\r]*[\n#}]")


@dataclass(frozen=True, eq=False)
class Document:
    """A template or a lone expression is held as one nameless attribute."""

    file: SourceFile
    text: str
    items: tuple[Item, ...]
    remarks: tuple[Remark, ...]

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def is_damaged(self) -> bool:
        """Whether a declaration may have been lost to a syntax error."""
        return any(remark.kind in ("malformed", "limit") for remark in self.remarks)


def parse(path: Path, text: str, legacy: bool = False, previous: Document | None = None) -> Document:
    """`previous` gives its nodes to the new document, and must not be used afterwards."""
    file = previous.file if previous else SourceFile(path, text)
    file.text = text
    if file.is_json:
        return Document(file, text, *read_json_body(file, legacy))
    unchanged: dict[int, Item] = {}
    if previous:
        _collect_unchanged(previous.items, _Change(previous.text, text), unchanged)
    return Document(file, text, *(LegacyBodyReader if legacy else BodyReader)(file, unchanged).read())


def parse_template(path: Path, text: str) -> Document:
    return _parse_whole(path, text, legacy=False, as_template=True)


def parse_expression(text: str, legacy: bool = False) -> Document:
    return _parse_whole(Path("expression"), text, legacy, as_template=False)


def unreadable(path: Path, reason: str, past_limit: bool) -> Document:
    """Stands in for a file whose text could not be had."""
    file = SourceFile(path, "")
    return Document(file, "", (), (Remark("limit" if past_limit else "malformed", Node(Anchor(file), 0, 0), reason),))


def _parse_whole(path: Path, text: str, legacy: bool, as_template: bool) -> Document:
    file = SourceFile(path, text)
    file.is_json = False
    anchor = Anchor(file)
    scanner = Scanner(text, anchor, legacy)
    try:
        value = templates.bare(scanner) if as_template else scanner.expression(multiline=True)
        if scanner.skip_trivia():
            raise scanner.unexpected("the end of the expression", multiline=True)
    except ParseError as error:
        value, scanner.references, scanner.remarks = Invalid(anchor, 0, len(text)), [], [error.remark(anchor)]
    remarks = tuple(scanner.remarks)
    attribute = Attribute(anchor, 0, len(text), Word(anchor, 0, 0, ""), value, tuple(scanner.references), remarks)
    return Document(file, text, (attribute,), remarks)


class _Change:
    """The stretch of the old text, from `start` to `end`, outside which both texts are the same."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.growth = len(new) - len(old)
        self.start = common_prefix(old, new)
        self.end = len(old) - common_prefix(old[self.start :][::-1], new[self.start :][::-1])


def common_prefix(first: str, second: str) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if second.startswith(first[low:middle], low) else (low, middle - 1)
    return low


def _collect_unchanged(items: Sequence[Item], change: _Change, unchanged: dict[int, Item]) -> None:
    for item in items:
        # Where a faulty item ends depends on text far beyond it, so it is always read again.
        if not any(remark.is_fault for remark in item.remarks):
            if item.start >= change.end:
                unchanged[item.start + change.growth] = item
                continue
            if _ITEM_END.match(change.old, item.end, change.start):
                unchanged[item.start] = item
                continue
        if isinstance(item, Block):
            _collect_unchanged(item.items, change, unchanged)
