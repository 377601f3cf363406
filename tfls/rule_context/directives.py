"""`tfls: ignore[rule]` comments."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.source import Anchor
from tfls.syntax.tokens import Token, tokenize

DIRECTIVE = re.compile(r"tfls: ?ignore\[([^\]\n]*)\]")
_NAME = re.compile(r"(?P<rule>[^\s,:]+)(?::(?P<only>[^\s,]+))?")


class NamedRule(NamedTuple):
    """One rule's name in a comment. `comment` is None in JSON."""

    rule: str
    node: tree.Node
    comment: tree.Node | None


def rules_named(document: Document) -> Iterator[NamedRule]:
    if not document.mentions_tfls:
        return
    anchor, text = Anchor(document.file), document.text
    if document.file.is_json:
        notes = (node for item in document.items for node in tree.walk(item) if isinstance(node, tree.Attribute))
        spans = [(note.start, note.end) for note in notes if note.name == "//"]
    else:
        spans = [(token.start, token.end) for token in comments_in(text, False)]
    for start, end in spans:
        comment = None if document.file.is_json else tree.Node(anchor, start, start + len(text[start:end].rstrip()))
        yield from (
            NamedRule(name["rule"], tree.Node(anchor, *name.span()), comment) for name in names_in(text, start, end)
        )


@functools.lru_cache(maxsize=16)
def comments_in(text: str, is_template: bool) -> list[Token]:
    return [token for token in tokenize(text, as_template=is_template) if token.kind == "comment"]


def names_in(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for directive in DIRECTIVE.finditer(text, start, end):
        yield from _NAME.finditer(text, *directive.span(1))
