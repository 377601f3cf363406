"""The runs of lines that an editor can fold, found from the tokens, so that a mistake does not unfold the file."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tfls.syntax.source import Lines
from tfls.syntax.tokens import Token, tokenize

_REGION = re.compile(r"(?:#|//)\s*(end)?region\b")
_OPENERS = {")": "(", "]": "[", "}": "{", "end-heredoc": "heredoc", "endif": "if", "endfor": "for"}


class Fold(NamedTuple):
    """The `first` line stays in view."""

    first: int
    last: int
    kind: Literal["comment", "region"] | None = None


def folds(lines: Lines, is_template: bool) -> list[Fold]:
    """An editor takes one fold for each line, so of those that start together the widest is kept."""
    tokens = list(tokenize(lines.text, as_template=is_template))
    found = [*_brackets(tokens, lines), *_comments([token for token in tokens if token.kind == "comment"], lines)]
    widest = {fold.first: fold for fold in sorted(found, key=lambda fold: fold[:2]) if fold.first < fold.last}
    return list(widest.values())


def _brackets(tokens: Sequence[Token], lines: Lines) -> Iterator[Fold]:
    """The line that closes stays in view too."""
    opened: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for index, token in enumerate(tokens):
        is_directive = token.kind == "name" and index > 0 and tokens[index - 1].text.startswith("%{")
        shape = token.text if is_directive else token.shape
        if shape in opened:
            opened[shape].append(token.start)
        elif shape in _OPENERS and (starts := opened[_OPENERS[shape]]):
            yield Fold(lines.position(starts.pop())[0], lines.position(token.start)[0] - 1)


def _comments(comments: Sequence[Token], lines: Lines) -> Iterator[Fold]:
    regions: list[int] = []
    run = Fold(-2, -2, "comment")
    for comment in comments:
        (first, column), last = lines.position(comment.start), lines.position(comment.end)[0]
        if lines.text[comment.start - column : comment.start].strip():
            continue
        if not (marker := _REGION.match(comment.text)):
            run = run._replace(last=last) if first == run.last + 1 else Fold(first, last, "comment")
            yield run
        elif not marker[1]:
            regions.append(first)
        elif regions:
            yield Fold(regions.pop(), last, "region")
