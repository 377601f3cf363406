"""Strings that are put together."""

import re
from collections.abc import Sequence

from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import any_of
from tfls.values.constants import normalized
from tfls.values.model import FilePath, Value

STARTS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|\[\s*")')


def concatenated(pieces: Sequence[Value]) -> Value:
    first, *texts = [piece.constant if piece.null == values.NEVER else None for piece in pieces] or [""]
    if not all(isinstance(text, str) for text in texts) or first is None:
        return values.STRING.with_term(terms.filled(any_of(*(terms.is_filled(piece.described) for piece in pieces))))
    tail = "".join(map(str, texts))
    if isinstance(first, FilePath):
        return values.string(FilePath(first.text + tail))
    return values.string(normalized(first + tail)) if isinstance(first, str) else values.STRING
