"""Answers that are remembered, each with the buffers that it rests on."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar, cast

_Answer = TypeVar("_Answer")
# None stands for every buffer.
_Buffer = Path | None


class Answers:
    """An answer rests on all that is noted while it is worked out, and on all that the answers which it uses do."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        self._known: dict[Hashable, tuple[Any, set[_Buffer]]] = {}
        self._resting_on: dict[_Buffer, set[Hashable]] = {}
        self._buffers: set[_Buffer] = set()

    def note(self, buffer: _Buffer) -> None:
        self._buffers.add(buffer)

    def get(self, question: Hashable, answer: Callable[[], _Answer], *buffers: _Buffer) -> _Answer:
        known = self._known.get(question)
        if known is None:
            outer, self._buffers = self._buffers, set(buffers)
            try:
                known = self._known[question] = answer(), self._buffers
            finally:
                self._buffers = outer
            for buffer in known[1]:
                self._resting_on.setdefault(buffer, set()).add(question)
        self._buffers |= known[1]
        return cast(_Answer, known[0])

    def follow_edit(self, path: Path | None) -> None:
        """Goes on to the next revision, in which at most this buffer has another text."""
        self.revision += 1
        for question in (*self._resting_on.pop(path, ()), *self._resting_on.pop(None, ())):
            _, buffers = self._known.pop(question, (None, ()))
            for buffer in self._resting_on.keys() & buffers:
                self._resting_on[buffer].discard(question)
