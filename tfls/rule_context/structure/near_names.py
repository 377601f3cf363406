"""Near misses among names that a newer version may add to, where a mere likeness is not enough."""

import itertools
from collections.abc import Collection

from tfls.language.name_heuristics import adds_a_word
from tfls.language.spelling import closest_name


def near_miss(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is a slip for. A new name is often an old one with a word or a number added."""
    if slips := [candidate for candidate in known if is_one_slip(name, candidate)]:
        return max(slips, key=lambda candidate: (sorted(candidate) == sorted(name), len(candidate), candidate))
    closest = closest_name(name, known)
    return None if not closest or adds_a_word(name, closest) else closest


def is_one_slip(written: str, meant: str) -> bool:
    """One character added, left out or mistyped, or two neighbours swapped."""
    if abs(len(written) - len(meant)) > 1 or written == meant:
        return False
    start = _shared_start(written, meant)
    end = _shared_start(written[start:][::-1], meant[start:][::-1])
    extra, lacking = written[start : len(written) - end], meant[start : len(meant) - end]
    if len(extra) == 2 and extra == lacking[::-1]:
        return True
    is_renumbered = extra.isdigit() and extra != written[start - 1]
    return len(extra) <= 1 and len(lacking) <= 1 and not is_renumbered and len(meant) > 1 + bool(extra and lacking)


def _shared_start(first: str, second: str) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, first, second)))
