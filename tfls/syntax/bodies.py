"""Cuts native syntax into blocks and attributes, so that a mistake costs one attribute and no more."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple, cast

from tfls import limits
from tfls.syntax import escapes
from tfls.syntax.expressions import Scanner
from tfls.syntax.lexicon import INLINE_TRIVIA, LINE_END, NAME, QUOTED_WORD, template_marks
from tfls.syntax.source import Anchor, SourceFile
from tfls.syntax.tree import Attribute, Block, Invalid, Item, Node, ParseError, Remark, Word

_KEY = re.compile(rf"({NAME}){INLINE_TRIVIA}(=(?![=>]))?")
_LABEL = re.compile(rf"{INLINE_TRIVIA}(?:{QUOTED_WORD}|({NAME})|(\{{))")
_LABEL_MARK = re.compile(rf"\\.|{template_marks(is_quoted=True, legacy=False).pattern}")
_ESCAPE = re.compile(r"\\(?:u\w{4}|U\w{8}|.)")
_LINE_END = re.compile(rf"{INLINE_TRIVIA}(?:{LINE_END})")
_CLOSING_BRACE = re.compile(rf"{INLINE_TRIVIA}\}}")
_TOP_LEVEL = re.compile(r'(?<=\n)(?:(?:resource|data|variable|output|module|provider) +"|(?:locals|terraform) *\{)')
_ITEM_OR_BRACE = re.compile(rf'\n([ \t]*+)(?:(\}})|{NAME}(?:[ \t]*+=(?![=>])|(?:[ \t]++"[^"\n]*+")*+[ \t]*+\{{))')
_INDENT = re.compile(r"[ \t]*")
_LONGEST_INDENTED_LINE = 10_000


# An offset, and whether it is at the top level.
Place = tuple[int, bool]


class Body(NamedTuple):
    """`faulty` has the offsets at which top-level text with a fault starts."""

    items: tuple[Item, ...]
    remarks: tuple[Remark, ...]
    faulty: tuple[int, ...]


class Kept(NamedTuple):
    """The top-level items of an earlier reading that lie around an edit, which made the text longer by `growth`.

    Reading begins at `start`, and those `after` are taken whole once one is reached.
    """

    before: tuple[Item, ...] = ()
    start: int = 0
    after: tuple[Item, ...] = ()
    growth: int = 0
    has_remarks: bool = False


_NOTHING_KEPT = Kept()


class _UnclosedBlockError(Exception):
    pass


class BodyReader:
    """`unchanged` maps a place to the item of an earlier reading that still stands there."""

    legacy = False

    def __init__(self, file: SourceFile, unchanged: dict[Place, Item]) -> None:
        self.file = file
        self.text = file.text
        self.unchanged = unchanged
        self.scanner = Scanner(file.text, Anchor(file), self.legacy)
        self.parents: list[str] = []
        # Once a block has proved unclosed it is read again, with indentation deciding which brace closes what.
        self.trusts_indentation = False

    def read(self, kept: Kept = _NOTHING_KEPT) -> Body:
        scanner, (before, start, after, growth, has_remarks) = self.scanner, kept
        scanner.position = start or int(self.text.startswith("\ufeff"))
        items: list[Item] = []
        rest: tuple[Item, ...] = ()
        remarks = _remarks_of(before) if has_remarks else []
        faulty: list[int] = []
        while scanner.skip_trivia():
            start, count = scanner.position, len(remarks)
            if after and (rest := _starting_at(after, start - growth)):
                _move(rest if growth else (), growth)
                remarks += _remarks_of(rest) if has_remarks else []
                break
            self._next_top_level_item(items, remarks)
            faulty += [start] if any(remark.is_fault for remark in remarks[count:]) else []
        whole = before + tuple(items) + rest
        may_repeat = has_remarks or Attribute in map(type, items)
        return Body(whole, (*remarks, *self._duplicates(whole if may_repeat else ())), tuple(faulty))

    def _next_top_level_item(self, items: list[Item], remarks: list[Remark]) -> None:
        start = self.scanner.position
        try:
            self._next_item(items, remarks, one_line=False)
        except _UnclosedBlockError:
            self.scanner.position, self.trusts_indentation = start, True
            self.parents.clear()
            self._next_item(items, remarks, one_line=False)
            self.trusts_indentation = False

    def item(self, start: int) -> Item:
        key = _KEY.match(self.text, start)
        if not key:
            raise self.scanner.unexpected("an attribute or a block", multiline=False)
        word = Word(self.scanner.anchor, start, key.end(1), key[1])
        self.scanner.position = key.end()
        return self.attribute(word) if key[2] else self.block(word)

    def value(self) -> Node:
        return self.scanner.expression(multiline=False)

    def check_item_end(self, one_line: bool) -> None:
        if not (_CLOSING_BRACE if one_line else _LINE_END).match(self.text, self.scanner.position):
            raise self.scanner.unexpected("`}`" if one_line else "a new line", multiline=False)

    def attribute(self, key: Word) -> Attribute:
        scanner, anchor = self.scanner, key.anchor
        scanner.references, scanner.remarks, scanner.functions, scanner.depth = [], [], [], 0
        low = scanner.position
        try:
            value = self.value()
            if self.trusts_indentation and self._took_outer_brace(key, value):
                raise ParseError("a `{` in this attribute is never closed", value.low, value.low + 1)
        except ParseError as error:
            scanner.position = max(self._recovery_point(key.low), low)
            high = low + len(self.text[low : scanner.position].rstrip())
            return Attribute(anchor, key.low, high, key, Invalid(anchor, low, high), (), (error.remark(anchor),))
        references, remarks = tuple(scanner.references), tuple(scanner.remarks)
        return Attribute(anchor, key.low, value.high, key, value, references, remarks, tuple(scanner.functions))

    def block(self, keyword: Word) -> Block:
        scanner, anchor = self.scanner, keyword.anchor
        labels = []
        while (label := self.label()) and not label[3]:
            group = 2 if label[2] else 1
            labels.append(Word(anchor, *label.span(group), label[group]))
            scanner.position = label.end()
        if not label:
            raise scanner.unexpected("`{`" if labels else "`=` or `{`", multiline=False)
        if len(self.parents) >= limits.NESTING_DEPTH:
            raise ParseError(f"nested more than {limits.NESTING_DEPTH} levels deep", keyword.low, keyword.high, "limit")
        scanner.position = high = label.end()
        one_line = not _LINE_END.match(self.text, high)
        items: list[Item] = []
        remarks = (
            [] if self.legacy else [Remark("malformed", word, fault) for word in labels if (fault := _fault_in(word))]
        )
        labels = [_unescaped(word) if "\\" in word.name else word for word in labels]
        self.parents.append(keyword.name)
        while not self._at_block_end(keyword):
            self._next_item(items, remarks, one_line)
            high = scanner.position
        self.parents.pop()
        if self.text.startswith("}", scanner.position) and not self._closes_outer_block(keyword):
            high = scanner.position + 1
        elif not self.trusts_indentation:
            raise _UnclosedBlockError
        elif not any(remark.is_fault for remark in remarks):
            remarks.append(Remark("malformed", keyword, f"this `{keyword.name}` block is never closed"))
        scanner.position = high
        return Block(anchor, keyword.low, high, keyword, (*labels,), (*items,), (*remarks, *self._duplicates(items)))

    def label(self) -> re.Match[str] | None:
        return _LABEL.match(self.text, self.scanner.position)

    def _next_item(self, items: list[Item], remarks: list[Remark], one_line: bool) -> None:
        scanner = self.scanner
        start = scanner.position
        scanner.anchor = Anchor(self.file)
        try:
            if not self.trusts_indentation and (item := self.unchanged.get((start, not self.parents))):
                _move([item] if start != item.start else [], start - item.start)
                scanner.position = item.end
            else:
                item = self.item(start)
            items.append(item)
            remarks += item.remarks
            if not any(remark.kind in ("malformed", "limit") for remark in item.remarks):
                self.check_item_end(one_line)
        except ParseError as error:
            remarks.append(error.remark(Anchor(self.file)))
            scanner.position = self._recovery_point(start, after=scanner.position)

    def _at_block_end(self, keyword: Word) -> bool:
        if self.scanner.skip_trivia() in "}":
            return True
        return keyword.name != "check" and bool(_TOP_LEVEL.match(self.text, self.scanner.position))

    def _closes_outer_block(self, keyword: Word) -> bool:
        return self.trusts_indentation and self._indent(self.scanner.position) < self._indent(keyword.low)

    def _took_outer_brace(self, key: Word, value: Node) -> bool:
        return self.text[value.high - 1] == "}" and self._indent(value.high - 1) < self._indent(key.low)

    def _recovery_point(self, start: int, after: int = 0) -> int:
        """The next line that is indented like a neighbour of the item at `start`, or like its block's end."""
        indent = self._indent(start)
        for line in _ITEM_OR_BRACE.finditer(self.text, max(start, after)):
            if len(line[1]) < indent or (len(line[1]) == indent and not line[2]):
                return line.start()
        return len(self.text)

    def _indent(self, offset: int) -> int:
        line_start = self.text.rfind("\n", max(offset - _LONGEST_INDENTED_LINE, 0), offset) + 1
        return len(cast(re.Match[str], _INDENT.match(self.text, line_start))[0])

    def _duplicates(self, items: Sequence[Item]) -> list[Remark]:
        keys = [item.key for item in items if isinstance(item, Attribute)]
        first = {key.name: key for key in reversed(keys)}
        if self.legacy or len(first) == len(keys):
            return []
        return [Remark("malformed", key, f"`{key.name}` is set twice") for key in keys if first[key.name] is not key]


def _unescaped(label: Word) -> Word:
    name = _ESCAPE.sub(lambda escape: escapes.decode(escape[0], 0, legacy=False)[0] or escape[0], label.name)
    return Word(label.anchor, label.low, label.high, name)


def _fault_in(label: Word) -> str:
    for mark in () if label.name.isidentifier() else _LABEL_MARK.finditer(label.name):
        if mark[0] in ("${", "%{"):
            return f"a label is plain text, and cannot hold `{mark[0]}…}}`"
        if mark[0][0] == "\\" and escapes.decode(label.name, mark.start(), legacy=False)[0] is None:
            return f"`{mark[0]}` is not an escape; write `\\\\` for a backslash"
    return ""


def _remarks_of(items: Sequence[Item]) -> list[Remark]:
    return [*itertools.chain.from_iterable(filter(None, map(attrgetter("remarks"), items)))]


def _starting_at(items: tuple[Item, ...], offset: int) -> tuple[Item, ...]:
    at = bisect_left(items, offset, key=attrgetter("start"))
    return items[at:] if at < len(items) and items[at].start == offset else ()


def _move(items: Sequence[Item], distance: int) -> None:
    for item in items:
        item.anchor.shift += distance
        if type(item) is Block:
            _move(item.items, distance)
