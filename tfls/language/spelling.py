"""Which known name a wrong one was most likely meant to be."""

import difflib
import functools
import itertools
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

_MOST_LETTERS_LEFT_OUT = 5
# Among more names, it is quicker to look each likely slip up.
_MOST_COMPARED = 2000


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    return f"; did you mean `{closest}`?" if (closest := closest_name(name, candidates)) else ""


def closest_name(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is a slip for, whatever its case and separators."""
    written = _plain(name)
    spellings = _by_digits(tuple(candidates)).get(_digits(written), {})
    if len(spellings) > _MOST_COMPARED:
        return next((spellings[spelling] for spelling in _one_slip_from(written) if spelling in spellings), None)
    near = [spelling for spelling in spellings if spelling[:1] == written[:1] or abs(len(spelling) - len(written)) < 2]
    similar = difflib.get_close_matches(written, near, n=5, cutoff=0.75)
    return next((spellings[spelling] for spelling in similar if _is_slip(written, spelling)), None)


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


@functools.lru_cache(maxsize=16)
def _by_digits(candidates: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """A name with other digits is another name, as `ipv4` and `ipv6` are."""
    groups: dict[str, dict[str, str]] = {}
    for candidate in candidates:
        groups.setdefault(_digits(_plain(candidate)), {})[_plain(candidate)] = candidate
    return groups


def _one_slip_from(name: str) -> Iterator[str]:
    yield name
    for head, tail in ((name[:at], name[at:]) for at in range(len(name) + 1)):
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))


def _plain(name: str) -> str:
    return name[:100].lower().replace("_", "").replace("-", "")


def _is_slip(written: str, meant: str) -> bool:
    """Letters swapped, one mistyped, or a few left out or added.

    A name that is merely similar often means the opposite: `ingress` and `egress`, or `min` and `max`.
    """
    if sorted(written) == sorted(meant):
        return True
    changes = [change for change in difflib.SequenceMatcher(None, written, meant).get_opcodes() if change[0] != "equal"]
    sizes = [max(end - start, other_end - other_start) for _, start, end, other_start, other_end in changes]
    if any(kind == "replace" or start == 0 for kind, start, *_ in changes):
        return sizes == [1]
    return sum(sizes) <= _MOST_LETTERS_LEFT_OUT


def is_valid_name(name: str) -> bool:
    return name.replace("-", "_").isidentifier() and not name.startswith("-")
