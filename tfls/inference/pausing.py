"""Lets long work be left between two units or files, and be begun again later. Those that are done stay so."""

import itertools
import math
import time
from collections.abc import Callable, Iterator

_LEAST_SECONDS = 0.02
_GROWTH = 1.1


class _Paused(BaseException):
    """Not an `Exception`, which would be taken for a fault in the unit that is being inferred."""


class Pauses:
    """Any thread may say that a pause `is_wanted`. It is taken only inside `with pauses.allowed(…)`, which it ends."""

    def __init__(self) -> None:
        self.is_wanted = False
        self._earliest = math.inf

    def steps_of(self, work: Callable[[], object]) -> Iterator[None]:
        """One step, and another for each pause."""
        for attempt in itertools.count():
            with self.allowed(attempt):
                work()
                break
            yield
        yield

    def allowed(self, attempt: int) -> "Pauses":
        """Each attempt at the same work may go on for longer, so that one of them gets through."""
        self._earliest = time.perf_counter() + _LEAST_SECONDS * _GROWTH**attempt
        return self

    def offer(self) -> None:
        if self.is_wanted and time.perf_counter() > self._earliest:
            raise _Paused

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._earliest = math.inf
        return kind is _Paused
