"""Takes out of a template's text the space that `~` strips, and the indentation that `<<-` removes."""

import re
from collections.abc import Sequence
from typing import Literal as OneOf

from tfls.syntax.tree import Literal

# What Go takes for white space. Python adds four control characters.
SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

# A template as it is written, whatever its directives enclose: its texts, and the two ends of each `${…}` or `%{…}`.
Piece = Literal | OneOf["{", "{~", "}", "~}"]


def remove_space(pieces: Sequence[Piece], is_quoted: bool, is_indented: bool) -> None:
    """Outside quotes, Terraform takes each line for a text of its own, and a `~` reaches no further than one."""
    texts = [
        ([str(piece.value)] if is_quoted else _LINE.findall(str(piece.value))) if isinstance(piece, Literal) else []
        for piece in pieces
    ]
    for at, lines in enumerate(texts):
        if lines and at and pieces[at - 1] == "~}":
            lines[0] = lines[0].lstrip(SPACE)
        if lines and at + 1 < len(pieces) and pieces[at + 1] == "{~":
            lines[-1] = lines[-1].rstrip(SPACE)
    if is_indented:
        _remove_indent(texts)
    for piece, lines in zip(pieces, texts, strict=True):
        if isinstance(piece, Literal):
            piece.value = "".join(lines)


def _remove_indent(texts: list[list[str]]) -> None:
    """A line whose break before it was stripped does not count as one, and keeps its indentation."""
    starts, is_at_start = [], True
    for lines in texts:
        if is_at_start and not lines:
            return
        for at, line in enumerate(lines):
            if is_at_start and (line.strip(SPACE) or not line.endswith("\n")):
                starts.append((lines, at))
            is_at_start = line.endswith("\n")
        is_at_start = is_at_start and bool(lines)
    indent = min((len(lines[at]) - len(lines[at].lstrip(SPACE)) for lines, at in starts), default=0)
    for lines, at in starts:
        lines[at] = lines[at][indent:]
