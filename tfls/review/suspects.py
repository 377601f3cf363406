"""Narrows what a rule looks over to the few that may be at fault, judging again only what an edit can reach."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.addresses import referenced
from tfls.review.review import Review
from tfls.review.structure.flaws import Mention
from tfls.syntax import tree
from tfls.syntax.differences import difference

_Candidate = TypeVar("_Candidate", bound=tree.Node | Mention | Unit)


class _Sieve(Generic[_Candidate]):
    def __init__(self, module: Module) -> None:
        self.restarts = module.restarts
        self._moment = module.graph.moment
        self._candidates: Sequence[_Candidate] = []
        self._referring_to: dict[str, set[_Candidate]] = {}
        self._suspects: set[_Candidate] = set()

    def sift(
        self, review: Review, candidates: Sequence[_Candidate], is_suspect: Callable[[Review, _Candidate], object]
    ) -> list[_Candidate]:
        edited, self._moment = self._moment.changed_since(), review.module.graph.moment
        come = self._replace(candidates) if candidates is not self._candidates else set()
        for candidate in come.union(*(self._referring_to.get(key.address, ()) for key in edited)):
            (self._suspects.add if is_suspect(review, candidate) else self._suspects.discard)(candidate)
        return [*filter(self._suspects.__contains__, candidates)] if self._suspects else []

    def _replace(self, candidates: Sequence[_Candidate]) -> set[_Candidate]:
        """Gives those that are new."""
        start, old_end, new_end = difference(self._candidates, candidates)
        old, new = set(self._candidates[start:old_end]), set(candidates[start:new_end])
        self._candidates = candidates
        for gone in old - new:
            self._suspects.discard(gone)
            for address in _addresses_in(gone):
                self._referring_to[address].remove(gone)
                if not self._referring_to[address]:
                    del self._referring_to[address]
        for come in new - old:
            for address in _addresses_in(come):
                self._referring_to.setdefault(address, set()).add(come)
        return new - old


_remembered: WeakKeyDictionary[Module, dict[object, _Sieve[Any]]] = WeakKeyDictionary()


def suspects(
    review: Review, candidates: Sequence[_Candidate], is_suspect: Callable[[Review, _Candidate], object]
) -> list[_Candidate]:
    """`is_suspect` must be the same function each time. It may go only by the candidate, by the declarations that a
    node or a mention refers to, and by their schemas.
    """
    sieves = _remembered.setdefault(module := review.module, {})
    # One that an error interrupts is not put back.
    sieve = sieves.pop(is_suspect, None)
    sieve = sieve if sieve and sieve.restarts == module.restarts else _Sieve(module)
    found = sieve.sift(review, candidates, is_suspect)
    sieves[is_suspect] = sieve
    return found


def _addresses_in(candidate: tree.Node | Mention | Unit) -> set[str]:
    if isinstance(candidate, tree.Node):
        return {found[0] for found in map(referenced, tree.walk(candidate)) if found}
    return {candidate.name} if isinstance(candidate, Mention) else set()
