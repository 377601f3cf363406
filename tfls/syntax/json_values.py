"""Reads JSON into tuples, objects and literals with exact ranges, which the standard library cannot give."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, cast

from tfls import limits
from tfls.syntax.json_reuse import Earlier, Member, move
from tfls.syntax.numbers import parse_number
from tfls.syntax.source import Anchor, SourceFile
from tfls.syntax.tree import Entry, Invalid, Literal, Node, ObjectOf, ParseError, Remark, TupleOf, Word

_TOKEN = re.compile(
    r"""[ \t\r\n\ufeff]*+(?:
      (?P<plain>"[^"\\\x00-\x1f\ud800-\udfff]*+")
    | (?P<string>"(?:[^"\\\n]++|\\.)*+")
    | (?P<number>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)
    | (?P<word>true|false|null)
    | (?P<other>(?s:.)|\Z))""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_NEXT_MEMBER = re.compile(r'\n([ \t]*+)(?:([}\]])|"(?:[^"\\\n]|\\.)*+"[ \t]*+:)')
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORDS = {"true": True, "false": False, "null": None}


class JsonStringAnchor(Anchor):
    """Places what was read from the decoded text of a JSON string in the file as written."""

    __slots__ = ("_steps", "decoded", "string")

    def __init__(self, string: Literal) -> None:
        super().__init__(string.anchor.file)
        self.string = string
        self.decoded = cast(str, string.value)
        self._steps: tuple[list[int], list[int]] | None = None

    def locate(self, offset: int) -> int:
        if self._steps is None:
            ends, extras = [0], [0]
            for escape in _ESCAPE.finditer(self.string.text[1:-1]):
                extras.append(extras[-1] + len(escape[0]) - 1)
                ends.append(escape.end() - extras[-1])
            self._steps = ends, extras
        ends, extras = self._steps
        return self.string.start + 1 + offset + extras[bisect_right(ends, offset) - 1]

    def excerpt(self, start: int, end: int) -> str:
        return self.decoded[start:end]

    def encode(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1]


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


class _Level(NamedTuple):
    """The entries of an object here are `Member`s. `below` says, by a key, how many more such levels it holds."""

    earlier: Earlier
    below: Callable[[str], int]


def read_json(file: SourceFile, earlier: Earlier, levels_below: Callable[[str], int]) -> tuple[Node, list[Remark]]:
    reader = _Reader(file)
    try:
        root = reader.value(reader.next_token(), 0, _Level(earlier, levels_below))
        if (extra := reader.next_token())["other"] != "":
            reader.remarks.append(_unexpected("the end of the file", extra).remark(reader.anchor))
    except ParseError as error:
        return Invalid(reader.anchor, 0, len(file.text)), [error.remark(reader.anchor)]
    return root, reader.remarks


class _Reader:
    def __init__(self, file: SourceFile) -> None:
        self.text = file.text
        self.anchor = Anchor(file)
        self.position = 0
        self.remarks: list[Remark] = []
        self.abandoned = False

    def next_token(self) -> re.Match[str]:
        token = cast(re.Match[str], _TOKEN.match(self.text, self.position))
        self.position = token.end()
        return token

    def value(self, token: re.Match[str], depth: int, level: _Level | None = None) -> Node:
        kind = cast(str, token.lastgroup)
        spelling, low, high = token[kind], token.start(kind), token.end()
        if kind == "plain":
            return Literal(self.anchor, low, high, spelling[1:-1])
        if kind == "string":
            try:
                return Literal(self.anchor, low, high, _SURROGATE.sub("\ufffd", json.loads(spelling)))
            except json.JSONDecodeError as error:
                message = f"invalid JSON string: {error.msg.removesuffix(' at').lower()}"
                raise ParseError(message, low + error.pos, min(low + error.pos + 2, high)) from None
        if kind == "word":
            return Literal(self.anchor, low, high, _WORDS[spelling])
        if kind == "number":
            number = parse_number(spelling)
            return Invalid(self.anchor, low, high) if number is None else Literal(self.anchor, low, high, number)
        if spelling not in ("{", "["):
            raise _unexpected("a JSON value", token)
        if depth >= limits.NESTING_DEPTH:
            raise ParseError(f"nested more than {limits.NESTING_DEPTH} levels deep", low, high, "limit")
        return (self._object if spelling == "{" else self._array)(low, depth + 1, level)

    def _array(self, low: int, depth: int, level: _Level | None) -> Node:
        items: list[Node] = []
        token = self.next_token()
        while token["other"] != "]" and not self.abandoned:
            if items:
                if token["other"] != ",":
                    raise _unexpected("`,` or `]`", token)
                token = self.next_token()
            items.append(self.value(token, depth, level))
            token = self.next_token()
        return TupleOf(self.anchor, low, self.position, tuple(items))

    def _object(self, low: int, depth: int, level: _Level | None) -> Node:
        entries: list[Entry] = []
        anchor, needs_comma = self.anchor, False
        token = self.next_token()
        while token["other"] != "}" and not self.abandoned:
            key, member = None, token.end()
            try:
                if needs_comma:
                    if token["other"] != ",":
                        member = entries[-1].start if entries else member
                        raise _unexpected("`,` or `}`", token)
                    token = self.next_token()
                member = token.start(cast(str, token.lastgroup))
                if token.lastgroup not in ("plain", "string"):
                    raise _unexpected("a key in double quotes", token)
                self.anchor = Anchor(anchor.file) if level else anchor
                key = cast(Literal, self.value(token, depth))
                entries.append(self._member(key, depth, level) if level else self._entry(key, depth))
                needs_comma = True
            except ParseError as error:
                self.remarks.append(error.remark(anchor))
                self._recover(member)
                if key:
                    value = Invalid(key.anchor, key.high, self.position)
                    entries.append(Entry(key.anchor, key.low, value.high, key, value))
                needs_comma = False
            self.anchor = anchor
            token = self.next_token()
        return ObjectOf(anchor, low, self.position, tuple(entries))

    def _entry(self, key: Literal, depth: int, level: _Level | None = None) -> Entry:
        if (colon := self.next_token())["other"] != ":":
            raise _unexpected("`:`", colon)
        value = self.value(self.next_token(), depth, level)
        return Entry(key.anchor, key.low, value.high, key, value)

    def _member(self, key: Literal, depth: int, level: _Level) -> Member:
        name, earlier = cast(str, key.value), level.earlier
        old = earlier.take(self.text[key.low : key.high])
        if old and old.depth == depth and earlier.stands_at(old, self.text, key.low):
            if distance := key.low - old.start:
                move(old, distance)
            self.position = old.end
            return old
        below, faults, inner = level.below(name), len(self.remarks), None
        word = Word(Anchor(key.anchor.file) if below else key.anchor, key.low + 1, key.high - 1, name)
        if below:
            inner = _Level(Earlier(earlier.text, old.value if old else None), lambda _: below - 1)
        if below and old:
            old.word.anchor.shift += word.start - old.word.start
            word = old.word
        entry = self._entry(key, depth, inner)
        return Member(key.anchor, key.low, entry.high, key, entry.value, word, depth, faults == len(self.remarks))

    def _recover(self, member: int) -> None:
        """Moves to the next line that is indented like a neighbour of `member`, or like its object's end."""
        line = self.text[self.text.rfind("\n", 0, member) + 1 : member + 1]
        indent = len(line) - len(line.lstrip())
        for following in _NEXT_MEMBER.finditer(self.text, member - (line.strip() in ("}", "]")) * (indent + 1)):
            ends_object = following[2] == "}" and (len(following[1]) < indent or following.end() == member + 1)
            if ends_object or (len(following[1]) <= indent and not following[2]):
                self.position = following.start() + 1
                return
        self.position, self.abandoned = len(self.text), True


def _unexpected(wanted: str, token: re.Match[str]) -> ParseError:
    kind = cast(str, token.lastgroup)
    if token[kind] == '"':
        return ParseError("this string is not closed on its line", *token.span(kind))
    found = f"`{token[kind][:40]}`" if token[kind] else "the end of the file"
    return ParseError(f"expected {wanted}, not {found}", *token.span(kind))
