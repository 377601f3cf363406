"""Numbers as Terraform reads and writes them."""

import re
from fractions import Fraction

Number = int | Fraction

_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,150}\.?[0-9]{0,150}|\.[0-9]{1,150})(?:[eE][+-]?[0-9]{1,3})?")


def parse_number(text: str) -> Number | None:
    """None for text that is no number, or one too large to be worth carrying."""
    if len(text) < 20 and text.isascii() and text.isdigit():
        return int(text)
    return simplified(Fraction(text)) if _DECIMAL.fullmatch(text) else None


def simplified(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def format_number(number: Number) -> str | None:
    """None for a fraction whose digits depend on Terraform's precision."""
    if isinstance(number, int):
        return str(number)
    places = next((places for places in range(1, 60) if 10**places % number.denominator == 0), None)
    if places is None:
        return None
    digits = str(abs(number.numerator) * 10**places // number.denominator).zfill(places + 1)
    return f"{'-' if number < 0 else ''}{digits[:-places]}.{digits[-places:]}"
