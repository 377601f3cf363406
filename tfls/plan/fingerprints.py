"""What two values share if they are the same one, known or not."""

import itertools
from collections.abc import Hashable, Iterator, Mapping
from typing import cast

from tfls.language.instances import Address
from tfls.types import model as types
from tfls.values.formulas import is_open
from tfls.values.model import ALWAYS, Encoded, FilePath, Formula, Value


class Fingerprints:
    """They are numbers, which compare only with those of the same `numbers`. A `moved` instance has its new address."""

    def __init__(self, numbers: dict[Hashable, int], moved: Mapping[Address, Address]) -> None:
        self._numbers = numbers
        self._moved = moved
        self._known: dict[Value | Formula, int] = {}

    def of(self, value: Value) -> int:
        """Its kind counts if it is a number or a bool. A string is what most become whose type is not known."""
        is_typed = value.kind in ("number", "bool") and is_open(value)
        return self._number((value.kind, self._of(value))) if is_typed else self._of(value)

    def _of(self, one: object) -> int:
        if not isinstance(one, Value | Formula):
            return self._number(_constant(one))
        if one not in self._known:
            self._known[one] = self._of_a_value(one) if isinstance(one, Value) else self._of_a_formula(one)
        return self._known[one]

    def _of_a_value(self, value: Value) -> int:
        if value.null is ALWAYS:
            return self._of(None)
        if isinstance(constant := value.constant, Encoded):
            return self._number((constant.language, self.of(constant.source)))
        if is_open(value):
            return self._of(value.formula or (constant.text if isinstance(constant, FilePath) else ...))
        if value.kind in types.KEYED:
            return self._number(frozenset((name, self.of(part)) for name, part in value.attributes.items()))
        if value.kind == "set":
            return self._unordered(value)
        return self._number(("list", *map(self.of, value.items))) if value.depth else self._of(constant)

    def _of_a_formula(self, formula: Formula) -> int:
        match formula.how, formula.operands:
            case "instance", [address]:
                return self._number(("instance", self._moved.get(cast(Address, address), address)))
            case "set", [Value() as source] if source.kind in types.ORDERED and not is_open(source):
                return self._unordered(source)
            case "set" | "value", [source]:
                return self._of(source)
            case "text", _:
                pieces = list(self._stretches(formula))
                return pieces[0] if len(pieces) == 1 else self._number(("text", *pieces))
        return self._number((formula.how, *map(self._of, formula.operands)))

    def _unordered(self, collection: Value) -> int:
        return self._number(("set", frozenset(map(self.of, collection.items))))

    def _stretches(self, text: Formula) -> Iterator[int]:
        pieces = (piece for piece in _flat(text) if piece.string != "")
        for is_constant, run in itertools.groupby(pieces, lambda piece: piece.string is not None):
            stretch = list(run)
            yield from map(self._of, ["".join(piece.string or "" for piece in stretch)] if is_constant else stretch)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))


def _flat(text: Formula) -> Iterator[Value]:
    for piece in cast(tuple[Value, ...], text.operands):
        inner = piece.formula if is_open(piece) else None
        yield from _flat(inner) if inner and inner.how == "text" else [piece]


def _constant(data: object) -> Hashable:
    """For Python, `True` is 1."""
    return "constant", isinstance(data, bool), data
