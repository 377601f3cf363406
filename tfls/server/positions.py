"""Between offsets in characters and LSP positions, whose columns count the client's code units."""

from collections.abc import Iterable
from typing import NamedTuple

from tfls.syntax.source import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Position(NamedTuple):
    line: int
    character: int


def chosen_encoding(preferred: Iterable[str]) -> str:
    return next((encoding for encoding in preferred if encoding in _CODECS), "utf-16")


def offset_of(lines: Lines, position: Position, encoding: str) -> int:
    """A position past the end of its line, or of the text, is taken for that end."""
    start = lines.start(position.line)
    text = lines.text[start : min(lines.end(position.line), start + position.character)]
    if text.isascii():
        return start + len(text)
    codec, unit = _CODECS[encoding]
    cut = position.character * unit
    # A lone surrogate cannot be encoded, and its stand-in is as wide in every encoding.
    encoded = text.translate(_SURROGATES).encode(codec)
    return start + len(encoded[:cut].decode(codec, "ignore"))


def position_of(lines: Lines, offset: int, encoding: str) -> Position:
    offset = min(offset, len(lines.text))
    line, column = lines.position(offset)
    return Position(line, column if lines.text.isascii() else width(lines.text[offset - column : offset], encoding))


def width(text: str, encoding: str) -> int:
    codec, unit = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // unit


_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), 0xFFFD)
