"""The names of IAM's actions and condition operators, and which one a wrong name was meant to be."""

import functools
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from tfls.documents.catalogue import actions_of, services
from tfls.documents.flaws import UnknownAction
from tfls.language.spelling import is_one_slip

_ACTION = re.compile(r"([\w*?-]+):([\w*?-]+)", re.ASCII)
_ORDERS = ("Equals", "NotEquals", "LessThan", "LessThanEquals", "GreaterThan", "GreaterThanEquals")
_LIKENESSES = ("Equals", "NotEquals", "Like", "NotLike")
OPERATORS = (
    *(f"String{test}" for test in (*_LIKENESSES, "EqualsIgnoreCase", "NotEqualsIgnoreCase")),
    *(f"Arn{test}" for test in _LIKENESSES),
    *(f"{kind}{test}" for kind in ("Numeric", "Date") for test in _ORDERS),
    *("Bool", "BinaryEquals", "IpAddress", "NotIpAddress", "Null"),
)
ALL_OPERATORS = tuple(
    f"{sets}{operator}{ending}"
    for sets in ("", "ForAnyValue:", "ForAllValues:")
    for ending in ("", "IfExists")
    for operator in OPERATORS
    if (operator, ending) != ("Null", "IfExists")
)
_LOWER_OPERATORS = frozenset(map(str.lower, ALL_OPERATORS))
# Among shorter names, one letter often makes another real name.
_SHORTEST_TO_CORRECT = 5


def is_operator(name: str) -> bool:
    return name.lower() in _LOWER_OPERATORS


@functools.lru_cache(maxsize=4096)
def fault_of_action(action: str) -> UnknownAction | None:
    if action in ("*", ""):
        return None
    if not (found := _ACTION.fullmatch(action)):
        return UnknownAction("form", action, _well_formed(action))
    service, name = found[1].lower(), found[2]
    if "*" in service or "?" in service or _exists(service, name):
        return None
    if service in services():
        meant = _near_action(service, name)
        return UnknownAction("action", action, meant and f"{service}:{meant}")
    is_telling = name.strip("*") or len(service) >= _SHORTEST_TO_CORRECT
    near = (other for other in sorted(services()) if is_telling and _is_near(service, other, name))
    return UnknownAction("service", action, next((f"{other}:{name}" for other in near if _exists(other, name)), None))


def slip_for(written: str, known: Collection[str]) -> str | None:
    """The name that differs only in case or separators, or else by one slip."""
    plain = {_plain(name): name for name in known}
    wanted = _plain(written)
    return plain.get(wanted) or next((name for spelt, name in plain.items() if is_one_slip(wanted, spelt)), None)


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def _is_near(service: str, other: str, name: str) -> bool:
    """With the whole name of an action to go by, one service's name may also be part of the other's."""
    is_part = "*" not in name and min(len(service), len(other)) > 2 and (other in service or service in other)
    return is_part or _plain(service) == _plain(other) or is_one_slip(service, other)


def _exists(service: str, name: str) -> bool:
    known, wanted = actions_of(service), name.lower()
    if "*" not in wanted and "?" not in wanted:
        return wanted in known
    start = re.split(r"[*?]", wanted)[0]
    return any(fnmatchcase(action, wanted) for action in known if action.startswith(start))


def _well_formed(action: str) -> str | None:
    """Without spaces or a second prefix, and with a colon in place of another mark."""
    words = re.findall(r"[\w*?-]+", action, re.ASCII)
    is_one = len(words) == 2 or (len(words) == 3 and words[0] == words[1])
    return f"{words[0]}:{words[-1]}" if is_one and _exists(words[0].lower(), words[-1]) else None


def _near_action(service: str, name: str) -> str | None:
    known = actions_of(service).values()
    start, star, rest = name.partition("*")
    if not star:
        return slip_for(name, known)
    if rest or len(start) < _SHORTEST_TO_CORRECT:
        return None
    # Only whole words are tried, or any start would be one letter away from another.
    starts = {action[: word.end()] for action in known for word in re.finditer(r"[A-Z]+[a-z0-9]*", action)}
    meant = slip_for(start, sorted(starts))
    return meant and f"{meant}*"
