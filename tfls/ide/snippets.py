"""Blocks to insert, with their required arguments, in the snippet syntax that editors share."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.language.model import BlockKind
from tfls.schemas.model import Schema

_DEEPEST = 4


class Outline(NamedTuple):
    """What a body cannot do without."""

    arguments: Sequence[str] = ()
    blocks: Sequence[tuple[str, "Outline"]] = ()


def required_by_schema(schema: Schema | None, depth: int = _DEEPEST) -> Outline:
    if not schema or not depth:
        return Outline()
    return Outline(
        [name for name, attribute in schema.attributes.items() if attribute.is_required],
        [(name, required_by_schema(block.schema, depth - 1)) for name, block in schema.blocks.items() if block.fewest],
    )


def required_by_language(kind: BlockKind) -> Outline:
    """Of arguments that stand in for each other, the first."""
    required = [name for name, argument in kind.arguments.items() if argument.is_required]
    return Outline(
        [*required, *(group[0] for group in kind.one_of)],
        [(name, required_by_language(inner)) for name, inner in kind.blocks.items() if inner.is_required],
    )


def block_snippet(header: str, body: Outline) -> str:
    """`header` is snippet text already, and may hold the stops from 1 to 9."""
    return "\n".join(_block(header, body, itertools.count(10)))


def body_snippet(body: Outline) -> str:
    return "\n".join(_body(body, itertools.count(1)))


def literal(text: str) -> str:
    return re.sub(r"[$}\\]", r"\\\g<0>", text)


def _block(header: str, body: Outline, stops: Iterator[int]) -> list[str]:
    lines = _body(body, stops) or [f"${next(stops)}"]
    return [f"{header} {{", *(f"  {line}" if line else "" for line in lines), "}"]


def _body(body: Outline, stops: Iterator[int]) -> list[str]:
    column = max(map(len, body.arguments), default=0)
    lines = [f"{literal(name):{column}} = ${next(stops)}" for name in body.arguments]
    for name, inner in body.blocks:
        lines += [""] * bool(lines) + _block(literal(name), inner, stops)
    return lines
