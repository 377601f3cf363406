"""How the interpreter is set up, in the main process and in each worker."""

import atexit
import gc
import logging
import sys
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from tfls import limits

_Answer = TypeVar("_Answer")
_FRAME_SLOTS = 2**17


class _WithoutValues(logging.Formatter):
    """An exception's own message may quote a secret, so only its class and its frames are logged."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + type(ei[1]).__name__


def prepare_interpreter() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithoutValues("tfls: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    # Trees and values are many, long-lived and free of cycles, so the default collector would scan them in vain.
    gc.set_threshold(5_000_000, 2, 20)
    # Or else Python would take every module apart before it exits, which adds a quarter to a check.
    atexit.register(gc.freeze)


def with_room_for_frames(work: Callable[[], _Answer]) -> _Answer:
    """Runs `work` under one huge frame, which has Python reserve as much again for the frames above it.

    Or else it maps and unmaps 16 KB each time that a recursion crosses a boundary, a tenth of the time of a check.
    """

    def run() -> _Answer:
        return work()

    run.__code__ = run.__code__.replace(co_stacksize=_FRAME_SLOTS)
    return run()
