"""Puts a provider's answers about an instance back at the source."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.inference.modules.units import Unit
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree
from tfls.validating.asking import Answer
from tfls.validating.writing import Line, Step, known_parts
from tfls.values.constants import as_text
from tfls.values.model import Value

_LONGEST_WORDS = 500
_MOST_ORIGINS = 3
_QUOTED_NAME = re.compile(r'^"[\w.]+": ')
_WORD = re.compile(r"\w+")


class Placed(NamedTuple):
    """`place` is an argument, or the head of a block. `origins` are the literals elsewhere that the answer is about."""

    place: tree.Node
    words: str
    origins: tuple[tree.Node, ...]


class _Complaint(NamedTuple):
    path: tuple[Step, ...]
    summary: str
    detail: str


def placed(unit: Unit, *variants: tuple[Sequence[Line], Sequence[Answer]]) -> Iterator[Placed]:
    """Only what is said of every way to write the instance. Arguments that exclude each other are one fault."""
    first, *others = ([_complaint(lines, answer) for answer in answers] for lines, answers in variants)
    lines, told = variants[0][0], set()
    sure = (one for one in first if all(one in other for other in others))
    for complaint in sorted(sure, key=lambda one: _order(lines, one)):
        if (cause := _cause(lines, complaint)) not in told:
            told.add(cause)
            yield _at_the_source(unit, lines, complaint)


def _complaint(lines: Sequence[Line], answer: Answer) -> _Complaint:
    return _Complaint(() if answer.line is None else lines[answer.line].path, answer.summary, answer.detail)


def _order(lines: Sequence[Line], complaint: _Complaint) -> tuple[int, str]:
    own = (number for number, line in enumerate(lines) if line.value and line.path == complaint.path)
    return next(own, len(lines)), complaint.detail


def _cause(lines: Sequence[Line], complaint: _Complaint) -> object:
    """The same for the answers that each of several arguments gets about the others."""
    words = {*_WORD.findall(complaint.detail), *(step.name for step in complaint.path[-1:])}
    named = frozenset(line.path for line in lines if line.path[-1].name in words)
    detail = _QUOTED_NAME.sub("", complaint.detail)
    if detail == complaint.detail:
        return complaint
    return complaint.summary, named if len(named) > 1 else detail


def _at_the_source(unit: Unit, lines: Sequence[Line], complaint: _Complaint) -> Placed:
    words = ": ".join(filter(None, complaint[1:]))
    line = _line_meant(lines, complaint.path, words)
    quoted = _quoted_parts(line.value, words) if line and line.value else []
    literals = list(dict.fromkeys(part.origin for part in quoted if part.origin))
    place = _written(unit.name_place, unit.items, line.path if line else complaint.path, literals)
    origins = tuple(node for node in literals if not holds(place, node))[:_MOST_ORIGINS]
    half = _LONGEST_WORDS // 2
    return Placed(place, words if len(words) <= _LONGEST_WORDS else f"{words[:half]} … {words[-half:]}", origins)


def _line_meant(lines: Sequence[Line], path: tuple[Step, ...], words: str) -> Line | None:
    """Terraform cannot point into a set of blocks. There it is the argument whose name and value the words have."""
    inside = [line for line in lines if line.value and line.path[: len(path)] == path]
    if own := next((line for line in inside if line.path == path), None):
        return own
    names = set(_WORD.findall(words))
    named = [line for line in inside if line.value and line.path[-1].name in names and _quoted_parts(line.value, words)]
    last = [line for line in named if line.value and _quoted_parts(line.value, words.rpartition(", got")[2])]
    return next(iter(last or named), None)


def _quoted_parts(value: Value, words: str) -> list[Value]:
    texts = ((part, as_text(part)) for part in known_parts(value))
    return [part for part, text in texts if text and re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", words)]


def _written(head: tree.Node, items: Sequence[tree.Item], path: Sequence[Step], literals: list[tree.Node]) -> tree.Node:
    """As far along the path as the source has it."""
    if not path:
        return head
    step, onward = path[0], path[1:]
    if attribute := tree.attribute_named(items, step.name):
        return attribute
    blocks = [item for item in items if isinstance(item, tree.Block) and _head_of(item).name == step.name]
    places = [_written(_head_of(block), _body_of(block), onward, literals) for block in _makers(blocks, step)]
    with_the_value = (place for place in places if any(holds(place, literal) for literal in literals))
    arguments = (place for place in places if isinstance(place, tree.Attribute))
    return next(with_the_value, None) or next(arguments, None) or next(iter(places), head)


def _makers(blocks: list[tree.Block], step: Step) -> list[tree.Block]:
    """Those that may have made the block at a position. A `dynamic` one makes any number."""
    dynamic = [number for number, block in enumerate(blocks) if is_dynamic(block)]
    if not dynamic or step.position < dynamic[0]:
        return blocks[step.position : step.position + 1]
    from_the_end = len(blocks) - step.total + step.position
    return [blocks[from_the_end]] if from_the_end > dynamic[-1] else blocks[dynamic[0] : dynamic[-1] + 1]


def _head_of(block: tree.Block) -> tree.Word:
    return block.labels[0] if is_dynamic(block) else block.keyword


def _body_of(block: tree.Block) -> Sequence[tree.Item]:
    contents = tree.blocks_named(block.items, "content") if is_dynamic(block) else [block]
    return [item for content in contents for item in content.items]


def holds(outer: tree.Node, inner: tree.Node) -> bool:
    return outer.path == inner.path and outer.start <= inner.start and inner.end <= outer.end
