"""Where two versions of a text or of a list differ, found by comparing whole slices, which is fast."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

_SLICES = 32


class Difference(NamedTuple):
    """`old[start:old_end]` has become `new[start:new_end]`."""

    start: int
    old_end: int
    new_end: int


def difference(old: Sequence[object], new: Sequence[object]) -> Difference:
    if old is new:
        return Difference(len(old), len(old), len(old))
    shorter, old_end, new_end = min(len(old), len(new)), len(old), len(new)
    start = _length_in_common(shorter, lambda low, high: old[low:high] == new[low:high])
    tail = _length_in_common(
        shorter - start, lambda low, high: old[old_end - high : old_end - low] == new[new_end - high : new_end - low]
    )
    return Difference(start, old_end - tail, new_end - tail)


def _length_in_common(most: int, is_same_between: Callable[[int, int], bool]) -> int:
    """The slices are short enough to stay in the processor's cache."""
    length, step = 0, most // _SLICES + 1
    while step:
        if length + step <= most and is_same_between(length, length + step):
            length += step
        else:
            step //= 2
    return length
