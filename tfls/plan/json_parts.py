"""The JSON that a string holds, with what is not known of it in its places."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, cast

from tfls.values import model as values
from tfls.values.constants import from_python
from tfls.values.formulas import is_open
from tfls.values.model import Encoded, Formula, Value

# A character for private use marks each piece that is not known.
_MARK = "\U0010fffd"
_MARKED = re.compile(rf"{_MARK}(\d+){_MARK}")
_STRING_OR_MARK = re.compile(rf'"(?:[^"\\]|\\.)*+"|({_MARK}\d+{_MARK})')


def parts_of_json(value: Value) -> Value | None:
    """None unless it is an object or an array."""
    if isinstance(value.constant, Encoded) and value.constant.language == "json":
        return value.constant.source
    pieces = list(_pieces(value))
    text = "".join(f"{_MARK}{at}{_MARK}" if one.string is None else one.string for at, one in enumerate(pieces))
    if not text.lstrip().startswith(("{", "[")) or any(_MARK in (piece.string or "") for piece in pieces):
        return None
    text = _STRING_OR_MARK.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    try:
        return _filled(json.loads(text, parse_float=_number, parse_constant=_refuse), pieces)
    except (ValueError, RecursionError):
        return None


def _pieces(value: Value) -> Iterator[Value]:
    formula = value.formula if is_open(value) else None
    if formula and formula.how == "text":
        yield from (inner for piece in formula.operands for inner in _pieces(cast(Value, piece)))
    else:
        yield value


def _filled(data: Any, pieces: list[Value]) -> Value:
    if isinstance(data, dict):
        return values.object_of({_MARKED.sub("…", name): _filled(part, pieces) for name, part in data.items()})
    if isinstance(data, list):
        return values.tuple_of(_filled(part, pieces) for part in data)
    if not isinstance(data, str) or _MARK not in data:
        return from_python(data)
    split = [pieces[int(one)] if at % 2 else values.string(one) for at, one in enumerate(_MARKED.split(data)) if one]
    return split[0] if len(split) == 1 else values.STRING.worked_out_by(Formula("text", tuple(split)))


def _number(text: str) -> Fraction | int:
    if len(text.lower().partition("e")[2]) > 3:
        raise ValueError(text)
    number = Fraction(text)
    return number.numerator if number.denominator == 1 else number


def _refuse(text: str) -> None:
    raise ValueError(text)
