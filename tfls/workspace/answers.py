"""Answers that are remembered, each with the buffers that it rests on."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar, cast

_Answer = TypeVar("_Answer")
# None stands for every buffer.
_Ground = Path | None


class Answers:
    """An answer rests on all that is noted while it is worked out, and on all that the answers which it uses do."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        self._known: dict[Hashable, tuple[Any, set[_Ground]]] = {}
        self._resting_on: dict[_Ground, set[Hashable]] = {}
        self._grounds: set[_Ground] = set()

    def note(self, ground: _Ground) -> None:
        self._grounds.add(ground)

    def get(self, question: Hashable, answer: Callable[[], _Answer], *grounds: _Ground) -> _Answer:
        known = self._known.get(question)
        if known is None:
            outer, self._grounds = self._grounds, set(grounds)
            try:
                known = self._known[question] = answer(), self._grounds
            finally:
                self._grounds = outer
            for ground in known[1]:
                self._resting_on.setdefault(ground, set()).add(question)
        self._grounds |= known[1]
        return cast(_Answer, known[0])

    def follow_edit(self, path: Path) -> None:
        """Goes on to the next revision, in which only this buffer has another text."""
        self.revision += 1
        for question in (*self._resting_on.pop(path, ()), *self._resting_on.pop(None, ())):
            _, grounds = self._known.pop(question, (None, ()))
            for ground in self._resting_on.keys() & grounds:
                self._resting_on[ground].discard(question)
