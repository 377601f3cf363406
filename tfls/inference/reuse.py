"""What the arguments and long expressions of a unit gave before, which they give again while they read the same."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from tfls.inference.facts import Fact
from tfls.inference.failures import Risk
from tfls.syntax.tree import Node
from tfls.values.model import Value, is_same

_MOST_VERSIONS = 4

# Whether it is a scenario, and where Terraform runs. Few expressions ask, and the others hold for any answer.
Circumstances = Mapping[str, object]


class Inferred(NamedTuple):
    """`declared` has the module's values that it read, by address, and `bound` those of loops and blocks, by name."""

    premises: Hashable
    value: Value
    fails: bool
    facts: Sequence[Fact]
    risks: Sequence[Risk]
    steps: int
    declared: Mapping[str, Value]
    bound: Mapping[str, Value]
    asked: Circumstances

    def holds_for(self, names: Mapping[str, Value], scope: Mapping[str, Value], circumstances: Circumstances) -> bool:
        return (
            self.declared.items() <= names.items()
            and self.asked.items() <= circumstances.items()
            and (not self.bound or all(map(is_same, self.bound.values(), map(scope.get, self.bound))))
        )


class Reusable:
    """The latest few results for each place in one unit, shared by all instances of its module.

    After an edit of the unit it takes over from the `earlier` one, but only for the places that are still there.
    """

    def __init__(self, earlier: "Reusable | None" = None) -> None:
        self._earlier = earlier._results if earlier else {}
        self._results: dict[Node, list[Inferred]] = {}

    def results_at(self, place: Node) -> Sequence[Inferred]:
        if self._earlier and place in self._earlier:
            self._results[place] = self._earlier.pop(place)
        return self._results.get(place, ())

    def add(self, place: Node, inferred: Inferred) -> None:
        self._results[place] = [inferred, *self.results_at(place)[: _MOST_VERSIONS - 1]]
