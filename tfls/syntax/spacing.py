"""The blank space that `terraform fmt` puts before each token: indentation, gaps and aligned columns.

It follows from the tokens alone, so `in(x)` and `if - 1` come out as oddly as they do there.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tfls.syntax.source import Change
from tfls.syntax.tokens import DEPTH_CHANGES, Token, tokenize

_NO_SPACE_AFTER = frozenset((".", "!", "(", "[", "::", "sequence", "text", "quote", "heredoc"))
_NO_SPACE_BEFORE = frozenset(
    (".", ",", "...", ")", "]", "::", "end-sequence", "sequence", "text", "end-quote", "end-heredoc", "newline")
)
# Pairs that are spaced otherwise than those two sets say.
_PAIRS = {
    **{(left, "["): 0 for left in ("name", "number", ")", "]", "}")},
    ("name", "("): 0,
    ("{", "}"): 0,
    ("sequence", "{"): 1,
    ("}", "end-sequence"): 1,
    (",", ")"): 1,
    (",", "]"): 1,
}
_BEFORE_NEGATION = frozenset(("", *"([{=:,?+-*/%<>!", "==", "!=", "<=", ">=", "&&", "||"))


@dataclass(slots=True)
class _Line:
    """`gaps` has the number of spaces before each token. A heredoc's text lies within one line."""

    tokens: list[Token]
    gaps: list[int]
    equals_at: int | None
    opened: int

    @property
    def comment_at(self) -> int | None:
        """The index of a comment that ends a line of code."""
        last = len(self.tokens) - 1 - (self.tokens[-1].kind == "newline")
        if last < 1 or self.tokens[last].kind != "comment":
            return None
        return None if self.tokens[last].text.startswith("/*") and last < len(self.tokens) - 1 else last

    def width_before(self, index: int) -> int:
        return sum(self.gaps[:index]) + sum([_width(token.text) for token in self.tokens[:index]])


def spacing_changes(text: str) -> Iterator[Change]:
    """In order. Each replaces the blank space before one token."""
    lines = [_line(tokens) for tokens in _split_lines(tokenize(text))]
    _indent(lines)
    _align([(line, line.equals_at) for line in lines])
    _align([(line, line.comment_at) for line in lines])
    position = 0
    for line in lines:
        for token, gap in zip(line.tokens, line.gaps, strict=True):
            if text[position : token.start] != " " * gap:
                yield Change(position, token.start, " " * gap)
            position = token.end
    if "\t" in text[position:]:
        yield Change(position, len(text), " " * (len(text) - position))


def _split_lines(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    line: list[Token] = []
    for token in tokens:
        line.append(token)
        if token.kind == "newline":
            yield line
            line = []
    if line:
        yield line


def _line(tokens: list[Token]) -> _Line:
    """The first `=` is aligned unless brackets open or close after it for other lines."""
    shapes = [text if kind == "symbol" else kind for kind, text, _ in tokens]
    changes = [DEPTH_CHANGES.get(shape, 0) for shape in shapes]
    equals_at = shapes.index("=", 1) if "=" in shapes[1:] else None
    if sum(changes[equals_at:]):
        equals_at = None
    opened = sum(changes[: shapes.index("heredoc")] if "heredoc" in shapes[:equals_at] else changes)
    return _Line(tokens, _gaps(tokens, shapes), equals_at, opened)


def _gaps(tokens: list[Token], shapes: list[str]) -> list[int]:
    gaps = [0]
    for token, earlier, left, right in zip(tokens, ["", *shapes], shapes, shapes[1:], strict=False):
        if left == "-" and earlier in _BEFORE_NEGATION:
            gaps.append(0)
        elif right == "[" and left == "name" and token.text == "in" and earlier == "name":
            gaps.append(1)
        else:
            gaps.append(_PAIRS.get((left, right), left not in _NO_SPACE_AFTER and right not in _NO_SPACE_BEFORE))
    return gaps


def _indent(lines: list[_Line]) -> None:
    """A line that leaves brackets open adds one level, however many they are, until the last of them is closed."""
    depth, levels = 0, list[int]()
    for line in lines:
        while levels and levels[-1] >= depth + line.opened:
            levels.pop()
        if line.tokens[0].kind != "newline":
            line.gaps[0] = 2 * len(levels)
        if line.opened > 0:
            levels.append(depth)
        depth += line.opened


def _align(cells: list[tuple[_Line, int | None]]) -> None:
    """Puts the tokens at these indexes in one column, on each run of lines that all have one."""
    for _, run in itertools.groupby(cells, key=lambda cell: cell[1] is None):
        measured = [(line, index, line.width_before(index)) for line, index in run if index is not None]
        column = max((width for _, _, width in measured), default=0) + 1
        for line, index, width in measured:
            line.gaps[index] = column - width


def _width(text: str) -> int:
    """Terraform counts what a reader takes for one character as one column, however wide it is drawn."""
    if text.isascii():
        return len(text) - text.count("\r\n")
    import regex

    return len(regex.findall(r"\X", text))
