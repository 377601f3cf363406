"""Where two versions of a text or of a list differ, found by comparing whole slices, which is fast."""

from collections.abc import Sequence
from typing import NamedTuple


class Difference(NamedTuple):
    """`old[start:old_end]` has become `new[start:new_end]`."""

    start: int
    old_end: int
    new_end: int


def difference(old: Sequence[object], new: Sequence[object]) -> Difference:
    if old is new:
        return Difference(len(old), len(old), len(old))
    start, most = 0, min(len(old), len(new))
    while start < most:
        middle = (start + most + 1) // 2
        start, most = (middle, most) if old[start:middle] == new[start:middle] else (start, middle - 1)
    tail, most = 0, min(len(old), len(new)) - start
    while tail < most:
        middle = (tail + most + 1) // 2
        is_same = old[len(old) - middle : len(old) - tail] == new[len(new) - middle : len(new) - tail]
        tail, most = (middle, most) if is_same else (tail, middle - 1)
    return Difference(start, len(old) - tail, len(new) - tail)
