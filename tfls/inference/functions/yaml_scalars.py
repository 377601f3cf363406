"""The type and value that `yamldecode` gives to a scalar with no quotes and no tag."""

import datetime
import re

from tfls.syntax.numbers import parse_number
from tfls.values import model as values
from tfls.values.faults import refusal
from tfls.values.model import DYNAMIC, Value

_TRUE = {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"}
_FALSE = {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"}
BOOLS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
_NULL = {"", "~", "null", "Null", "NULL"}
_NOT_A_NUMBER = {".nan", ".NaN", ".NAN"}
_INFINITY = re.compile(r"[+-]?\.(?:inf|Inf|INF)")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?(?P<exponent>[0-9]+))?")
_IN_ANOTHER_BASE = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+")
_LOOSE_INTEGER = re.compile(r"[+-]?(?:0x[0-9a-fA-F_]+|0o[0-7_]+|[0-9][0-9_]*)")
_LONGEST_EXPONENT = 8
_DATE = r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})"
_CLOCK = r"([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:[.,][0-9]+)?"
_TIMES = [
    re.compile(rf"{_DATE}(?: +{_CLOCK})?"),
    re.compile(rf"{_DATE}[Tt]{_CLOCK}(?P<zone>Z|[+-](?:[01][0-9]|2[0-4]):[0-5][0-9])"),
]


def plain_scalar(text: str, has_strict_integers: bool) -> Value:
    """Raises `FaultError` for a number that Terraform cannot hold."""
    if text in BOOLS:
        return values.boolean(BOOLS[text])
    if text in _NULL:
        return values.NULL
    if text[0] not in "0123456789+-.":
        return values.string(text)
    if text in _NOT_A_NUMBER:
        raise refusal(f"`{text}` is no number that Terraform has")
    if decimal := _DECIMAL.fullmatch(text):
        return DYNAMIC if len(decimal["exponent"] or "") > _LONGEST_EXPONENT else values.number(parse_number(text))
    if _INFINITY.fullmatch(text):
        return values.NUMBER
    if (_IN_ANOTHER_BASE if has_strict_integers else _LOOSE_INTEGER).fullmatch(text):
        return _integer(text)
    return values.string(time_in(text) or text)


def time_in(text: str) -> str | None:
    """As RFC 3339 has it, to the second."""
    if not (found := _TIMES[0].fullmatch(text) or _TIMES[1].fullmatch(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    try:
        # Python has no year 0, which is a leap year as 400 is.
        moment = datetime.datetime(year or 400, month, day, hour, minute, second)
    except ValueError:
        return None
    zone = found.groupdict().get("zone", "Z")
    return f"{year:04}{moment.isoformat()[4:]}{'Z' if zone.endswith('00:00') else zone}"


def _integer(text: str) -> Value:
    try:
        number = int(text.replace("_", ""), 0)
    except ValueError:
        return DYNAMIC
    if not -(2**63) <= number < 2**64:
        if _IN_ANOTHER_BASE.fullmatch(text):
            raise refusal(f"a word that starts with `{text[:2]}` is read as a number, and this one is too large")
        return DYNAMIC
    return values.number(number)
