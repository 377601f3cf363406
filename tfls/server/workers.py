"""Long requests. Each has a thread and a workspace of its own, so its "what if" is never seen by another request."""

import asyncio
import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tfls.server.documents import Documents
from tfls.server.progress import SECONDS_BEFORE_PROGRESS, working
from tfls.server.server import Server
from tfls.syntax.document import Document
from tfls.workspace.settings import Settings
from tfls.workspace.workspace import Workspace

_Answer = TypeVar("_Answer")
_SPARE_SECONDS = 30


class Snapshot(NamedTuple):
    """The files and the settings as they were when the work began."""

    engine: Workspace
    documents: Documents


class _Abandoned(BaseException):
    """Not an `Exception`, which the checker would take for a fault in one rule, and go on."""


class _Engine(Workspace):
    """No long work goes far without asking for one of these three, so that is where it waits or is stopped."""

    def __init__(self, original: Workspace, may_go_on: threading.Event) -> None:
        self.may_go_on = may_go_on
        self.is_abandoned = False
        self.folders_read: set[Path] = set()
        self.callers_revision = -1
        super().__init__(original.roots, original.overrides, original.rule_names)
        self.own_schemas = original.own_schemas

    @property
    def revision(self) -> int:
        self._give_way()
        return self.files.revision

    def document(self, path: Path, dialect: str) -> Document:
        self._give_way()
        return super().document(path, dialect)

    def settings(self, folder: Path) -> Settings:
        self._give_way()
        self.folders_read.add(folder)
        return super().settings(folder)

    def _give_way(self) -> None:
        if not self.may_go_on.is_set():
            self.may_go_on.wait()
        if self.is_abandoned:
            raise _Abandoned


class Workers:
    """The last workspace is kept for a while, since the next request tends to be about the same modules."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._spare: _Engine | None = None
        self._last_used = 0.0
        self._count = 0
        self._may_go_on = threading.Event()
        self._may_go_on.set()
        self._running: dict[asyncio.Future[None], dict[Path, str]] = {}
        server.idle_hooks.append(self._tidy)

    @property
    def are_busy(self) -> bool:
        return self._count > 0

    async def run(self, title: str, work: Callable[[Snapshot], _Answer], outlasts_edits: bool = False) -> _Answer:
        """`work` must touch nothing of the server but its snapshot. An edit meanwhile ends it with an error."""
        server = self._server
        engine, self._spare = self._spare or _Engine(server.engine, self._may_go_on), None
        snapshot = self._snapshot(engine)
        answer = asyncio.wrap_future(_in_thread(lambda: (engine.files.poll(), work(snapshot))[1]))
        overtaken = asyncio.get_running_loop().create_future()
        self._running |= {} if outlasts_edits else {overtaken: dict(engine.files.buffers)}
        self._count += 1
        try:
            with working(server, title, asyncio.current_task()) as report:
                while not (await _first_of(answer, overtaken)):
                    report(f"{len(engine.folders_read)} folders read")
        finally:
            self._running.pop(overtaken, None)
            engine.is_abandoned = answer.cancel()
            self._count -= 1
            if not engine.is_abandoned:
                self._spare = engine
                server.engine.problems |= engine.problems
            self._last_used = time.monotonic()
        if overtaken.done():
            raise content_modified()
        return answer.result()

    def edited(self, path: Path) -> None:
        """To open a file, or to close one that is saved, changes nothing."""
        files = self._server.engine.files
        for overtaken, buffers in self._running.items():
            if not overtaken.done() and files.read(path) != buffers.get(path, files.read_saved(path)):
                overtaken.set_result(None)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Python runs one thread at a time, and each read of the disk would cost the caller its turn."""
        self._may_go_on.clear()
        try:
            yield
        finally:
            self._may_go_on.set()

    def _snapshot(self, engine: _Engine) -> Snapshot:
        server, original = self._server, self._server.engine
        now = original.roots, original.overrides, server.callers_revision
        if (engine.roots, engine.overrides, engine.callers_revision) != now:
            engine.configure(original.roots, original.overrides)
            engine.callers_revision = server.callers_revision
        for path in {*engine.files.buffers, *original.files.buffers}:
            engine.files.set_buffer(path, original.files.buffers.get(path))
        engine.invalidate()
        engine.folders_read = set()
        return Snapshot(engine, server.documents.copy(engine.files))

    def _tidy(self) -> None:
        if self.are_busy:
            return
        if self._last_used and time.monotonic() - self._last_used > _SPARE_SECONDS:
            self._spare, self._last_used = None, 0.0
            self._server.garbage.expect()
        self._server.garbage.collect_if_due()


def content_modified() -> JsonRpcException:
    return JsonRpcException("a file was edited meanwhile; try again", lsp.LSPErrorCodes.ContentModified.value)


async def _first_of(answer: asyncio.Future[_Answer], overtaken: asyncio.Future[None]) -> bool:
    """False if it is time to show progress, and neither is done."""
    await asyncio.wait((answer, overtaken), timeout=SECONDS_BEFORE_PROGRESS, return_when=asyncio.FIRST_COMPLETED)
    return answer.done() or overtaken.done()


def _in_thread(work: Callable[[], _Answer]) -> concurrent.futures.Future[_Answer]:
    """A pool would hold up the server's exit until the work is done."""
    future: concurrent.futures.Future[_Answer] = concurrent.futures.Future()

    def run() -> None:
        try:
            future.set_result(work())
        except _Abandoned:
            pass
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return future
