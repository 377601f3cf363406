"""`tfls serve`."""

import asyncio
import contextlib

from tfls.server import actions, language_features, lifecycle, transport, type_features
from tfls.server.checks import Checks
from tfls.server.server import Server


def serve() -> int:
    server = Server()
    checks = Checks(server)
    lifecycle.register(server, checks)
    type_features.register(server)
    language_features.register(server)
    actions.register(server, checks)
    with contextlib.suppress(BrokenPipeError):
        asyncio.run(transport.run(server, checks))
    return 0 if server.phase == "shut down" else 1
