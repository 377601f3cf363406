"""Compares the buffers with git's `HEAD` once the client is silent, as long work that any edit ends."""

import asyncio
import contextlib
import functools
import logging
from pathlib import Path

from pygls.exceptions import JsonRpcException

from tfls.ide.destroy_notes import Note, destroy_notes
from tfls.programs.git import GitError, files_that_follow_head
from tfls.programs.revisions import read_revision
from tfls.server.checks import Checks
from tfls.server.requests.workers import Snapshot, Workers
from tfls.server.session import Session
from tfls.workspace.files import read_text, stamp_of
from tfls.workspace.workspace_files import repository_root

_log = logging.getLogger(__name__)


class Comparing:
    def __init__(self, session: Session, checks: Checks) -> None:
        self._session, self._checks = session, checks
        self._workers = Workers(session, keeps_formulas=True)
        self._task: asyncio.Task[None] | None = None
        self._notes: list[Note] = []
        # What the notes rest on: the session's state, and the stamps of the files that change with `HEAD`.
        self._state: object = None
        self._stamps: dict[Path, object] = {}
        session.idle_hooks.append(self._follow)

    def notes_in(self, path: Path) -> list[Note]:
        """None while they are of an earlier text."""
        own = [note for note in self._notes if note.finding.location.path == path]
        return own if own and self._is_current() else []

    def _present_state(self) -> object:
        return self._session.engine.revision, self._session.callers_revision, self._session.settings.compares

    def _is_current(self) -> bool:
        return self._state == self._present_state() and all(stamp_of(at) == was for at, was in self._stamps.items())

    def _follow(self) -> None:
        if (self._task and not self._task.done()) or self._is_current():
            return
        checkouts: dict[Path, list[Path]] = {}
        for folder in self._checks.open_modules() if self._session.settings.compares else ():
            if (top := repository_root(folder)) and not self._session.engine.is_read_only(folder / "main.tf"):
                checkouts.setdefault(top, []).append(folder)
        if checkouts:
            self._task = asyncio.create_task(self._compare(checkouts))
        else:
            self._show([], {})

    async def _compare(self, checkouts: dict[Path, list[Path]]) -> None:
        state = self._present_state()
        try:
            notes, stamps = await self._workers.run("", functools.partial(_notes_for, checkouts))
        except JsonRpcException:
            return
        except Exception:
            _log.exception("internal error while comparing with HEAD")
            notes, stamps = [], {}
        self._checks.poll()
        if state == self._present_state() and self._session.phase == "running":
            self._show(notes, stamps)

    def _show(self, notes: list[Note], stamps: dict[Path, object]) -> None:
        self._notes, self._stamps, self._state = notes, stamps, self._present_state()
        self._checks.show_notes([note.finding for note in notes])


def _notes_for(checkouts: dict[Path, list[Path]], snapshot: Snapshot) -> tuple[list[Note], dict[Path, object]]:
    """There are none without git, or before the first commit."""
    files, notes, stamps = snapshot.engine.files, list[Note](), dict[Path, object]()
    for top, folders in checkouts.items():
        unsaved = [path for path, text in files.buffers.items() if path.is_relative_to(top) and text != read_text(path)]
        with contextlib.suppress(GitError):
            stamps |= {path: stamp_of(path) for path in files_that_follow_head(top)}
            if (revision := read_revision(top, "HEAD", unsaved)).earlier:
                notes += destroy_notes(snapshot.engine, snapshot.at(revision), revision, folders)
    return notes, stamps
