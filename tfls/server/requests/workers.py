"""Long requests. Each has a thread and a workspace of its own, so its "what if" is never seen by another request."""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tfls.programs.revisions import Revision
from tfls.runtime import with_room_for_frames
from tfls.server.progress import SECONDS_BEFORE_PROGRESS, working
from tfls.server.requests.places import Places
from tfls.server.session import Session
from tfls.server.turns import Turns
from tfls.syntax.document import Document
from tfls.workspace.files import Files
from tfls.workspace.revision_files import RevisionFiles
from tfls.workspace.settings import Settings
from tfls.workspace.workspace import Workspace

_Answer = TypeVar("_Answer")
_SPARE_SECONDS = 30


class Snapshot(NamedTuple):
    """The files and the settings as they were when the work began."""

    engine: Workspace
    places: Places
    at: Callable[[Revision], Workspace]


class _Abandoned(BaseException):
    """Not an `Exception`, which the checker would take for a fault in one rule, and go on."""


class _Engine(Workspace):
    """No long work goes far without asking for one of these three, so that is where it waits or is stopped."""

    def __init__(self, original: Workspace, turns: Turns, files: Files | None = None) -> None:
        self._turns = turns
        self._owner = original if isinstance(original, _Engine) else None
        self._earlier: tuple[object, Workspace] | None = None
        self.is_abandoned = False
        self.folders_read: set[Path] = set()
        self.callers_revision = -1
        super().__init__(original.roots, original.overrides, original.rule_names, files=files)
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

    def at(self, revision: Revision) -> Workspace:
        """The workspace as a git revision has it, which waits and is stopped with this one."""
        premises = revision, self.roots, self.overrides, self.files.changes, self.callers_revision
        if not self._earlier or self._earlier[0] != premises:
            self._earlier = premises, _Engine(self, self._turns, RevisionFiles(revision.top, revision.earlier))
        return self._earlier[1]

    def _give_way(self) -> None:
        self._turns.give_way()
        if (self._owner or self).is_abandoned:
            raise _Abandoned


class Workers:
    """The last workspace is kept for a while, since the next request tends to be about the same modules."""

    def __init__(self, session: Session, keeps_formulas: bool = False) -> None:
        self._session = session
        self._keeps_formulas = keeps_formulas
        self._spare: _Engine | None = None
        self._last_used = 0.0
        self._running: dict[asyncio.Future[None], dict[Path, str]] = {}
        session.idle_hooks.append(self._tidy)
        session.edit_hooks.append(self._edited)

    async def run(self, title: str, work: Callable[[Snapshot], _Answer], outlasts_edits: bool = False) -> _Answer:
        """`work` must touch nothing of the session but its snapshot. An edit meanwhile ends it with an error.

        Work with an empty `title` shows no progress.
        """
        session = self._session
        engine, self._spare = self._spare or _Engine(session.engine, session.turns), None
        snapshot = self._snapshot(engine)
        answer = asyncio.wrap_future(_in_thread(lambda: (engine.files.poll(), work(snapshot))[1]))
        overtaken = asyncio.get_running_loop().create_future()
        self._running |= {} if outlasts_edits else {overtaken: dict(engine.files.buffers)}
        session.turns.long_requests += 1
        try:
            with working(session.client, title, asyncio.current_task()) as report:
                while not (await _first_of(answer, overtaken)):
                    if title:
                        report(f"{len(engine.folders_read)} folders read")
        finally:
            self._running.pop(overtaken, None)
            engine.is_abandoned = answer.cancel()
            session.turns.long_requests -= 1
            if not engine.is_abandoned:
                self._spare = engine
                session.engine.problems |= engine.problems
            self._last_used = time.monotonic()
        if overtaken.done():
            raise content_modified()
        return answer.result()

    def _edited(self, path: Path) -> None:
        """To open a file, or to close one that is saved, changes nothing."""
        files = self._session.engine.files
        for overtaken, buffers in self._running.items():
            if not overtaken.done() and files.read(path) != buffers.get(path, files.read_saved(path)):
                overtaken.set_result(None)

    def _snapshot(self, engine: _Engine) -> Snapshot:
        session, original = self._session, self._session.engine
        overrides = replace(original.overrides, keeps_formulas=self._keeps_formulas)
        now = original.roots, overrides, session.callers_revision
        if (engine.roots, engine.overrides, engine.callers_revision) != now:
            engine.configure(original.roots, overrides)
            engine.callers_revision = session.callers_revision
        for path in {*engine.files.buffers, *original.files.buffers}:
            engine.files.set_buffer(path, original.files.buffers.get(path))
        engine.invalidate()
        engine.folders_read = set()
        return Snapshot(engine, Places(session.documents.copy(engine.files)), engine.at)

    def _tidy(self) -> None:
        if self._session.turns.long_requests:
            return
        if self._last_used and time.monotonic() - self._last_used > _SPARE_SECONDS:
            self._spare, self._last_used = None, 0.0
            self._session.garbage.expect()
        self._session.garbage.collect_if_due()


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
            future.set_result(with_room_for_frames(work))
        except _Abandoned:
            pass
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return future
