"""How the interpreter is set up, in the main process and in each worker."""

import atexit
import gc
import logging
import sys

from tfls import limits


def prepare_interpreter() -> None:
    logging.basicConfig(stream=sys.stderr, level=logging.WARNING, format="tfls: %(message)s")
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    # Trees and values are many, long-lived and free of cycles, so the default collector would scan them in vain.
    gc.set_threshold(2_000_000, 2, 20)
    # Or else Python would take every module apart before it exits, which adds a quarter to a check.
    atexit.register(gc.freeze)
