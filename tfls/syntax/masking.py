"""Text with a mark in place of each secret that is written in it."""

import re
from collections.abc import Iterable

MARK = "(sensitive)"

Range = tuple[int, int]

_PART_OF_A_LINE = re.compile(r"\S[^\r\n]*")


def masked(text: str, secrets: Iterable[Range], start: int = 0, end: int | None = None) -> str:
    """The text from `start` to `end`, with the same lines. `secrets` are in order, and may overlap."""
    pieces, end = list[str](), len(text) if end is None else end
    for low, high in secrets:
        low, high = max(low, start), min(high, end)
        if low < high:
            pieces += text[start:low], _PART_OF_A_LINE.sub(MARK, text[low:high])
            start = high
    return "".join([*pieces, text[start:end]])
