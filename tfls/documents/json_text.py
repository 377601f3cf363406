"""Reads JSON text that has gaps. A gap may be a value, part of a string, or any number of members or elements."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import cast

from tfls import limits
from tfls.documents.catalogue import NAME, TEXT
from tfls.documents.flaws import Flaw, NotJson, RepeatedKey, Syntax
from tfls.documents.parts import Member, Part, PartKind, Spot, is_known
from tfls.documents.texts import Piece, Text

_GAP = f"[{TEXT}{NAME}]"
_TOKEN = re.compile(
    rf"""[ \t\r\n]*+(?:
      (?P<string>"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt{TEXT}]|\\u[0-9a-fA-F]{{4}})*+")
    | (?P<gap>[\w.-]*+{_GAP}(?:[\w./-]|{_GAP})*+)
    | (?P<number>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?(?![\w.-]))
    | (?P<bool>(?:true|false)\b)
    | (?P<null>null\b)
    | (?P<other>\w++|(?s:.)|\Z))""",
    re.VERBOSE,
)
_HALF_CHARACTER = re.compile(f"(?!{NAME})[\ud800-\udfff]")
_STRING_START = re.compile(rf'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt{TEXT}]|\\u[0-9a-fA-F]{{4}})*+')


class _Unreadable(Exception):
    def __init__(self, flaw: Flaw | None = None) -> None:
        self.flaw = flaw


def read_text(text: Text, gap: Callable[[Piece], Part]) -> tuple[Part | None, list[Flaw]]:
    """With neither a part nor a flaw, what is not known decides whether it is JSON."""
    reader = _Reader(text, gap)
    try:
        part = reader.value(0)
        if reader.spelling:
            raise reader.fault("end")
    except _Unreadable as error:
        return None, [error.flaw] if error.flaw else []
    return part, reader.flaws


def is_plain_json(text: str) -> bool:
    """A quick way to see that a known text has no fault and repeats no key."""

    def check_keys(pairs: list[tuple[str, object]]) -> None:
        if len(dict(pairs)) < len(pairs):
            raise ValueError

    try:
        # `int` refuses the `NaN` and `Infinity` that only Python takes.
        json.loads(text, parse_constant=int, object_pairs_hook=check_keys)
    except (ValueError, RecursionError):
        return False
    return True


def _unescaped(string: str) -> str:
    try:
        return _HALF_CHARACTER.sub(TEXT, json.loads(string))
    except ValueError:
        # A gap completes one of its escapes.
        return TEXT


class _Reader:
    def __init__(self, text: Text, gap: Callable[[Piece], Part]) -> None:
        self.text, self.gap = text, gap
        self.flaws: list[Flaw] = []
        self.is_sure = True
        self.kind, self.spelling, self.start, self.end = "", "", 0, 0
        self.advance()

    def advance(self) -> None:
        token = cast(re.Match[str], _TOKEN.match(self.text.whole, self.end))
        self.last = self.start, self.end, self.kind
        self.kind = kind = cast(str, token.lastgroup)
        self.spelling, (self.start, self.end) = token[kind], token.span(kind)

    def fault(self, fault: Syntax) -> _Unreadable:
        start, end = self.start, self.end
        if not self.is_sure or "gap" in (self.kind, self.last[2]) or self.text.has_blank_within(self.last[1], start):
            return _Unreadable()
        if self.spelling == '"':
            start = cast(re.Match[str], _STRING_START.match(self.text.whole, start)).end()
            is_escape = self.text.whole.startswith("\\", start)
            fault, start, end = ("escape", start, start + 2) if is_escape else ("string", self.start, start)
        elif self.spelling == "\ufeff":
            fault = "bom"
        elif not self.spelling or fault in ("comma", "last comma"):
            fault = fault if self.spelling else "unclosed"
            start, end = self.last[1] - 1, self.last[1]
        return _Unreadable(Flaw(self.text.spot(start, end), NotJson(fault, tuple(self.text.templates))))

    def value(self, depth: int) -> Part:
        kind, spelling, start, end = self.kind, self.spelling, self.start, self.end
        locate = partial(self.text.spot, start, end)
        if spelling in ("{", "["):
            if depth >= limits.NESTING_DEPTH:
                raise _Unreadable()
            return self._container(Part("object" if spelling == "{" else "array", locate), depth + 1)
        if kind == "other":
            raise self.fault("value")
        self.advance()
        if kind == "gap":
            return self.gap(self.text.piece_at(start)) if spelling == TEXT else Part("unknown", locate)
        return self._string(spelling, start, end) if kind == "string" else Part(cast(PartKind, kind), locate, spelling)

    def _string(self, spelling: str, start: int, end: int) -> Part:
        locate = partial(self.text.spot, start, end)
        content = _unescaped(spelling) if "\\" in spelling else spelling[1:-1]
        if len(self.text.pieces) == 1:
            return Part("string", locate, content)
        piece = self.text.piece_at(start + 1)
        literal = piece.value.origin if piece.is_inserted and piece.text == content != TEXT else None
        content = TEXT if self.text.has_blank_within(start + 1, end - 1) else content
        return Part("string", locate, content, origin=Spot(literal, "literal") if literal else None)

    def _container(self, part: Part, depth: int) -> Part:
        closer, items, members = "}" if part.kind == "object" else "]", list[Part](), list[Member]()
        self.advance()
        is_first, keys = True, dict[str, Part]()
        while self.spelling != closer:
            if not is_first:
                self._separator(closer)
            is_first = False
            if self.spelling == closer:
                break
            if self.kind == "gap" and not self._is_one_value():
                # It may hold commas, and even brackets.
                self.is_sure, part.is_open = False, True
                items.append(Part("unknown", part.locate))
                self.advance()
            elif part.kind == "array":
                items.append(self.value(depth))
            else:
                members.append(self._member(keys, depth))
        self.advance()
        part.is_open |= not all(is_known(member.key) for member in members)
        part.items, part.members = items if part.kind == "array" else (), members
        return part

    def _is_one_value(self) -> bool:
        making = self.text.piece_at(self.start).value.making
        return self.spelling == TEXT and bool(making and making.how == "encoding")

    def _separator(self, closer: str) -> None:
        if self.spelling != ",":
            if "gap" not in (self.kind, self.last[2]):
                starts_another = self.kind != "other" or self.spelling in ("{", "[")
                raise self.fault("comma" if starts_another else "closer")
            return
        follows_gap = self.last[2] == "gap" and not self.is_sure
        self.advance()
        if self.spelling == closer and not follows_gap:
            raise self.fault("last comma")

    def _member(self, earlier: dict[str, Part], depth: int) -> Member:
        if self.kind != "string":
            raise self.fault("key")
        key = self.value(depth)
        if self.spelling != ":":
            raise self.fault("colon")
        self.advance()
        if is_known(key.text) and (first := earlier.setdefault(key.text, key)) is not key:
            self.flaws.append(Flaw(key.locate(), RepeatedKey(key.text), (first.locate().node,)))
        return Member(key.text, key.locate, self.value(depth))
