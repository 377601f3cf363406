"""How the interpreter is set up, in the main process and in each worker."""

import atexit
import gc
import logging
import sys
import traceback
from typing import Any

from tfls import limits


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
    gc.set_threshold(2_000_000, 2, 20)
    # Or else Python would take every module apart before it exits, which adds a quarter to a check.
    atexit.register(gc.freeze)
