"""Numbers that are computed, and rounded as Terraform rounds them."""

import math
from fractions import Fraction

from tfls.syntax.numbers import Number
from tfls.values.precision import PARSED_BITS, bits_of, carried, exactly, rounded, with_bits


def calculated(sign: str, first: Number, second: Number) -> Number | None:
    """None for an infinity or a negative zero, which Python's fractions lack."""
    left, right, bits = exactly(first), exactly(second), max(bits_of(first), bits_of(second))
    if sign in "+-":
        return carried(left + right if sign == "+" else left - right, bits)
    if (sign != "*" and not right) or (sign != "%" and not (left and right) and min(left, right) < 0):
        return None
    if sign == "*":
        product = rounded(left * right, PARSED_BITS)
        return carried(product, max(bits, _bits_needed(product)))
    if sign == "/":
        return carried(Fraction(left) / right, bits)
    own = bits_of(first)
    times = rounded(math.trunc(rounded(Fraction(left) / right, bits)), own)
    return carried(left - rounded(right * times, own), own)


def negated(number: Number) -> Number | None:
    """None for zero, whose negative reads "-0" in a string."""
    return with_bits(-number, bits_of(number)) if number else None


def whole(number: Number, name: str) -> int:
    """Raises `ValueError` for a fraction."""
    if not isinstance(number, int):
        raise ValueError(f"{name} must be a whole number")
    return int(number)


def _bits_needed(binary: Number) -> int:
    return len(f"{abs(binary.numerator):b}".rstrip("0"))
