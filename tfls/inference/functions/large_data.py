"""Decoded data with more parts than a value may have. Only its long collections lose detail."""

from tfls import limits
from tfls.values import model as values
from tfls.values.join import bounded, join_all
from tfls.values.model import DYNAMIC, Value

_MOST_TYPES = 16


def fitted(data: Value) -> Value:
    """A collection that is too large keeps the type of its elements, and what stands beside it is kept whole."""
    if data.size <= limits.VALUE_SIZE or data.depth > limits.VALUE_DEPTH or data.length is None:
        return bounded(data)
    return _narrowed(data).past("the size of a value")


def _narrowed(data: Value) -> Value:
    if data.kind == "tuple":
        data = values.tuple_of(map(fitted, data.items))
    else:
        data = values.object_of({name: fitted(part) for name, part in data.attributes.items()})
    if data.size <= limits.VALUE_SIZE:
        return data
    kinds = dict.fromkeys(part.type for part in data.parts)
    element = (join_all(map(values.unknown, kinds)) if len(kinds) <= _MOST_TYPES else None) or DYNAMIC
    return bounded(values.sequence_of(element) if data.kind == "tuple" else values.object_of({}, rest=element))
