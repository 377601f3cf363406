"""Decides which modules to check and when, and publishes what they find."""

import contextlib
import itertools
import logging
import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.cache import forget_recent
from tfls.checking.checker import check_steps, inference_steps, search_steps
from tfls.checking.findings import Finding, gravest_first
from tfls.checking.subjects import modules_checked_in
from tfls.ide.cursor import module_folder
from tfls.ide.fetch_notes import fetch_notes
from tfls.inference.examples.search import ExampleSearch
from tfls.language import file_kinds
from tfls.server import companion
from tfls.server.client import Json
from tfls.server.diagnostics import diagnostic, information
from tfls.server.progress import SECONDS_BEFORE_PROGRESS, working
from tfls.server.session import Session
from tfls.server.steps import loading_steps, restarting
from tfls.workspace.affected import runners_of
from tfls.workspace.files import stamp_of
from tfls.workspace.layout import file_names

_log = logging.getLogger(__name__)
# Closed callers stay loaded up to this much text, so that the next save need not read them again.
_MOST_SPARE_CHARACTERS = 500_000
_SECONDS_FOR_REQUESTS = 0.05
_SHARE_FOR_POLLING = 0.05


class _LastCheck(NamedTuple):
    """`called` has the folders of all modules below this one, and `paths` every file that the findings point into."""

    findings: list[Finding]
    called: frozenset[Path] = frozenset()
    paths: frozenset[Path] = frozenset()


class Checks:
    """A module with an open file is checked at every edit that can reach it, and its other callers on save."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._engine = session.engine
        self._checked: dict[Path, _LastCheck] = {}
        self._homes: dict[Path, Path | None] = {}
        self._edited: dict[Path, None] = {}
        self._stale: dict[Path, None] = {}
        self._saved: dict[Path, None] = {}
        # A hash of each file that has been open, as it was when opened or when its callers were last checked.
        self._settled: dict[Path, int] = {}
        # What a check of the whole workspace found, with the state of the files then. It outlasts unloading.
        self._surveyed: dict[Path, tuple[_LastCheck, list[object]]] = {}
        # What an edit destroys. The notes of a file go with its next edit.
        self._notes: list[Finding] = []
        self._unpublished: set[Path] = set()
        self._published: dict[Path, list[Json]] = {}
        self._owed: set[Path] = set()
        self._stale_check: Iterator[None] | None = None
        self._under_way: list[Path] = []
        self._caller_check: Iterator[None] | None = None
        self._searches: dict[Path, Iterator[None]] = {}
        self._resumes_at = self._next_idle_poll = 0.0
        self._needs_unloading = False
        self._needed_characters = 0
        self._hints_are_stale = False

    def edited(self, path: Path) -> None:
        """A file was opened, changed or closed."""
        for hook in self._session.edit_hooks:
            hook(path)
        self._edited[path] = None
        self._owed.add(path)
        self._notes = [note for note in self._notes if note.location.path != path]
        if path not in self._settled:
            self._settled[path] = self._hash_of(path)
        self._needs_unloading |= path not in self._session.documents.opened
        self._hints_are_stale |= len(self._session.documents.opened) > 1

    def saved(self, path: Path) -> None:
        if folder := module_folder(self._engine, path):
            self._saved[folder] = None

    def recheck_all(self) -> None:
        self._engine.invalidate()
        self._stale |= dict.fromkeys(self._checked)
        self._homes.clear()
        self._hints_are_stale = True

    def poll(self) -> None:
        for path in self._session.documents.follow_disk():
            self.edited(path)
        if self._engine.files.poll():
            self.recheck_callers()
            self.recheck_all()

    def recheck_callers(self) -> None:
        self._saved |= dict.fromkeys(filter(None, self._homes.values()))

    def end_survey(self) -> None:
        self._needs_unloading = True

    def survey(self, folder: Path, findings: list[Finding]) -> Iterator[None]:
        """Checks a module, adds to `findings`, and publishes them. They then stay until it is put right."""
        self._absorb_edits()
        self._surveyed.setdefault(folder, (_LastCheck([]), []))
        yield from self._check(folder)
        findings += self._checked[folder].findings
        self._absorb_edits()
        self._publish_ready()
        if self._holds_too_much():
            self._unload()

    def open_modules(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, self._homes.values())))

    def show_notes(self, notes: list[Finding]) -> None:
        """In place of the earlier ones. They must be of the present text."""
        self._unpublished |= {note.location.path for note in (*self._notes, *notes)}
        self._notes = notes
        self._absorb_edits()
        self._publish_ready()

    def is_behind(self, path: Path) -> bool:
        """Whether some more steps are needed before `findings_in` is of the present text."""
        self._absorb_edits()
        return any(self._bears_on(folder, path) for folder in self._stale)

    def findings_in(self, path: Path) -> list[Finding]:
        findings = (
            finding for checked in self._known().values() if path in checked.paths for finding in checked.findings
        )
        return gravest_first([finding for finding in findings if finding.location.path == path])

    def is_urgent(self) -> bool:
        return bool(self._edited or self._unpublished or self._stale)

    def seconds_to_wait(self) -> float:
        """An editor follows an edit with requests, which should not find a slow step of the search under way."""
        return 0 if self.is_urgent() else self._resumes_at - time.monotonic()

    def hurry(self) -> None:
        """From any thread: asks the step that is under way to end soon."""
        self._engine.pauses.is_wanted = True

    def step(self) -> bool:
        self._engine.pauses.is_wanted = False
        try:
            return self._session.phase == "running" and self._step()
        except Exception:
            _log.exception("internal error while checking")
            return False

    def idle(self) -> None:
        if self._session.phase != "running":
            return
        if (started := time.monotonic()) >= self._next_idle_poll:
            self.poll()
            self._next_idle_poll = started + (time.monotonic() - started) / _SHARE_FOR_POLLING
        self._stale |= {
            folder: None
            for folder, (checked, stamps) in self._surveyed.items()
            if checked.findings and stamps != _stamps(folder, checked)
        }
        for hook in self._session.idle_hooks:
            hook()
        self._needs_unloading |= self._holds_too_much()
        if self._hints_are_stale:
            self.refresh_hints()

    def refresh_hints(self) -> None:
        self._hints_are_stale = False
        for kind in ("inlayHint", "codeLens"):
            if self._session.client.supports(f"workspace.{kind}.refreshSupport"):
                self._session.client.ask(f"workspace/{kind}/refresh")

    def _step(self) -> bool:
        """Checking and publishing are separate steps, so an edit that came in between is seen first."""
        is_urgent = self._edited or any(map(self._is_open, itertools.islice(self._stale, 1)))
        with self._session.turns.taken() if is_urgent else contextlib.nullcontext():
            self._absorb_edits()
            # Or else a client that opens and closes files without a pause would have them all kept.
            if self._needs_unloading and self._holds_too_much():
                self._unload()
            if self._publish_ready():
                return True
            if self._stale:
                steps, self._stale_check = self._stale_check or self._check(next(iter(self._stale))), None
                self._stale_check = steps if next(steps, False) is None else None
                return True
        started = time.monotonic()
        with self._session.turns.taken():
            has_worked = self._spare_step()
        # Taking turns with long requests keeps a step from lasting twice as long.
        if self._session.turns.long_requests:
            self._resumes_at = 2 * time.monotonic() - started
        return has_worked

    def _spare_step(self) -> bool:
        if self._caller_check:
            self._caller_check = self._caller_check if next(self._caller_check, False) is None else None
        elif self._saved:
            self._caller_check, self._saved = self._check_callers(list(self._saved)), {}
        elif self._searches:
            self._search()
        elif self._needs_unloading:
            self._unload()
        # A rule may ask who calls its module, and would then search the whole workspace in one step.
        elif not self._homes or next(self._engine.index_callers(), None) is None:
            self._session.show_problems()
            return False
        return True

    def _search(self) -> None:
        """Examples are looked for only once all else is published, a step at a time."""
        folder, steps = next(iter(self._searches.items()))
        if next(steps, False) is not None:
            del self._searches[folder]
            self._stale |= {folder: None} if folder in self._checked else {}

    def _absorb_edits(self) -> None:
        edited, self._edited = list(self._edited), {}
        if edited:
            self._stale_check = None
            if not all(map(self._is_only_typed_in, edited)):
                self.poll()
        opened = self._session.documents.opened
        # A template that no module renders may be rendered after any edit.
        for path in opened if edited or not self._homes else ():
            if path not in self._homes or path in edited or not self._homes[path]:
                self._homes[path] = None
                self._homes[path] = home = module_folder(self._engine, path)
                self._stale |= {home: None} if home and home not in self._checked else {}
        for path in edited:
            home = self._homes.get(path) if path in opened else self._homes.pop(path, None)
            reached = [
                folder
                for folder, checked in self._known().items()
                if path in checked.paths
                or (self._is_open(folder) and (path.parent in checked.called or not file_kinds.is_terraform(path.name)))
                or (self._is_open(folder) and home in checked.called)
            ]
            self._stale = dict.fromkeys([*([home] if home else []), *reached, *self._stale])
            self._unpublished.add(path)
            # An editor that reloads a file, as after `git checkout`, reports an edit and no save.
            if home and self._session.documents.is_saved(path) and self._settled[path] != self._hash_of(path):
                self._saved[home] = None

    def _is_only_typed_in(self, path: Path) -> bool:
        """A keystroke does not wait for a look at all that was ever read. The next pause takes that."""
        home, documents = self._homes.get(path), self._session.documents
        if not home or path not in documents.opened:
            return False
        return not documents.has_changed_on_disk(path) and not self._engine.files.has_changed_in(home)

    def _check(self, folder: Path) -> Iterator[None]:
        """Goes in steps, and begins again if anything changes between two of them."""
        self._under_way.append(folder)
        try:
            findings = yield from restarting(self._engine, lambda: self._steps_of_check(folder))
            places = (place for found in findings for place in (found.location, *(at for at, _ in found.related)))
            modules = modules_checked_in(self._engine, folder)
            run = filter(None, map(self._engine.terragrunt.module_of, self._engine.terragrunt.units_in(folder)))
            below = (child for module in (*modules, *run) for child in self._engine.descendants(module))
            called = frozenset(child.environment.folder for child in below) - {folder}
            checked = _LastCheck(findings, called, frozenset(place.path for place in places))
            self._searches.pop(folder, None)
            if not all(module.kept(ExampleSearch).is_done for module in modules):
                self._searches[folder] = search_steps(self._engine, folder)
        except Exception:
            _log.exception("internal error while checking %s", folder)
            # It leaves no findings, as the old ones would point at the wrong text.
            checked = _LastCheck([])
        finally:
            self._under_way.remove(folder)
            forget_recent()
        earlier = self._known().get(folder, _LastCheck([]))
        self._unpublished |= {finding.location.path for finding in (*earlier.findings, *checked.findings)}
        self._stale.pop(folder, None)
        self._checked[folder] = checked
        if folder in self._surveyed:
            self._surveyed[folder] = checked, _stamps(folder, checked)

    def _steps_of_check(self, folder: Path) -> Generator[None, None, list[Finding]]:
        if folder not in self._checked:
            yield from loading_steps(self._engine, folder)
        if not self._is_open(folder):
            yield from inference_steps(self._engine, folder)
            yield from search_steps(self._engine, folder)
        findings = yield from check_steps(self._engine, folder)
        return findings + fetch_notes(self._engine, folder) if self._is_open(folder) else findings

    def _check_callers(self, folders: list[Path]) -> Iterator[None]:
        started = time.monotonic()
        self._settled |= {path: self._hash_of(path) for path, home in self._homes.items() if home in folders}
        with working(self._session.client, "Checking callers") as report:
            for count, _ in enumerate(self._engine.index_callers()):
                if time.monotonic() - started > SECONDS_BEFORE_PROGRESS:
                    report(f"searched {count} modules")
                yield
            seen = set(folders)
            for folder in folders:
                fresh = sorted(set(runners_of(self._engine, folder)) - seen)
                folders += fresh
                seen.update(fresh)
                yield
            callers = [folder for folder in folders if not self._is_open(folder)]
            for count, folder in enumerate(callers):
                report(f"{folder.name} ({count + 1} of {len(callers)})")
                yield from self._check(folder)
                if self._holds_too_much():
                    self._unload()
                yield

    def _holds_too_much(self) -> bool:
        return self._engine.loaded_characters > self._needed_characters + _MOST_SPARE_CHARACTERS

    def _unload(self) -> None:
        """Keeps the open modules, and those of their callers that have findings to keep up to date."""
        self._needs_unloading = False
        homes = {home for home in self._homes.values() if home}
        for folder, checked in list(self._checked.items()):
            if folder not in homes and not (checked.findings and checked.called & homes):
                self._unpublished |= {finding.location.path for finding in self._checked.pop(folder).findings}
                self._stale.pop(folder, None)
        loaded = self._engine.loaded_characters
        folders = (*self._checked, *self._under_way)
        self._engine.retain([*map(self._engine.module, folders), *map(self._engine.as_deployed, folders)])
        self._needed_characters = self._engine.loaded_characters
        if self._needed_characters < loaded / 2:
            self._session.garbage.expect()
        self._session.garbage.collect_if_due()
        # Unloading forgets what was read from disk, and only what has been read again is polled.
        self._stale |= dict.fromkeys(self._checked)

    def _publish_ready(self) -> bool:
        ready = [path for path in self._unpublished if not any(self._bears_on(f, path) for f in self._stale)]
        self._publish(ready)
        return bool(ready)

    def _publish(self, paths: Iterable[Path]) -> None:
        documents = self._session.documents
        for path in paths:
            self._unpublished.discard(path)
            shown = [found for found in self.findings_in(path) if found.severity != "hint" or path in documents.opened]
            if self._session.is_companion:
                shown = [found for found in shown if not companion.has_too(found, documents.lines(path).text)]
            diagnostics = [diagnostic(documents, finding) for finding in shown]
            diagnostics += [information(documents, note) for note in self._notes if note.location.path == path]
            if diagnostics != self._published.pop(path, []) or path in self._owed:
                version = {"version": documents.version(path)} if path in documents.opened else {}
                parameters = {"uri": documents.uri(path), "diagnostics": diagnostics, **version}
                self._session.client.notify("textDocument/publishDiagnostics", parameters)
            if path in self._owed:
                self._resumes_at = time.monotonic() + _SECONDS_FOR_REQUESTS
            self._owed.discard(path)
            self._published |= {path: diagnostics} if diagnostics else {}

    def _known(self) -> dict[Path, _LastCheck]:
        return {folder: checked for folder, (checked, _) in self._surveyed.items() if checked.findings} | self._checked

    def _hash_of(self, path: Path) -> int:
        """A string keeps its hash, and the saved text is the same string at every edit."""
        return hash(self._session.documents.saved_text(path) or self._engine.files.read(path))

    def _bears_on(self, folder: Path, path: Path) -> bool:
        checked = self._checked.get(folder) or self._surveyed.get(folder, (None,))[0]
        return self._homes.get(path) == folder or (checked is not None and path in checked.paths)

    def _is_open(self, folder: Path) -> bool:
        return folder in self._homes.values()


def _stamps(folder: Path, checked: _LastCheck) -> list[object]:
    own = (below / name for below in (folder, *checked.called) for name in file_names(below))
    return [stamp_of(path) for path in (*own, *checked.paths)]
