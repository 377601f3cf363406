"""Functions on numbers."""

import functools
import math
import string
from collections.abc import Callable
from fractions import Fraction

from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.arithmetic import calculated, whole
from tfls.syntax.numbers import Number
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import not_
from tfls.values.describing import excerpt
from tfls.values.faults import FaultError, refusal
from tfls.values.model import Value
from tfls.values.precision import COUNTED_BITS, FLOAT_BITS, bits_of, carried, counted, exactly, with_bits
from tfls.values.problems import Empty

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_LONGEST_INTEGER = 80
# Go takes logarithms by fdlibm's polynomial, whose last bit can differ from that of Python's `math.log`.
_LOG_2 = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_ODD_TERMS = 1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01, 6.666666666666735130e-01
_EVEN_TERMS = 1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01

_LONGEST_RANGE = 1024


def keeping_precision(change: Callable[[Number], Number]) -> Callable[[Number], Number | None]:
    return lambda number: carried(change(exactly(number)), bits_of(number))


def parseint(call: Invocation) -> Value:
    text, base = call.expect(0, "string").string, call.arguments[1].number
    if base is not None and (not isinstance(base, int) or not 2 <= base <= len(_DIGITS)):
        raise refusal("the base must be a whole number from 2 to 62")
    if text is None or base is None or len(text) > _LONGEST_INTEGER:
        call.may_fail()
        return values.NUMBER
    digits = text[1:] if text[:1] in "+-" else text
    places = [_DIGITS.find(digit, 0, base) for digit in (digits.lower() if base <= 36 else digits)]
    if not places or -1 in places or not text.isascii():
        raise refusal(f'"{excerpt(text)}" is not a whole number in base {base}', is_blank=not text)
    amount = functools.reduce(lambda total, place: total * base + place, places)
    return values.number(with_bits(-amount if text[0] == "-" else amount, max(amount.bit_length(), COUNTED_BITS)))


def range_(*bounds: Number) -> list[Number] | None:
    start, limit = (with_bits(0, FLOAT_BITS), bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else counted(-1 if limit < start else 1)
    if start == limit:
        return []
    if step == 0 or (limit - start) * step < 0:
        raise ValueError("the step does not lead from the start to the limit")
    numbers: list[Number] = []
    following: Number | None = start
    while following is not None and (following < limit if step > 0 else following > limit):
        if len(numbers) == _LONGEST_RANGE:
            raise ValueError(f"Terraform allows a range of at most {_LONGEST_RANGE} numbers")
        numbers.append(following)
        following = calculated("+", following, step)
    return None if following is None else numbers


def signum(amount: Number) -> Number:
    if not -(2**63) <= whole(amount, "its argument") < 2**63:
        raise ValueError("its argument must fit in 64 bits")
    return counted((amount > 0) - (amount < 0))


def sum_(call: Invocation) -> Value:
    collection = call.expect(0, "list", "set", "tuple")
    call.context.use(collection, "count", call.node, "sum")
    if collection.length == 0:
        raise FaultError(Empty())
    call.fail_when(not_(terms.is_filled(collection.described)), Empty(), collection)
    call.require_any_element(collection, 0)
    amounts = []
    for part in collection.parts:
        if not collection.rest:
            call.require_element(part)
        amounts.append(call.context.convert(part, types.NUMBER).number)
    if collection.length is None or None in amounts:
        call.may_fail()
        return values.NUMBER
    total, *others = amounts
    for amount in others:
        total = None if total is None or amount is None else calculated("+", total, amount)
    return values.number(total)


def pow_(number: Number, power: Number) -> Number | None:
    """Any power but a whole one or a half is left to the processor, and so may differ between machines."""
    base = _as_float(number)
    if base is None or not -(2**20) < power < 2**20:
        return None
    if power * 2 in (1, -1) and base >= 0:
        result = math.sqrt(base)
    elif isinstance(power, int):
        result = 1.0
        for bit in reversed(f"{abs(power):b}"):
            result, base = result * base if bit == "1" else result, base * base
    else:
        return None
    if not 1e-300 < abs(result) < 1e300:
        return with_bits(0, FLOAT_BITS) if number == 0 < power else None
    return carried(Fraction(1 / result if power < 0 else result), FLOAT_BITS)


def log(number: Number, base: Number) -> Number | None:
    above, below = _as_float(number), _as_float(base)
    if not above or not below or min(above, below) < 0 or below == 1 or (above == 1 and below < 1):
        return None
    return carried(Fraction(_natural_log(above) / _natural_log(below)), FLOAT_BITS)


def _as_float(number: Number) -> float | None:
    return float(number) if not number or 1e-300 < max(number, -number) < 1e300 else None


def _natural_log(number: float) -> float:
    mantissa, exponent = math.frexp(number)
    if mantissa < math.sqrt(0.5):
        mantissa, exponent = mantissa * 2, exponent - 1
    excess = mantissa - 1
    ratio, half_square = excess / (2 + excess), 0.5 * excess * excess
    square = ratio * ratio
    odd, even = (
        functools.reduce(lambda total, term: term + square * square * total, terms)
        for terms in (_ODD_TERMS, _EVEN_TERMS)
    )
    correction = ratio * (half_square + (square * odd + square * square * even)) + exponent * _LOG_2[1]
    return exponent * _LOG_2[0] - (half_square - correction - excess)
