"""Near misses among names that a newer version may add to, where a mere likeness is not enough."""

from collections.abc import Collection
from os.path import commonpath

from tfls.language.spelling import closest_name


def near_miss(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is a slip for. A new name is often an old one with a word or a number added."""
    if slips := [candidate for candidate in known if _is_one_slip(name, candidate)]:
        return max(slips, key=lambda candidate: (sorted(candidate) == sorted(name), len(candidate), candidate))
    closest = closest_name(name, known)
    return None if not closest or _words(closest) < _words(name) else closest


def _words(name: str) -> set[str]:
    return set(name.lower().split("_"))


def _is_one_slip(written: str, meant: str) -> bool:
    """One character added, left out or mistyped, or two neighbours swapped."""
    if abs(len(written) - len(meant)) > 1 or written == meant:
        return False
    start = len(commonpath([written, meant]))
    end = len(commonpath([written[start:][::-1], meant[start:][::-1]]))
    extra, lacking = written[start : len(written) - end], meant[start : len(meant) - end]
    if len(extra) == 2 and extra == lacking[::-1]:
        return True
    is_renumbered = extra.isdigit() and extra != written[start - 1]
    return len(extra) <= 1 and len(lacking) <= 1 and not is_renumbered and len(meant) > 2 + bool(extra and lacking)
