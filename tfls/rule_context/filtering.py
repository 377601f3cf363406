"""Narrows what a rule looks over to the few that may be at fault, judging again only what an edit can reach."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.addresses import referenced
from tfls.rule_context.context import RuleContext
from tfls.rule_context.structure.flaws import Mention
from tfls.syntax import tree
from tfls.syntax.differences import difference

_Candidate = TypeVar("_Candidate", bound=tree.Node | Mention | Unit)


class _Filter(Generic[_Candidate]):
    def __init__(self, module: Module) -> None:
        self.restarts = module.restarts
        self._graph_version = module.graph.version
        self._candidates: Sequence[_Candidate] = []
        self._referring_to: dict[str, set[_Candidate]] = {}
        self._passing: set[_Candidate] = set()

    def update(
        self, context: RuleContext, candidates: Sequence[_Candidate], test: Callable[[RuleContext, _Candidate], object]
    ) -> list[_Candidate]:
        edited, self._graph_version = self._graph_version.changed_since(), context.graph.version
        come = self._replace(candidates) if candidates is not self._candidates else set()
        for candidate in come.union(*(self._referring_to.get(key.address, ()) for key in edited)):
            (self._passing.add if test(context, candidate) else self._passing.discard)(candidate)
        return [*filter(self._passing.__contains__, candidates)] if self._passing else []

    def _replace(self, candidates: Sequence[_Candidate]) -> set[_Candidate]:
        """Gives those that are new."""
        start, old_end, new_end = difference(self._candidates, candidates)
        old, new = set(self._candidates[start:old_end]), set(candidates[start:new_end])
        self._candidates = candidates
        for gone in old - new:
            self._passing.discard(gone)
            for address in _addresses_in(gone):
                self._referring_to[address].remove(gone)
                if not self._referring_to[address]:
                    del self._referring_to[address]
        for come in new - old:
            for address in _addresses_in(come):
                self._referring_to.setdefault(address, set()).add(come)
        return new - old


def filtered(
    context: RuleContext, candidates: Sequence[_Candidate], test: Callable[[RuleContext, _Candidate], object]
) -> list[_Candidate]:
    """`test` must be the same function each time. It may go only by the candidate, by the declarations that a
    node or a mention refers to, and by their schemas.
    """
    filters = (module := context.module).kept(_filters)
    # One that an error interrupts is not put back.
    kept = filters.pop(test, None)
    kept = kept if kept and kept.restarts == module.restarts else _Filter(module)
    found = kept.update(context, candidates, test)
    filters[test] = kept
    return found


def _addresses_in(candidate: tree.Node | Mention | Unit) -> set[str]:
    if isinstance(candidate, tree.Node):
        return {found[0] for found in map(referenced, tree.walk(candidate)) if found}
    return {candidate.name} if isinstance(candidate, Mention) else set()


def _filters(_: Module) -> dict[object, _Filter[Any]]:
    return {}
