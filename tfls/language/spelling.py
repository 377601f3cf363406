"""Which known name a wrong one was most likely meant to be."""

import difflib
from collections.abc import Iterable

_MOST_LETTERS_LEFT_OUT = 5


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    return f"; did you mean `{closest}`?" if (closest := closest_name(name, candidates)) else ""


def closest_name(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is a slip for, whatever its case and separators."""
    spellings = {_plain(candidate): candidate for candidate in candidates}
    similar = difflib.get_close_matches(_plain(name), spellings, n=5, cutoff=0.75)
    return next((spellings[spelling] for spelling in similar if _is_slip(_plain(name), spelling)), None)


def _plain(name: str) -> str:
    return name[:100].lower().replace("_", "").replace("-", "")


def _is_slip(written: str, meant: str) -> bool:
    """Letters swapped, one mistyped, or a few left out or added.

    A name that is merely similar often means the opposite: `ingress` and `egress`, `min` and `max`, `ipv4` and `ipv6`.
    """
    if [*filter(str.isdigit, written)] != [*filter(str.isdigit, meant)]:
        return False
    if sorted(written) == sorted(meant):
        return True
    changes = [change for change in difflib.SequenceMatcher(None, written, meant).get_opcodes() if change[0] != "equal"]
    sizes = [max(end - start, other_end - other_start) for _, start, end, other_start, other_end in changes]
    if any(kind == "replace" or start == 0 for kind, start, *_ in changes):
        return sizes == [1]
    return sum(sizes) <= _MOST_LETTERS_LEFT_OUT
