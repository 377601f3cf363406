"""Numbers that are computed."""

from tfls.syntax.numbers import Number, simplified
from tfls.values import model as values
from tfls.values.model import Value

_LARGEST_CARRIED = 2**256


def carried(result: Number, *inputs: Number) -> Value:
    """A computed number, known only where Terraform's binary floating point gives exactly the same."""
    is_exact = all(amount.denominator.bit_count() == 1 for amount in (result, *inputs))
    is_small = abs(result.numerator) < _LARGEST_CARRIED and result.denominator < _LARGEST_CARRIED
    return values.number(simplified(result) if is_exact and is_small else None)
