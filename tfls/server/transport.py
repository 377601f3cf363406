"""The message loop. Messages come first, and other work is done a step at a time while none is waiting."""

import asyncio
import contextlib
import json
import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import BinaryIO

from tfls.server.checks import Checks
from tfls.server.client import Json
from tfls.server.lifecycle import Lifecycle
from tfls.server.session import Session

_log = logging.getLogger(__name__)
_IDLE_SECONDS = 1.0
# How long the first diagnostics may go before the first request, which waits longer for its handlers to load.
_HEAD_START_SECONDS = 1.5
_CANCEL = "$/cancelRequest"
_INVALID_REQUEST, _INVALID_PARAMETERS, _NOT_INITIALIZED, _CANCELLED = -32600, -32602, -32002, -32800
_PARSE_ERROR = -32700
_NOT_JSON = object()

_Handler = Callable[[Json], None]


class Inbox:
    """Reads on a thread of its own, so that edits which pile up during a check are all applied before the next."""

    def __init__(self, on_message: Callable[[], None]) -> None:
        self._on_message = on_message
        self.messages: deque[Json] = deque()
        self.cancelled: set[object] = set()
        self.is_closed = False
        self._loop = asyncio.get_running_loop()
        self._arrival = asyncio.Event()

    def read(self, stream: BinaryIO) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            while (body := _read_body(stream)) is not None:
                self._accept(body)
                self.wake()
        self.is_closed = True
        self.wake()

    def wake(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._arrival.set)

    async def wait(self, seconds: float) -> bool:
        try:
            async with asyncio.timeout(seconds):
                await self._arrival.wait()
        except TimeoutError:
            return False
        self._arrival.clear()
        return True

    def _accept(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            message = _NOT_JSON
        match message:
            case {"method": "$/cancelRequest", "params": {"id": int(number) | str(number)}} if "id" not in message:
                self.cancelled.add(number)
            case {"jsonrpc": "2.0", "method": str()}:
                pass
            case {"result": _} | {"error": _}:
                return
            case _:
                message = _unreadable(message)
        self.messages.append(message)
        self._on_message()


class Loop:
    """`load` gives the handler of requests. It is slow, so it is put off until the first diagnostics are out."""

    def __init__(self, session: Session, checks: Checks, load: Callable[[], _Handler]) -> None:
        self._session, self._checks, self._load = session, checks, load
        self._lifecycle = Lifecycle(session, checks)
        self._route: _Handler | None = None

    async def run(self) -> None:
        """Until the client says `exit` or goes away."""
        inbox, checks = Inbox(self._make_way), self._checks
        # Python aborts at exit if a thread is still blocked in `sys.stdin` itself.
        stream = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
        threading.Thread(target=inbox.read, args=[stream], daemon=True).start()
        while inbox.messages or not inbox.is_closed:
            if inbox.messages:
                if (message := inbox.messages.popleft())["method"] == "exit" and "id" not in message:
                    return
                try:
                    with self._session.turns.taken():
                        self._handle(message, inbox.cancelled)
                except Exception:
                    _log.exception("internal error while handling %s", message["method"])
            elif (seconds := checks.seconds_to_wait()) > 0:
                await inbox.wait(seconds)
            elif not self._route and self._has_published():
                self._route = self._load()
            elif not checks.step() and not await inbox.wait(_IDLE_SECONDS):
                checks.idle()
            await asyncio.sleep(0)

    def _make_way(self) -> None:
        self._checks.hurry()
        self._session.garbage.put_off()

    def _has_published(self) -> bool:
        session = self._session
        return session.phase == "running" and bool(session.documents.opened) and not self._checks.is_urgent()

    def _handle(self, message: Json, cancelled: set[object]) -> None:
        session, method, params = self._session, message["method"], message.get("params")
        number = number if isinstance(number := message.get("id"), int | str) else None
        if method is None:
            session.client.send(id=number, error=message["error"])
        elif number in cancelled:
            session.client.refuse(message, _CANCELLED, "the request was cancelled")
        elif session.phase == "new" and method != "initialize":
            session.client.refuse(message, _NOT_INITIALIZED, "`initialize` must come first")
        elif session.phase == "shut down":
            session.client.refuse(message, _INVALID_REQUEST, "the server has shut down")
        elif number is not None:
            self._answer(message)
        elif method != _CANCEL:
            self._lifecycle.notified(method, params)
        elif isinstance(params, dict):
            cancelled.discard(params.get("id"))
            if self._route:
                self._route(message)

    def _answer(self, request: Json) -> None:
        session = self._session
        match request["method"], request.get("params"):
            case "initialize", _ if session.phase != "new":
                session.client.refuse(request, _INVALID_REQUEST, "`initialize` may come only once")
            case "initialize", dict(params):
                session.client.send(id=request["id"], result=self._lifecycle.initialize(params))
            case "initialize", _:
                session.client.refuse(request, _INVALID_PARAMETERS, "the parameters of `initialize` are not valid")
            case "shutdown", _:
                session.phase = "shut down"
                session.client.send(id=request["id"], result=None)
            case _:
                self._route = self._route or self._load_after_diagnostics()
                self._route(request)

    def _load_after_diagnostics(self) -> _Handler:
        """An editor asks for colours and hints as soon as it has opened a file."""
        end = time.monotonic() + _HEAD_START_SECONDS
        while self._checks.is_urgent() and time.monotonic() < end and self._checks.step():
            pass
        return self._load()


def _unreadable(message: object) -> Json:
    """Stands in the queue for what is no JSON-RPC, with the error to answer it with."""
    code, reason = (_PARSE_ERROR, "is not JSON") if message is _NOT_JSON else (_INVALID_REQUEST, "is not JSON-RPC 2.0")
    number = message.get("id") if isinstance(message, dict) else None
    return {"method": None, "id": number, "error": {"code": code, "message": f"the message {reason}"}}


def _read_body(stream: BinaryIO) -> bytes | None:
    length = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.strip().lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            return stream.read(length)
    return None
