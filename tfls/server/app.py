"""`tfls serve`."""

import asyncio
import contextlib
import gc
import logging
import signal
import sys
import threading

from pygls.exceptions import JsonRpcException

from tfls.server import (
    actions,
    completion,
    formatting,
    language_features,
    lifecycle,
    reading_features,
    scenario_features,
    searches,
    status,
    transport,
    type_features,
)
from tfls.server.checks import Checks
from tfls.server.server import Server
from tfls.server.workers import Workers

# Inference nests deeply, and on some systems a thread gets a small stack.
_STACK_BYTES = 16 * 2**20
# How long a thread waits for its turn. A message needs several turns before long work has given way to it.
_TURN_SECONDS = 0.001
# A collection holds up every request. These keep the young ones short, and leave the full ones to `Garbage`.
_GENERATIONS = 30_000, 2, 200


def serve() -> int:
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    server = Server()
    workers = Workers(server)
    checks = Checks(server, workers)
    lifecycle.register(server, checks)
    type_features.register(server)
    language_features.register(server)
    completion.register(server)
    reading_features.register(server)
    formatting.register(server)
    searches.register(server, workers)
    scenario_features.register(server, workers)
    status.register(server, checks, workers)
    actions.register(server, checks, workers)
    # What the imports made lives to the end, so no collection during an edit need look at it.
    gc.freeze()
    gc.set_threshold(*_GENERATIONS)
    threading.stack_size(_STACK_BYTES)
    sys.setswitchinterval(_TURN_SECONDS)
    # An orderly exit also stops a schema command, and removes its scratch folder.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with contextlib.suppress(BrokenPipeError):
            asyncio.run(transport.run(server, checks, workers))
    finally:
        # Or else Python would take every module apart before it exits.
        gc.freeze()
    return 0 if server.phase == "shut down" else 1


def _is_fault(record: logging.LogRecord) -> bool:
    """Not a request that is refused with a reason, such as an unsafe rename, nor one that is cancelled too late."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return not is_refusal and not str(record.msg).startswith("Cancel notification for unknown")
