"""Functions on numbers."""

import string

from tfls import limits
from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.arithmetic import carried
from tfls.syntax.numbers import Number, simplified
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.describing import excerpt
from tfls.values.faults import FaultError, refusal
from tfls.values.model import Value
from tfls.values.problems import (
    Empty,
)

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase


def parseint(call: Invocation) -> Value:
    text, base = call.expect(0, "string").string, call.arguments[1].number
    if base is not None and (not isinstance(base, int) or not 2 <= base <= len(_DIGITS)):
        raise refusal("the base must be a whole number from 2 to 62")
    if text is None or base is None or base > 36 or len(text) > 60:
        call.may_fail()
        return values.NUMBER
    digits = text[1:] if text[:1] in "+-" else text
    if not digits or not set(digits.lower()) <= set(_DIGITS[:base]):
        raise refusal(f'"{excerpt(text)}" is not a whole number in base {base}', is_blank=not text)
    return values.number(int(text, base))


def range_(*bounds: Number) -> list[Number] | None:
    start, limit = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else -1 if limit < start else 1
    if start == limit:
        return []
    if step == 0 or (limit - start) * step < 0:
        raise ValueError("the step does not lead from the start to the limit")
    if carried(start, limit, step).number is None:
        return None
    count = -((start - limit) // step)
    if count > limits.KNOWN_ELEMENTS:
        raise ValueError("Terraform allows a range of at most 1024 numbers")
    return [simplified(start + step * position) for position in range(count)]


def signum(amount: Number) -> int:
    if not isinstance(amount, int):
        raise ValueError("it needs a whole number")
    return (amount > 0) - (amount < 0)


def sum_(call: Invocation) -> Value:
    collection = call.expect(0, "list", "set", "tuple")
    call.context.use(collection, "count", call.node, "sum")
    if collection.length == 0:
        raise FaultError(Empty())
    amounts = []
    for part in collection.parts:
        call.require_element(part)
        amounts.append(call.context.convert(part, types.NUMBER).number)
    known = [amount for amount in amounts if amount is not None]
    if len(known) == collection.length:
        return carried(sum(known), *known)
    call.may_fail()
    return values.NUMBER
