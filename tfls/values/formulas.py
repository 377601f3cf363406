"""Where a value that is not known comes from, so that two plans can tell whether it is the same one.

A formula is on each open part. What a collection may hold any number of has none, as it stands for several values.
"""

from collections.abc import Callable, Sequence

from tfls.cache import recent
from tfls.values.model import ALWAYS, NEVER, Encoded, FilePath, Formula, Value


def is_open(value: Value) -> bool:
    """Whether the value itself is not known, whatever is known of its parts."""
    if value.null is not NEVER:
        return value.null is not ALWAYS
    return value.length is None and (value.constant is None or isinstance(value.constant, Encoded | FilePath))


def lacks_a_formula(value: Value) -> bool:
    return not value.formula if is_open(value) else bool(value.depth) and _part_lacks_one(value)


def is_wholly_closed(value: Value) -> bool:
    return not is_open(value) and (not value.depth or _has_closed_parts(value))


def labelled(value: Value, formula: Formula) -> Value:
    """The parts that have no formula are named as parts of this one."""
    if not lacks_a_formula(value):
        return value
    if is_open(value):
        return _without_one_for_the_rest(value).worked_out_by(formula)
    return _with_each_part(value, lambda step, part: labelled(part, Formula("part", (formula, step))))


def relabelled(value: Value, formula: Formula) -> Value:
    """For a value that was made from others, and may be a copy of one."""
    return value if is_wholly_closed(value) else labelled(_bare(value), formula)


def inherited(result: Value, source: Value) -> Value:
    """For what a conversion makes of a value, which is still that value."""
    if result is source or is_wholly_closed(result):
        return result
    if is_open(source):
        return relabelled(result, source.formula) if source.formula else result
    if is_open(result) or result.kind == "set" or len(result.items) != len(source.items):
        return labelled(result, Formula("set" if result.kind == "set" else "value", (source,)))

    def inherit(step: str | int, part: Value) -> Value:
        own = source.items[step] if isinstance(step, int) else source.attributes.get(step)
        return inherited(part, own) if own else part

    return _with_each_part(result, inherit)


def text_of(pieces: Sequence[Value]) -> Formula | None:
    return Formula("text", tuple(pieces)) if all(one.string is not None or one.formula for one in pieces) else None


@recent
def _part_lacks_one(value: Value) -> bool:
    return value.null is not ALWAYS and any(map(lacks_a_formula, value.parts))


@recent
def _has_closed_parts(value: Value) -> bool:
    return value.null is ALWAYS or all(map(is_wholly_closed, value.parts))


def _with_each_part(value: Value, change: Callable[[str | int, Value], Value]) -> Value:
    """`with_parts` goes through the attributes first."""
    steps = iter([*value.attributes, *range(len(value.items))])
    return value.with_parts(lambda part: change(next(steps), part))


@recent
def _bare(value: Value) -> Value:
    parts = [_bare(part) for part in value.parts]
    is_kept = all(new is old for new, old in zip(parts, value.parts, strict=True))
    return (value if is_kept else value.with_parts(_bare)).worked_out_by(None)


def _without_one_for_the_rest(value: Value) -> Value:
    rest = value.rest
    if value.kind == "union":
        return value.with_parts(_bare)
    return (
        value.with_parts(lambda part: _bare(part) if part is rest else part)
        if rest and _bare(rest) is not rest
        else value
    )
