"""Strings that are put together."""

import re
import unicodedata
from collections.abc import Sequence

from tfls import limits
from tfls.syntax.tree import Node
from tfls.values import formulas, terms
from tfls.values import model as values
from tfls.values.conditions import any_of
from tfls.values.constants import normalized
from tfls.values.makings import pieces_of
from tfls.values.model import FilePath, Value

_VIRAMA = 9
STARTS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|\[\s*")')


def characters(text: str) -> Sequence[str] | None:
    """Its grapheme clusters. None where Unicode's versions differ on them, as they do on Indic conjuncts."""
    if text.isascii() and "\r\n" not in text:
        return text
    import regex

    return None if any(unicodedata.combining(letter) == _VIRAMA for letter in text) else regex.findall(r"\X", text)


def concatenated(pieces: Sequence[Value], node: Node | None = None) -> Value:
    """With the `node` that puts them together, the result may remember its pieces."""
    text = _text_of(pieces)
    if text.string is None and any(piece.formula for piece in pieces):
        text = text.worked_out_by(formulas.text_of(pieces))
    return text.made_by(pieces_of(node, pieces)) if node else text


def _text_of(pieces: Sequence[Value]) -> Value:
    pieces = [piece for piece in pieces if piece.string != ""]
    first, *texts = [piece.constant if piece.null == values.NEVER else None for piece in pieces] or [""]
    if not all(isinstance(text, str) for text in texts) or first is None:
        return values.STRING.with_term(terms.filled(any_of(*(terms.is_filled(piece.described) for piece in pieces))))
    if sum(len(str(text)) for text in texts) > limits.CONSTANT_LENGTH:
        return values.STRING.past("the size of a value")
    tail = "".join(map(str, texts))
    if isinstance(first, FilePath):
        return values.string(FilePath(first.text + tail))
    return values.string(normalized(first + tail)) if isinstance(first, str) else values.STRING
