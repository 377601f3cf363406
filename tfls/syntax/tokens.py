"""Cuts any text into tokens, comments included, for whatever needs more than a tree or cannot wait for one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from tfls import limits
from tfls.syntax import escapes, lexicon

Kind = Literal[
    "name", "number", "symbol", "comment", "newline", "text",
    "quote", "end-quote", "heredoc", "end-heredoc", "sequence", "end-sequence",
]  # fmt: skip

_CODE = re.compile(
    rf"""(?:[ \t\ufeff]++|\r(?!\n))*+(?:
      (?P<name>{lexicon.NAME})
    | (?P<newline>\r?\n)
    | (?P<number>{lexicon.NUMBER})
    | (?P<comment>{lexicon.LINE_COMMENT}|{lexicon.BLOCK_COMMENT}|/\*(?s:.*))
    | (?P<nesting>["{{}}]|~\}}|<<)
    | (?P<symbol>{lexicon.LONG_OPERATOR}|::|.)
    )""",
    re.VERBOSE,
)
DEPTH_CHANGES = {"(": 1, "[": 1, "{": 1, "sequence": 1, ")": -1, "]": -1, "}": -1, "end-sequence": -1}


class Token(NamedTuple):
    """A `sequence` is the `${` or `%{` that opens one, and `text` is what stands between those in a template."""

    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def shape(self) -> str:
        """The kind, or for a symbol its text."""
        return self.text if self.kind == "symbol" else self.kind

    @property
    def depth_change(self) -> int:
        """1 for a bracket or a sequence that opens, and -1 for one that closes."""
        return DEPTH_CHANGES.get(self.shape, 0)


def tokenize(text: str, start: int = 0, *, as_template: bool = False, legacy: bool = False) -> Iterator[Token]:
    """Only blank space lies between the tokens.

    A string that its line leaves open, and a sequence that its heredoc does, get an end token with no text.
    Whatever the end of the text leaves open gets none.
    """
    return _Lexer(text, start, "bare" if as_template else "code", legacy).tokens()


_Mode = Literal["code", "sequence", "quoted", "heredoc", "bare"]


@dataclass(slots=True)
class _Frame:
    """No token in it reaches past `limit`. A heredoc's last line goes on from there to `end`."""

    mode: _Mode
    limit: int
    end: int = 0
    braces: int = 0


class _Lexer:
    def __init__(self, text: str, start: int, mode: _Mode, legacy: bool) -> None:
        self.text = text
        self.position = start
        self.legacy = legacy
        self.frames = [_Frame(mode, len(text))]

    def tokens(self) -> Iterator[Token]:
        while self.position < len(self.text):
            frame = self.frames[-1]
            if self.position >= frame.limit:
                yield self._close_at_limit(frame)
            else:
                yield from self._code(frame) if frame.mode in ("code", "sequence") else self._template(frame)

    def _code(self, frame: _Frame) -> Iterator[Token]:
        while match := _CODE.match(self.text, self.position, frame.limit):
            kind = cast(str, match.lastgroup)
            if kind != "nesting":
                self.position = match.end()
                yield Token(cast(Kind, kind), match[kind], match.start(kind))
                continue
            self.position = match.start(kind)
            yield self._nest(frame, match[kind])
            if self.frames[-1] is not frame:
                return
        self.position = frame.limit

    def _nest(self, frame: _Frame, spelling: str) -> Token:
        end = self.position + len(spelling)
        if spelling == '"':
            self.frames.append(_Frame("quoted", frame.limit))
            return self._take("quote", end)
        if spelling == "<<":
            return self._heredoc(frame) or self._take("symbol", end)
        if spelling != "{" and frame.mode == "sequence" and not frame.braces:
            self.frames.pop()
            return self._take("end-sequence", end)
        frame.braces += (spelling == "{") - (spelling == "}")
        return self._take("symbol", self.position + 1)

    def _heredoc(self, frame: _Frame) -> Token | None:
        opening = lexicon.HEREDOC_START.match(self.text, self.position, frame.limit)
        # Each heredoc searches the rest of the text for its end, so their nesting is bounded.
        if not opening or len(self.frames) > 2 * limits.NESTING_DEPTH:
            return None
        closing = lexicon.heredoc_end(opening)
        if closing and closing.end(1) <= frame.limit:
            self.frames.append(_Frame("heredoc", closing.start(), closing.end(1)))
        else:
            self.frames.append(_Frame("heredoc", frame.limit, frame.limit))
        return self._take("heredoc", opening.end())

    def _template(self, frame: _Frame) -> Iterator[Token]:
        end, mark = self._text_end(frame)
        if end > self.position:
            yield self._take("text", end)
        if mark in ("${", "%{"):
            self.frames.append(_Frame("sequence", frame.limit))
            yield self._take("sequence", end + 2 + self.text.startswith("~", end + 2))
        elif mark:
            self.frames.pop()
            yield self._take("end-quote", end + (mark == '"'))

    def _text_end(self, frame: _Frame) -> tuple[int, str]:
        """Where plain text stops, and the mark that stops it, if any."""
        text, position = self.text, self.position
        marks = lexicon.template_marks(frame.mode == "quoted", self.legacy)
        while mark := marks.search(text, position, frame.limit):
            at = mark.start()
            if mark[0] == "\n":
                return at - (at > self.position and text[at - 1] == "\r"), "\n"
            if mark[0] in ('"', "${", "%{"):
                return at, mark[0]
            position = escapes.decode(text, at, self.legacy)[1] if mark[0] == "\\" else mark.end()
        return frame.limit, ""

    def _close_at_limit(self, frame: _Frame) -> Token:
        self.frames.pop()
        if frame.mode == "heredoc":
            return self._take("end-heredoc", frame.end)
        return self._take("end-quote" if frame.mode == "quoted" else "end-sequence", self.position)

    def _take(self, kind: Kind, end: int) -> Token:
        start, self.position = self.position, end
        return Token(kind, self.text[start:end], start)
