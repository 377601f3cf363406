"""Which version of a provider `terraform init` selects for a module, in each root module that runs it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.language.terragrunt import UNIT_FILE
from tfls.schemas.sources import normal_source
from tfls.syntax.document import Document
from tfls.versions import allows, parse_version
from tfls.workspace import lock_file
from tfls.workspace.fetched import Request, provider_request
from tfls.workspace.files import Files
from tfls.workspace.outlines import Outlines


class Selection(NamedTuple):
    """What decides in one root. `locked` is its lock file's entry, unless the constraints rule that out."""

    root: Path
    source: str
    constraints: tuple[str, ...]
    locked: lock_file.Locked | None

    @property
    def request(self) -> Request:
        return provider_request(self.source, [self.locked.version] if self.locked else self.constraints)


class Deployment(NamedTuple):
    """A Terragrunt unit that runs a module: the `folder` with its lock file, and the files that it adds."""

    folder: Path
    added: Sequence[Document] = ()


class Selections:
    def __init__(
        self,
        files: Files,
        outlines: Outlines,
        callers: Callable[[Path], list[Path]],
        units: Callable[[Path], list[Deployment]],
    ) -> None:
        self._files = files
        self._outlines = outlines
        self._callers = callers
        self._units = units
        self._kept: dict[object, list[Selection]] = {}
        self._disk_revision = -1
        # What `_kept` rests on in each folder, and the folders that had buffers when that was last compared.
        self._premises: dict[Path, object] = {}
        self._edited: set[Path] = set()

    def of(self, folder: Path, source: str, suffice: Callable[..., bool] | None = None) -> list[Selection]:
        """This searches the workspace for callers. It spares their other children where fewer constraints `suffice`."""
        self._files.remembered(("selections", self), self._forget_if_changed)
        if (key := (folder, source, bool(suffice))) not in self._kept:
            self._kept[key] = list(self._selections(folder, source, suffice))
        return self._kept[key]

    def distinct(self, folder: Path, source: str, suffice: Callable[..., bool] | None = None) -> list[Selection]:
        """One for all the roots that have the same constraints and the same locked version."""
        every = self.of(folder, source, suffice)
        if (key := (folder, source, bool(suffice), "distinct")) not in self._kept:
            self._kept[key] = [*{(one.constraints, one.locked and one.locked.version): one for one in every}.values()]
        return self._kept[key]

    def own_constraints(self, folder: Path, source: str) -> list[str]:
        return self._constraints([folder], source)

    def locked(self, folder: Path, source: str) -> lock_file.Locked | None:
        """The lock file of a folder above may be a caller's. Terragrunt would never take it."""
        lock = lock_file.nearest_lock_file(self._files, folder)
        if not lock or (lock.path.parent != folder and UNIT_FILE in self._files.names_in(folder)):
            return None
        return next((one for one in lock.providers if normal_source(one.address) == source), None)

    def _forget_if_changed(self) -> None:
        """Most edits change no call and no constraint, so the callers are not read again for them."""
        edited = {path.parent for path in self._files.buffers}
        now = {folder: self._premise(folder) for folder in edited | self._edited}
        if self._disk_revision != self._files.disk_revision or any(self._premises.get(at) != now[at] for at in now):
            self._kept, self._premises, self._disk_revision = {}, now, self._files.disk_revision
        self._edited = edited

    def _premise(self, folder: Path) -> object:
        constraints = [(one.source, one.text) for one in self._outlines.constraints([folder])]
        calls = [call.wanted for call in self._outlines.calls(folder)]
        buffers = self._files.buffers.items()
        return constraints, calls, [text for at, text in buffers if at.parent == folder and at.suffix == ".hcl"]

    def _selections(self, folder: Path, source: str, suffice: Callable[..., bool] | None) -> Iterator[Selection]:
        self._premises[folder] = self._premise(folder)
        for deployment, path in self._roots(folder):
            root, locked = path[0], self.locked(deployment.folder, source) or self.locked(path[0], source)
            own = (
                self._outlines.constraints_with(root, deployment.added)
                if deployment.added
                else self._outlines.constraints([root])
            )
            constraints = [one.text for one in own if one.source == source] + self._constraints(path[1:], source)
            version = parse_version(locked.version) if locked else None
            is_decided = (version and allows(version, *constraints)) or (suffice and suffice(*constraints))
            below = self._outlines.below(folder if is_decided else root)
            constraints += self._constraints([at for at in below if at != root], source)
            is_usable = version and allows(version, *constraints)
            yield Selection(deployment.folder, source, tuple(sorted(set(constraints))), locked if is_usable else None)

    def _roots(self, folder: Path) -> list[tuple[Deployment, list[Path]]]:
        """Each with the modules on a way down from it. Where all callers form a loop, the module stands for itself."""
        roots, pending, seen = [], [(folder, [folder])], {folder}
        while pending:
            module, path = pending.pop()
            is_locked = isinstance(self._files.read(module / lock_file.FILE_NAME), str)
            callers = [] if is_locked else self._callers(module)
            pending += [(caller, [caller, *path]) for caller in callers if caller not in seen]
            seen.update(callers)
            roots += [(one, path) for one in self._units(module) or ([] if callers else [Deployment(module)])]
        return roots or [(Deployment(folder), [folder])]

    def _constraints(self, folders: list[Path], source: str) -> list[str]:
        return [one.text for one in self._outlines.constraints(folders) if one.source == source]
