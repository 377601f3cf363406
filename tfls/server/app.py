"""`tfls serve`."""

import asyncio
import contextlib
import gc
import logging

from pygls.exceptions import JsonRpcException

from tfls.server import (
    actions,
    completion,
    formatting,
    language_features,
    lifecycle,
    reading_features,
    scenario_features,
    status,
    transport,
    type_features,
)
from tfls.server.checks import Checks
from tfls.server.server import Server


def serve() -> int:
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    server = Server()
    checks = Checks(server)
    lifecycle.register(server, checks)
    type_features.register(server)
    language_features.register(server)
    completion.register(server)
    reading_features.register(server)
    formatting.register(server)
    scenario_features.register(server)
    status.register(server, checks)
    actions.register(server, checks)
    # What the imports made lives to the end, so no collection during an edit need look at it.
    gc.freeze()
    with contextlib.suppress(BrokenPipeError):
        asyncio.run(transport.run(server, checks))
    return 0 if server.phase == "shut down" else 1


def _is_fault(record: logging.LogRecord) -> bool:
    """Not a request that is refused with a reason, such as an unsafe rename, nor one that is cancelled too late."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return not is_refusal and not str(record.msg).startswith("Cancel notification for unknown")
