"""Formats a file as `terraform fmt` does: it respells a few old forms, and then sets all blank space."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.syntax import escapes, tree
from tfls.syntax.document import parse
from tfls.syntax.source import Change, Lines, changed
from tfls.syntax.spacing import spacing_changes
from tfls.syntax.tokens import Token, tokenize

SUFFIXES = (".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl", ".tfquery.hcl")

_TYPES = {
    **{kind: f"{kind}(any)" for kind in ("list", "map", "set")},
    '"string"': "string",
    '"list"': "list(string)",
    '"map"': "map(string)",
}
_FAULTS = {
    "escaped-quote": "quotes inside `${…}` must not be escaped",
    "placeholder": "this placeholder is not an expression",
    "invalid-escape": "this backslash starts no valid escape",
}


class NotFormattedError(Exception):
    pass


def formatted(text: str, start: int = 0, end: int | None = None, *, legacy: bool = False) -> str:
    """Changes only the lines from `start` to `end`. Raises `NotFormattedError`, whose message names the cause.

    In `legacy` text only blank space changes, since 0.11 knows none of the newer spellings.
    """
    lines = Lines(text)
    start = lines.start(lines.position(start)[0])
    end = len(text) if end is None else lines.end(lines.position(end)[0])
    result, items = text, _items(text, "")
    while not legacy and (respellings := _within(_respellings(items, ()), start, end)):
        before, result = result, changed(result, respellings)
        end += len(result) - len(before)
        items = _items(result, "formatting would break it: ")
    if spaces := _within(([change] for change in spacing_changes(result)), start, end):
        before, result = result, changed(result, spaces)
        # Without their spaces, `1 . 5` and `a . 0 . 1` would hold other numbers.
        for old, new in zip(tokenize(before), tokenize(result), strict=False):
            if old.text != new.text:
                raise NotFormattedError(f"formatting would break it: line {Lines(before).position(old.start)[0] + 1}")
    return result


def _items(text: str, prefix: str) -> Sequence[tree.Item]:
    document = parse(Path("main.tf"), text)
    if fault := document.first_fault:
        line = document.file.lines.position(fault.place.start)[0] + 1
        raise NotFormattedError(f"{prefix}line {line}: {fault.unquoting_message or _FAULTS[fault.kind]}")
    return document.items


def _within(groups: Iterator[list[Change]], start: int, end: int) -> list[Change]:
    """The changes of one group are made together or not at all."""
    return [change for group in groups if start <= group[0].start and group[-1].end <= end for change in group]


def _respellings(items: Sequence[tree.Item], parents: tuple[str, ...]) -> Iterator[list[Change]]:
    for item in items:
        if isinstance(item, tree.Block):
            yield from _quoted_labels(item)
            yield from _respellings(item.items, (*parents, item.name))
        elif parents != ("variable",) or item.name != "type":
            yield from _unwrapped(item.value)
        elif spelling := _TYPES.get(item.value.text):
            yield [Change(item.value.start, item.value.end, spelling)]


def _quoted_labels(block: tree.Block) -> Iterator[list[Change]]:
    """A comment before a label goes, as it does in Terraform."""
    if not block.labels:
        return
    text, last = block.anchor.file.text, block.labels[-1]
    start, end = block.keyword.end, last.end + (text[last.end] == '"')
    spelling = "".join(f' "{escapes.respelt(label.name)}"' for label in block.labels)
    if text[start:end] != spelling:
        yield [Change(start, end, spelling)]


def _unwrapped(value: tree.Node) -> Iterator[list[Change]]:
    """`"${a}"` as a whole value becomes `a`, in parentheses if it spans lines."""
    if not isinstance(value, tree.Template) or value.form != "quoted" or len(value.parts) != 1:
        return
    if not isinstance(value.parts[0], tree.Interpolation):
        return
    inner = _without_blank_ends(list(tokenize(value.text))[2:-2])
    code = value.text[inner[0].start : inner[-1].end]
    breaks = (right.kind == "newline" and not _is_line_comment(left) for left, right in itertools.pairwise(inner))
    if any(breaks) and (inner[0].shape, inner[-1].shape) != ("(", ")"):
        code = f"({code})"
    # Where Terraform would write something that no longer parses, the quotes stay.
    if not _has_sequence_outside_quotes(inner) and ("\n" not in code or _reads_back(value, code)):
        yield [Change(value.start, value.end, code)]


def _without_blank_ends(tokens: list[Token]) -> list[Token]:
    """The line break that ends a comment stays with it."""
    kept = [index for index, token in enumerate(tokens) if token.kind != "newline"]
    return tokens[kept[0] : kept[-1] + 1 + _is_line_comment(tokens[kept[-1]])]


def _is_line_comment(token: Token) -> bool:
    return token.kind == "comment" and not token.text.startswith("/*")


def _has_sequence_outside_quotes(tokens: list[Token]) -> bool:
    quotes = 0
    for token in tokens:
        quotes += (token.kind == "quote") - (token.kind == "end-quote")
        if token.kind == "sequence" and not quotes:
            return True
    return False


def _reads_back(value: tree.Node, code: str) -> bool:
    lines = value.anchor.file.lines
    rest = lines.text[value.end : lines.end(lines.position(value.end)[0])]
    return not parse(Path("main.tf"), f"a = {code}{rest}\n").is_damaged
