"""Users' text stays text in Markdown."""

import re

_CODE = re.compile(r"(`[^`]+`)")
_SPECIAL = re.compile(r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?:(?=[#+=-])|\d+(?=[.)]))")


def code_block(text: str, language: str = "terraform") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def prose(text: str) -> str:
    """One paragraph, in which only a pair of backticks means anything."""
    pieces = _CODE.split(" ".join(text.strip().splitlines()).replace("``", "` `"))
    escaped = (piece if index % 2 else plain(piece) for index, piece in enumerate(pieces))
    return _BLOCK_START.sub(r"\g<0>\\", "".join(escaped))


def code_span(text: str) -> str:
    line = " ".join(text.splitlines())
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall(r"`+", line))])
    return f"{ticks} {line} {ticks}" if len(ticks) > 1 else f"`{line}`"
