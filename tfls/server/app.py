"""`tfls serve`."""

import asyncio
import contextlib
import gc
import linecache
import signal
import sys
import threading
from collections.abc import Callable

from tfls.server.checks import Checks
from tfls.server.client import Client, Json
from tfls.server.session import Session
from tfls.server.transport import Loop
from tfls.syntax.grammar import load_grammar

# Inference nests deeply, and on some systems a thread gets a small stack.
_STACK_BYTES = 16 * 2**20
# How long a thread waits for its turn. A message needs several turns before long work has given way to it.
_TURN_SECONDS = 0.001


def serve() -> int:
    session = Session(Client(sys.stdout.buffer))
    checks = Checks(session)
    # What the imports made lives to the end, so no collection need look at it.
    gc.freeze()
    threading.stack_size(_STACK_BYTES)
    sys.setswitchinterval(_TURN_SECONDS)
    # An orderly exit also stops a program that fetches.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with contextlib.suppress(BrokenPipeError):
        asyncio.run(Loop(session, checks, lambda: _load_requests(session, checks)).run())
    return 0 if session.phase == "shut down" else 1


def _load_requests(session: Session, checks: Checks) -> Callable[[Json], None]:
    from tfls.server.requests.routing import Router

    router = Router(session, checks)
    # pygls's types leave the source of their generated methods there.
    linecache.clearcache()
    # Or else the first half-typed expression would wait for it.
    session.idle_hooks.append(load_grammar)
    return router.handle
