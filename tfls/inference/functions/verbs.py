"""How one verb of `format` writes a known value."""

import re
from fractions import Fraction

from tfls import limits
from tfls.inference.operations.strings import characters
from tfls.syntax.numbers import Number
from tfls.values.constants import NotConstantError, as_text, to_json, to_python
from tfls.values.model import Value
from tfls.values.precision import digits_of, exactly, general_text, scientific_text

VERB = re.compile(
    r"%%|%(?P<flags>[0#+ -]*+)(?P<width>[0-9]*)(?:\.(?P<precision>[0-9]*))?"
    r"(?:\[(?P<index>[1-9][0-9]{0,17})\])?(?P<letter>[a-zA-Z])"
)
_MOST_DIGITS = 1000


def written(verb: re.Match[str], value: Value) -> str | None:
    """`value` has the type that the verb takes."""
    letter, flags, digits = verb["letter"], verb["flags"], verb["precision"]
    if len(verb["width"]) >= len(str(limits.CONSTANT_LENGTH)) or len(digits or "") >= len(str(_MOST_DIGITS)):
        raise limits.LimitError("the size of a value")
    width, precision = int(verb["width"] or 0), None if digits is None else int(digits or 0)
    if letter == "t":
        return as_text(value)
    if letter in "sqv":
        text = _as_it_is(value, flags) if letter == "v" else _cut(value.string, precision)
        return _padded(to_json(text) if letter == "q" and text is not None else text, flags, width)
    if value.number is None:
        return None
    sign = "-" if value.number < 0 else "+" if "+" in flags else " " if " " in flags else ""
    if letter in "bdoxX":
        return _integer(letter, flags, width, precision, sign, abs(int(exactly(value.number))))
    text = _real(letter, value.number, precision)
    return _aligned(sign + (text.zfill(width - len(sign)) if "0" in flags else text), flags, width)


def _as_it_is(value: Value, flags: str) -> str | None:
    if "#" not in flags and value.string is not None:
        return value.string
    if "#" not in flags and value.number is not None:
        return "-" * (value.number < 0) + general_text(value.number)
    try:
        return to_json(to_python(value))
    except NotConstantError:
        return None


def _cut(text: str | None, precision: int | None) -> str | None:
    if not text or not precision:
        return text
    return "".join(found[:precision]) if (found := characters(text)) else None


def _padded(text: str | None, flags: str, width: int) -> str | None:
    if text is None or not width:
        return text
    if (found := characters(text)) is None:
        return None
    padding = ("0" if "0" in flags else " ") * (width - len(found))
    return text + padding if "-" in flags else padding + text


def _aligned(text: str, flags: str, width: int) -> str:
    return text.ljust(width) if "-" in flags else text.rjust(width)


def _integer(letter: str, flags: str, width: int, precision: int | None, sign: str, amount: int) -> str:
    if precision == amount == 0:
        return ""
    lead = sign + ({"d": "", "o": "0"}.get(letter, f"0{letter}") if "#" in flags else "")
    if precision is None and "0" in flags and "-" not in flags:
        precision = width - len(lead)
    return _aligned(lead + format(amount, letter).zfill(precision or 0), flags, width)


def _real(letter: str, number: Number, precision: int | None) -> str:
    """Without its sign."""
    places = 6 if precision is None else precision
    if letter == "f":
        digits = str(round(abs(Fraction(exactly(number))) * 10**places)).zfill(places + 1)
        return f"{digits[:-places]}.{digits[-places:]}" if places else digits
    if letter in "eE":
        digits, point = digits_of(number, places + 1)
        text = scientific_text(digits.ljust(places + 1, "0"), point if number else 1)
    else:
        text = general_text(number, None if precision is None else precision or 1)
    return text.upper() if letter.isupper() else text
