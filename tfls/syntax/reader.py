"""A position in native syntax, and what has been met on the way, shared by expressions and the templates in them."""

import re
from abc import ABC, abstractmethod
from typing import cast

from tfls import limits
from tfls.syntax.lexicon import INLINE_TRIVIA, LINE_END, LONG_OPERATOR, NAME, NUMBER, TRIVIA
from tfls.syntax.source import Anchor
from tfls.syntax.tree import GetAttr, Node, ParseError, Remark


def _term_pattern(trivia: str) -> re.Pattern[str]:
    """Takes several tokens at once where they make one term, such as `a.b.c` or `[*]`, which is much faster."""
    return re.compile(
        rf"""{trivia}(?:
          (?P<call>(?!(?:if|in)[ \t]*\(){NAME}(?:[ \t]*+::[ \t]*+{NAME})*+)[ \t]*+\(
        | (?P<name>{NAME}(?:\.{NAME})*+)
        | (?P<end>{LINE_END})
        | (?P<quote>")
        | (?P<number>{NUMBER})
        | (?P<splat>\[{TRIVIA}\*{TRIVIA}\]|\.[ \t]*+\*)
        | (?P<heredoc><<)
        | (?P<other>{LONG_OPERATOR}|/\*|(?s:.))
        )""",
        re.VERBOSE,
    )


TERM_ON_LINE = _term_pattern(INLINE_TRIVIA)
TERM = _term_pattern(TRIVIA)
_TRIVIA = re.compile(TRIVIA)
_ADVICE = {
    "'": "strings take double quotes, not single ones",
    "/*": "this comment is never closed",
    "\\": "a backslash has no meaning outside a string",
}


class Reader(ABC):
    def __init__(self, text: str, anchor: Anchor, legacy: bool) -> None:
        self.text = text
        self.anchor = anchor
        self.legacy = legacy
        self.position = 0
        self.depth = 0
        self.interpolations = 0
        self.references: list[GetAttr] = []
        self.functions: list[str] = []
        self.remarks: list[Remark] = []

    @abstractmethod
    def expression(self, multiline: bool) -> Node:
        """Reads up to the first token that cannot belong to the expression, and leaves `position` before it."""

    def skip_trivia(self) -> str:
        """Moves to the next token on any line, and returns its first character."""
        trivia = _TRIVIA.match(self.text, self.position)
        self.position = trivia.end() if trivia else self.position
        return self.text[self.position : self.position + 1]

    def peek(self, multiline: bool) -> re.Match[str]:
        return cast(re.Match[str], (TERM if multiline else TERM_ON_LINE).match(self.text, self.position))

    def unexpected(self, wanted: str, multiline: bool) -> ParseError:
        token = self.peek(multiline)
        kind = cast(str, token.lastgroup)
        if kind == "end":
            return ParseError(f"expected {wanted} before the line ends", max(self.position - 1, 0), self.position)
        return ParseError(_ADVICE.get(token[kind], f"expected {wanted}, not `{token[kind][:40]}`"), *token.span(kind))

    def descend(self, low: int) -> None:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            high = min(low + 1, len(self.text))
            raise ParseError(f"nested more than {limits.NESTING_DEPTH} levels deep", low, high, "limit")
