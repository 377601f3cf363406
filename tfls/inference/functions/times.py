"""Functions on timestamps. Each raises `ValueError` where Terraform fails, and gives None where versions differ."""

import re
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from tfls.syntax.numbers import Number
from tfls.values.describing import excerpt
from tfls.values.precision import counted

_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.(\d{1,9})\d*)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))", re.ASCII
)
_ONCE_ALLOWED = re.compile(r"\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)", re.ASCII)
ANY_TIME = "2030-01-31T12:00:00Z"
_SECOND = 10**9
_UNITS = {"ns": 1, "us": 1000, "\u00b5s": 1000, "\u03bcs": 1000, "ms": 10**6}
_UNITS |= {"s": _SECOND, "m": 60 * _SECOND, "h": 3600 * _SECOND}
_AMOUNT = re.compile(rf"([0-9]{{1,99}}(?:\.[0-9]{{0,99}})?|\.[0-9]{{1,99}})({'|'.join(_UNITS)})")
_FORMAT_PART = re.compile(r"''|'(?:[^']|'')*+'|([a-zA-Z])\1*|.", re.DOTALL)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905


class _Time(NamedTuple):
    """`offset` is in minutes."""

    local: datetime
    nanoseconds: int
    offset: int

    @property
    def instant(self) -> tuple[timedelta, int]:
        return self.local - datetime.min - timedelta(minutes=self.offset), self.nanoseconds

    def zone(self, separator: str = ":") -> str:
        return f"{'-' if self.offset < 0 else '+'}{abs(self.offset) // 60:02}{separator}{abs(self.offset) % 60:02}"


def formatdate(layout: str, timestamp: str) -> str | None:
    if not (time := _time(timestamp)):
        return None
    verbs = _verbs(time)

    def written(part: re.Match[str]) -> str:
        if part[0] == "'":
            raise ValueError("a `'` in the format is never closed")
        if part[1] and part[0] not in verbs:
            raise ValueError(f"`{excerpt(part[0])}` is no part of a date; put plain letters between `'` and `'`")
        is_quoted = part[0].startswith("'")
        return verbs[part[0]] if part[1] else (part[0][1:-1].replace("''", "'") or "'") if is_quoted else part[0]

    # Terraform overlooks an open quote if the format ends in a doubled one.
    return None if layout.count("'") % 2 and layout.endswith("''") else _FORMAT_PART.sub(written, layout)


def timeadd(timestamp: str, duration: str) -> str | None:
    time, added = _time(timestamp), _duration(duration)
    if not time or not 300 < time.local.year < 9700:
        return None
    later = time.local + timedelta(seconds=(time.nanoseconds + added) // _SECOND)
    return later.isoformat() + (time.zone() if time.offset else "Z")


def timecmp(first: str, second: str) -> Number | None:
    one, other = _time(first), _time(second)
    return counted((one.instant > other.instant) - (one.instant < other.instant)) if one and other else None


def _time(text: str) -> _Time | None:
    found = _TIMESTAMP.fullmatch(text)
    if text.startswith("0000-") or (not found and _ONCE_ALLOWED.fullmatch(text)):
        return None
    try:
        local = datetime.fromisoformat(found[1] if found else "")
    except ValueError:
        found = None
    if not found:
        raise ValueError(f'"{excerpt(text)}" is not a timestamp such as "2030-01-31T12:00:00Z"')
    offset = int(found[3] + "1") * (int(found[4]) * 60 + int(found[5])) if found[3] else 0
    return _Time(local, int((found[2] or "").ljust(9, "0")), offset)


def _duration(text: str) -> int:
    """In nanoseconds."""
    amounts = text[1:] if text.startswith(("+", "-")) else text
    if amounts != "0" and (not amounts or _AMOUNT.sub("", amounts)):
        raise ValueError(f'"{excerpt(text)}" is not a duration such as "1h30m", whose largest unit is `h`')
    total = sum(int(Fraction(amount) * _UNITS[unit]) for amount, unit in _AMOUNT.findall(amounts))
    if total >= 2**63 + text.startswith("-"):
        raise ValueError("a duration can be at most 292 years")
    return -total if text.startswith("-") else total


def _verbs(time: _Time) -> dict[str, str]:
    at = time.local
    numbers = {"M": at.month, "D": at.day, "h": at.hour, "H": at.hour % 12 or 12, "m": at.minute, "s": at.second}
    month, day, half = _MONTHS[at.month - 1], _DAYS[at.weekday()], "am" if at.hour < 12 else "pm"
    return {
        **{letter * width: f"{number:0{width}}" for letter, number in numbers.items() for width in (1, 2)},
        "YYYY": f"{at.year:04}",
        "YY": f"{at.year % 100:02}",
        "MMMM": month,
        "MMM": month[:3],
        "EEEE": day,
        "EEE": day[:3],
        "AA": half.upper(),
        "aa": half,
        "ZZZZZ": time.zone(),
        "ZZZZ": time.zone(""),
        "ZZZ": time.zone("") if time.offset else "UTC",
        "Z": time.zone() if time.offset else "Z",
    }
