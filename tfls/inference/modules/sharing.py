"""What the instances of one module infer once between them."""

from collections.abc import Hashable
from pathlib import Path

from tfls.inference.flow import access
from tfls.inference.modules.module_calls import Result
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import Key
from tfls.inference.reuse import Circumstances
from tfls.values.model import Value, is_same

_MOST_MEMOS = 20_000
_MOST_RESULTS_OF_A_UNIT = 4


class SharedWork:
    """Callers and examples leave most variables at their defaults, so most units get the same operands each time.

    It holds until the module's own text changes.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._memos: dict[Hashable, list[Memo]] = {}
        self._results: dict[Key, list[Result]] = {}
        self._bindings: dict[tuple[Key, Value], Result] = {}

    def memo(self, operands: Hashable, circumstances: Circumstances) -> Memo | None:
        for memo in self._memos.get(operands, ()):
            if memo.asked.items() <= circumstances.items() and memo.sees_the_same():
                return memo
        return None

    def add(self, operands: Hashable, memo: Memo) -> None:
        if len(self._memos) + len(self._bindings) >= _MOST_MEMOS:
            self._memos, self._bindings = {}, {}
        self._memos[operands] = [memo, *self._memos.get(operands, ())[:1]]

    def result(self, key: Key, result: Result) -> Result:
        """An equal one that another instance has, which lets the two share its readers too."""
        recent = self._results.setdefault(key, [])
        for other in recent:
            if is_same(other.value, result.value):
                return other
        recent[:] = [result, *recent[: _MOST_RESULTS_OF_A_UNIT - 1]]
        return result

    def binding(self, key: Key, given: Value) -> Result:
        if (key, given) not in self._bindings:
            self._bindings[key, given] = self.result(key, Result(access.at_address(given, self._folder, key)))
        return self._bindings[key, given]
