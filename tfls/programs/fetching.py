"""Works out which remote modules and providers some modules need, and gets those that the store lacks."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfls import cache_folder, limits
from tfls.programs import downloads
from tfls.programs.store import Store
from tfls.programs.terraform import ProgramError, Runner, Scratch, without_credentials
from tfls.workspace.fetched import PLUGINS, Entry, Request, module_request
from tfls.workspace.module_source import RemoteModule
from tfls.workspace.selections import Selection
from tfls.workspace.workspace import Workspace

_COMMIT = re.compile("ref=[0-9a-f]{40}")


class Scope(NamedTuple):
    """What to fetch for: the modules and the Terragrunt units in some folders of a workspace."""

    workspace: Workspace
    folders: Sequence[Path]


class Missed(NamedTuple):
    what: str
    needed_by: Path
    reason: str


@dataclass
class Report:
    fetched: list[str] = field(default_factory=list)
    missed: list[Missed] = field(default_factory=list)
    needed: set[Path] = field(default_factory=set)
    removed: int = 0


def fetch(
    scopes: Sequence[Scope], runner: Runner, tell: Callable[[str], None], refreshes: bool = False, prunes: bool = False
) -> Report:
    """Goes on past what it cannot get. Raises `OSError` where the cache cannot be written."""
    store = Store(cache_folder.folder_for("fetched").resolve())
    run = _Run(store, runner, tell, refreshes)
    with store.taken(run.wait):
        for scope in scopes:
            scope.workspace.files.poll()
            run.providers(scope, run.modules(scope))
        run.report.removed = store.prune(run.report.needed, 0 if prunes else limits.FETCHED_BYTES)
    return run.report


class _Run:
    def __init__(self, store: Store, runner: Runner, tell: Callable[[str], None], refreshes: bool) -> None:
        self.report = Report()
        self._store = store
        self._runner = runner
        self._tell = tell
        self._refreshes = refreshes
        self._tried: set[object] = set()

    def wait(self) -> None:
        if self._runner.is_stopped:
            raise InterruptedError("it was stopped")
        if self._is_new("waiting"):
            self._tell("waiting for another fetch to end")

    def modules(self, scope: Scope) -> list[Path]:
        """A level at a time, as a module's own calls are known only once it is there. Gives the modules at the top."""
        workspace, fetched = scope.workspace, scope.workspace.fetched
        for _ in range(limits.MODULE_DEPTH + 1):
            units = [unit for folder in scope.folders for unit in workspace.terragrunt.units_in(folder)]
            sources = [(unit.path.parent, workspace.terragrunt.source(unit)) for unit in units]
            tops = [*scope.folders, *(source.folder for _, source in sources if source.folder)]
            wanted = [(user, source.remote) for user, source in sources if source.remote]
            wanted += self._remote_calls(workspace, tops)
            if not [module for user, module in wanted if self._module(workspace, user, module)]:
                break
            workspace.files.poll()
        for user, module in wanted:
            entry = fetched.entry(request := module_request(module.source, module.version))
            self.report.needed |= {entry.folder} if entry else set()
            is_lacking = entry and not fetched.module_folder(module.source, module.version)
            if is_lacking and ("missed", request) not in self._tried:
                self._miss(_module_name(module), user, f"there is no module in its folder `{module.source.folder}`")
        return list(dict.fromkeys(tops))

    def providers(self, scope: Scope, tops: list[Path]) -> None:
        workspace = scope.workspace
        for folder in (top for top in tops if not workspace.versions(top).in_use.is_legacy):
            sources = {source for at in workspace.outlines.below(folder) for source in workspace.outlines.providers(at)}
            for selection in (one for source in sorted(sources) for one in workspace.selections.of(folder, source)):
                if self._is_new(selection.request):
                    self._provider(workspace, selection)

    def _remote_calls(self, workspace: Workspace, tops: list[Path]) -> Iterator[tuple[Path, RemoteModule]]:
        """Those that `terraform init` has not installed."""
        for folder in workspace.outlines.below(*tops):
            for call in workspace.outlines.calls(folder):
                child, wanted = workspace.outlines.child(folder, call), call.wanted
                if not wanted or not (wanted.is_plain or child):
                    self._miss(f"module.{call.label.name}", folder, "tfls cannot read its `source` and `version`")
                    continue
                held = workspace.fetched.module_folder(wanted.source, wanted.version)
                if wanted.source.kind != "local" and child in (None, held):
                    yield folder, RemoteModule(call.text, wanted.source, wanted.version)

    def _module(self, workspace: Workspace, user: Path, module: RemoteModule) -> bool:
        """Whether the store may have changed."""
        request = module_request(module.source, module.version)
        is_pinned = request.is_exact or any(map(_COMMIT.fullmatch, module.source.arguments))
        is_held = workspace.fetched.module_folder(module.source, module.version) is not None
        if (is_held and (is_pinned or not self._refreshes)) or ("got", request) in self._tried:
            return False
        if not self._is_new((request, module.source.folder)):
            return False
        # An earlier download of this level may have brought it along.
        if not is_held and workspace.files.poll() and workspace.fetched.module_folder(module.source, module.version):
            return True
        download = partial(downloads.download_module, self._store, module=module)
        has_it = self._attempt(_module_name(module), workspace, user, download)
        self._tried.add(("got" if has_it else "missed", request))
        return has_it

    def _provider(self, workspace: Workspace, selection: Selection) -> None:
        request = selection.request
        if not _whole(workspace, request) or (self._refreshes and not request.is_exact):
            name = f"provider {selection.source} {request.constraint}".rstrip()
            self._attempt(name, workspace, selection.root, partial(self._install, workspace, selection))
            workspace.files.poll()
        if entry := workspace.fetched.entry(request):
            self.report.needed.add(entry.folder)

    def _install(self, workspace: Workspace, selection: Selection, scratch: Scratch) -> str:
        request = selection.request
        choices = (self._store.root / request.choice).parent.glob("*")
        names = {choice.read_text("utf-8", "replace") for choice in choices}
        entries = (entry for entry in (self._store.root / request.kind).iterdir() if entry.name in names)
        held = [package for entry in entries for package in downloads.packages_in(entry / PLUGINS)]
        version = downloads.install_provider(scratch, selection, held)
        if _whole(workspace, request._replace(constraint=version)):
            self._store.choose(request, version)
        else:
            downloads.keep_provider(self._store, scratch, request)
        return version

    def _attempt(self, name: str, workspace: Workspace, user: Path, download: Callable[[Scratch], str]) -> bool:
        if self._runner.is_stopped:
            raise InterruptedError("it was stopped")
        self._tell(f"fetching {name}")
        # What a fetched module says of Terraform's version is not for the user's version manager to follow.
        home = workspace.roots[0] if workspace.is_read_only(user / "main.tf") and workspace.roots else user
        try:
            with self._runner.scratch(workspace.versions(home).program, home, self._store.scratch) as scratch:
                version = download(scratch)
        except (ProgramError, OSError) as error:
            self._miss(name, user, str(error))
            return False
        self.report.fetched.append(name if name.endswith(f" {version}") or not version else f"{name}, at {version}")
        return True

    def _miss(self, what: str, user: Path, reason: str) -> None:
        if self._is_new((what, user, reason)):
            self.report.missed.append(Missed(what, user, reason))

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new


def _whole(workspace: Workspace, request: Request) -> Entry | None:
    entry = workspace.fetched.entry(request)
    with contextlib.suppress(OSError):
        if entry and workspace.fetched.schemas(entry) and downloads.packages_in(entry.folder / PLUGINS):
            return entry
    return None


def _module_name(module: RemoteModule) -> str:
    return f"module {without_credentials(module.text)} {module.version or ''}".rstrip()
