"""Keeps one object for each set of parts, so that equal ones can be compared and hashed by identity."""

import threading
import weakref
from typing import Any, Generic, TypeVar

_Made = TypeVar("_Made")
_LEAST_SWEPT = 20_000


class Interner(Generic[_Made]):
    """It keeps nothing alive but the keys. A `WeakValueDictionary` would run Python code for each one that dies."""

    def __init__(self) -> None:
        self._made: dict[object, weakref.ref[_Made]] = {}
        # The server infers on several threads.
        self._lock = threading.Lock()
        self._sweeps_at = _LEAST_SWEPT
        _all.append(self)

    def find(self, key: object) -> _Made | None:
        found = self._made.get(key)
        return found() if found else None

    def add(self, key: object, made: _Made) -> _Made:
        """Gives the one that another thread has added meanwhile, if there is one."""
        with self._lock:
            if (found := self._made.setdefault(key, new := weakref.ref(made))) is not new:
                if (other := found()) is not None:
                    return other
                self._made[key] = new
        if len(self._made) > self._sweeps_at:
            self.sweep()
        return made

    def sweep(self) -> None:
        """The newest go first, since a key that goes may have been the last to hold older ones."""
        with self._lock:
            keys = list(self._made)
            while keys:
                if self._made[key := keys.pop()]() is None:
                    del self._made[key]
            self._sweeps_at = max(_LEAST_SWEPT, len(self._made) * 3 // 2)


_all: list[Interner[Any]] = []


def sweep_interned() -> None:
    """The keys of dead objects may hold on to trees that are no longer in use."""
    for interner in reversed(_all):
        interner.sweep()
