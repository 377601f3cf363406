"""Between offsets in characters and LSP positions, whose columns count the client's code units."""

from lsprotocol import types as lsp

from tfls.syntax.source import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def offset_of(lines: Lines, position: lsp.Position, encoding: str) -> int:
    """A position past the end of its line, or of the text, is taken for that end."""
    start = lines.start(position.line)
    text = lines.text[start : min(lines.end(position.line), start + position.character)]
    if text.isascii():
        return start + len(text)
    codec, width = _CODECS[encoding]
    cut = position.character * width
    # A lone surrogate cannot be encoded, and its stand-in is as wide in every encoding.
    encoded = text.translate(_SURROGATES).encode(codec)
    return start + len(encoded[:cut].decode(codec, "ignore"))


def position_of(lines: Lines, offset: int, encoding: str) -> lsp.Position:
    offset = min(offset, len(lines.text))
    line, column = lines.position(offset)
    if not lines.text.isascii():
        codec, width = _CODECS[encoding]
        column = len(lines.text[offset - column : offset].encode(codec, "surrogatepass")) // width
    return lsp.Position(line, column)


_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), 0xFFFD)
