"""The message loop. Messages come first, and other work is done a step at a time while none is waiting."""

import asyncio
import contextlib
import json
import logging
import re
import sys
import threading
from collections import deque
from typing import Any, BinaryIO, Protocol

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter

from tfls.server.server import Server
from tfls.server.workers import Workers

_log = logging.getLogger(__name__)
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
_IDLE_SECONDS = 1.0


class Background(Protocol):
    def seconds_to_wait(self) -> float:
        """How long the next step should be left for messages."""

    def step(self) -> bool:
        """Does a little work, and says whether there was any."""

    def idle(self) -> None:
        """Called now and then while the client is silent."""


class _Writer(StdoutWriter):
    def write(self, data: bytes) -> None:
        """A byte of a file that is not UTF-8 would go out as half a surrogate pair, which some clients refuse."""
        super().write(
            _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data) if rb"\ud" in data else data
        )


class Inbox:
    """Reads on a thread of its own, so that edits which pile up during a check are all applied before the next."""

    def __init__(self) -> None:
        self.messages: deque[dict[str, Any]] = deque()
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
            message = None
        match message:
            case {"method": lsp.CANCEL_REQUEST, "params": {"id": int(number) | str(number)}}:
                self.cancelled.add(number)
            case {"jsonrpc": "2.0"}:
                pass
            case _:
                _log.warning("passed over a message that is not JSON-RPC")
                return
        self.messages.append(message)


async def run(server: Server, background: Background, workers: Workers) -> None:
    """Until the client says `exit` or goes away."""
    inbox = Inbox()
    server.protocol.set_writer(_Writer(sys.stdout.buffer))
    # Python aborts at exit if a thread is still blocked in `sys.stdin` itself.
    stream = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    threading.Thread(target=inbox.read, args=[stream], daemon=True).start()
    while inbox.messages or not inbox.is_closed:
        if inbox.messages:
            message = inbox.messages.popleft()
            if message.get("method") == lsp.EXIT:
                return
            try:
                with workers.paused():
                    _handle(server, message, inbox.cancelled)
            except Exception:
                _log.exception("internal error while handling %s", message.get("method"))
        elif (seconds := background.seconds_to_wait()) > 0:
            await inbox.wait(seconds)
        elif not background.step() and not await inbox.wait(_IDLE_SECONDS):
            background.idle()
        await asyncio.sleep(0)


def _handle(server: Server, message: dict[str, Any], cancelled: set[object]) -> None:
    protocol, method, number = server.protocol, message.get("method"), message.get("id")
    is_request = method is not None and isinstance(number, int | str)

    def refuse(code: int, reason: str) -> None:
        if is_request and number is not None:
            _write({"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": reason}})

    if is_request and number in cancelled:
        return refuse(lsp.LSPErrorCodes.RequestCancelled, "the request was cancelled")
    if method and server.phase == "new" and method != lsp.INITIALIZE:
        return refuse(lsp.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
    if method and server.phase == "shut down":
        return refuse(lsp.ErrorCodes.InvalidRequest, "the server has shut down")
    try:
        structured = protocol.structure_message(message)
    except JsonRpcException:
        return refuse(lsp.ErrorCodes.InvalidParams, f"the parameters of `{method}` are not valid")
    if method == lsp.CANCEL_REQUEST:
        cancelled.discard(structured.params.id)
    protocol.handle_message(structured)
    return None


def _write(message: dict[str, Any]) -> None:
    """pygls has no public way to answer a request that none of its handlers ran for."""
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def _read_body(stream: BinaryIO) -> bytes | None:
    length = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.strip().lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            return stream.read(length)
    return None
