"""Terraform's numbers are binary floating point, each with a precision of its own, which decides how it rounds.

A whole number is carried as it is. Any other is carried as the shortest decimal that stands for it, which is how
Terraform writes and compares it.
"""

import bisect
import functools
import math
from fractions import Fraction

from tfls.syntax.numbers import Number, simplified

PARSED_BITS = 512
COUNTED_BITS = 64
FLOAT_BITS = 53
_LARGEST_BITS = 4000


class _NarrowInteger(int):
    bits: int


class _NarrowFraction(Fraction):
    bits: int

    def __repr__(self) -> str:
        return repr(Fraction(self))


def bits_of(number: Number) -> int:
    return number.bits if isinstance(number, _NarrowInteger | _NarrowFraction) else PARSED_BITS


def with_bits(number: Number, bits: int) -> Number:
    if bits == PARSED_BITS:
        return simplified(number)
    narrow = _NarrowInteger(number.numerator) if number.denominator == 1 else _NarrowFraction(number)
    narrow.bits = bits
    return narrow


@functools.lru_cache(maxsize=2048)
def counted(count: int) -> Number:
    """A length or an index. One divided by another has 19 digits, where `1 / 3` has 154."""
    return with_bits(count, COUNTED_BITS)


def exactly(number: Number) -> Number:
    """The binary number that Terraform holds."""
    return rounded(number, bits_of(number))


def rounded(number: Number, bits: int) -> Number:
    if number.denominator.bit_count() == 1 and number.numerator.bit_length() <= bits:
        return number
    step = _step(number, bits)
    return simplified(round(number / step) * step)


def carried(result: Number, bits: int) -> Number | None:
    """A result as Terraform rounds it, or None if it is too large or too small to be worth carrying."""
    if max(result.numerator.bit_length(), result.denominator.bit_length()) > _LARGEST_BITS:
        return None
    binary = rounded(result, bits)
    if binary.denominator == 1:
        return with_bits(binary, bits)
    decimal = _shortest(binary, bits)
    return with_bits(decimal, bits) if rounded(decimal, bits) == binary else None


def number_text(number: Number) -> str:
    """How a number reads in a string, and in JSON."""
    if number.denominator == 1 and number.numerator.bit_length() <= bits_of(number):
        return str(number.numerator)
    return "-" * (number < 0) + _plain(*digits_of(number))


def general_text(number: Number, count: int | None = None) -> str:
    """As `%g` writes it, without its sign."""
    digits, point = digits_of(number, count)
    return scientific_text(digits, point) if number and not -4 < point <= (count or 6) else _plain(digits, point)


def scientific_text(digits: str, point: int) -> str:
    return f"{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{point - 1:+03}"


def digits_of(number: Number, count: int | None = None) -> tuple[str, int]:
    """Its significant digits, and how many of them stand before the point. By default, as few as stand for it."""
    if not number:
        return "", 0
    binary = abs(Fraction(exactly(number)))
    decimal = _shortest(binary, bits_of(number)) if count is None else round(binary, count - _point(binary))
    point = _point(decimal)
    return str(int(decimal * Fraction(10) ** ((count or PARSED_BITS // 3) - point))).rstrip("0"), point


def _plain(digits: str, point: int) -> str:
    whole, fraction = digits[: max(point, 0)].ljust(point, "0"), "0" * -point + digits[max(point, 0) :]
    return f"{whole or 0}{'.' if fraction else ''}{fraction}"


def _step(number: Number, bits: int) -> Fraction:
    """The distance to the next number of that precision."""
    size = number.numerator.bit_length() - number.denominator.bit_length()
    return Fraction(2) ** (size + (abs(Fraction(number)) >= Fraction(2) ** size) - bits)


def _point(number: Number) -> int:
    near = math.floor(math.log10(abs(number.numerator)) - math.log10(number.denominator))
    return next(point for point in range(near - 1, near + 3) if abs(Fraction(number)) < Fraction(10) ** point)


@functools.lru_cache(maxsize=1024)
def _shortest(binary: Number, bits: int) -> Fraction:
    step, point = _step(binary, bits), _point(binary)
    wins_ties = binary / step % 2 == 0

    def is_enough(count: int) -> bool:
        error = abs(round(Fraction(binary), count - point) - binary) * 2
        return error < step or (error == step and wins_ties)

    return round(Fraction(binary), bisect.bisect_left(range(bits // 3 + 2), True, lo=1, key=is_enough) - point)
