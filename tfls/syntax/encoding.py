"""Bytes that are not UTF-8. The text of a file holds each as a lone surrogate, so that it can be written back."""

import re

from tfls.syntax.tokens import tokenize

_UNDECODED = re.compile("[\udc80-\udcff]")


def is_utf8(text: str) -> bool:
    return text.isascii() or not _UNDECODED.search(text)


def refused_byte(text: str, legacy: bool) -> int | None:
    """The offset of the first that Terraform refuses. From 0.12 on, a comment may hold any."""
    if is_utf8(text):
        return None
    code = [(0, len(text))] if legacy else ((t.start, t.end) for t in tokenize(text) if t.kind != "comment")
    return next((found.start() for span in code if (found := _UNDECODED.search(text, *span))), None)
