"""Near misses among names that a newer version may add to, where a mere likeness is not enough."""

from collections.abc import Collection

from tfls.language.name_heuristics import adds_a_word
from tfls.language.spelling import closest_name, is_one_slip


def near_miss(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is a slip for. A new name is often an old one with a word or a number added."""
    if slips := [candidate for candidate in known if is_one_slip(name, candidate)]:
        return max(slips, key=lambda candidate: (sorted(candidate) == sorted(name), len(candidate), candidate))
    closest = closest_name(name, known)
    return None if not closest or adds_a_word(name, closest) else closest
