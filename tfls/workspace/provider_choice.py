"""Which schemas describe each provider that a module names, and how far they can be believed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from tfls.language.providers import configured_versions, requirements_in
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.bundle import SUPERSETS, Bundled, bundled_for, bundled_schemas
from tfls.schemas.sources import implied_source, normal_source
from tfls.syntax.document import Document
from tfls.versions import Version, allows, for_a_provider, newest_allowed, parse_version
from tfls.workspace import lock_file
from tfls.workspace.files import Files


class Trust(IntEnum):
    """How well a schema fits the user's version of the provider."""

    # The user has another major version, with other names.
    NONE = 0
    # The user's version may be newer, and have more names.
    PARTIAL = 1
    # The user's version is this one, or an older one of the same major version.
    FULL = 2
    OWN = 3


class Provider(NamedTuple):
    source: str
    schemas: ProviderSchemas | None
    bundled: Bundled | None = None


class ProviderChoice:
    """`documents` gives the files of a folder that hold any of some words."""

    def __init__(
        self,
        files: Files,
        documents: Callable[[Path, Sequence[str]], list[Document]],
        own_schemas: Callable[[Path], Mapping[str, ProviderSchemas]],
        callers: Callable[[Path], list[Path]],
    ) -> None:
        self._files = files
        self._documents = documents
        self._own_schemas = own_schemas
        self._callers = callers
        self._trusts: dict[tuple[Path, Bundled], tuple[object, Trust]] = {}

    def provider(self, folder: Path, local_name: str) -> Provider:
        return self._files.derived(("provider", folder, local_name), lambda: self._choose(folder, local_name))

    def trust(self, folder: Path, provider: Provider) -> Trust:
        """This may search the workspace for the module's callers, so ask only when there is a fault to report."""
        bundled = provider.bundled
        if not bundled:
            return Trust.OWN if provider.schemas else Trust.NONE
        trust = self._files.remembered(("trust", folder, bundled), lambda: self._kept_trust(folder, bundled))
        return min(trust, Trust.PARTIAL) if provider.source in SUPERSETS else trust

    def names_a_version(self, folder: Path, provider: Provider) -> bool:
        """Whether the module itself says anything of the provider's version."""
        bundled = provider.bundled
        return not bundled or any(self._constraints(folder, bundled)) or bool(self._locked(folder, bundled))

    def _choose(self, folder: Path, local_name: str) -> Provider:
        declared, own = self._sources(folder).get(local_name), self._own_schemas(folder)
        namesakes = (source for source in own if source.rpartition("/")[2] == local_name)
        source = declared or implied_source(local_name)
        source = source if declared or source in own else next(namesakes, source)
        if source in own:
            return Provider(source, own[source])
        bundled = bundled_for(source)
        return Provider(source, bundled and bundled_schemas(bundled), bundled)

    def _sources(self, folder: Path) -> dict[str, str]:
        def read() -> dict[str, str]:
            required = requirements_in(self._documents(folder, ["required_providers"]))
            return {name: normal_source(entry.source) for name, entry in required.items() if entry.source}

        return self._files.derived(("provider sources", folder), read)

    def _kept_trust(self, folder: Path, bundled: Bundled) -> Trust:
        """Typing in a module changes nothing in its callers, so they are not read again for that."""
        buffers = self._files.buffers.items()
        others = [(at, hash(text)) for at, text in buffers if at.parent != folder or at.name == lock_file.FILE_NAME]
        state = self._files.disk_revision, others, list(self._constraints(folder, bundled))
        if self._trusts.get((folder, bundled), (None,))[0] != state:
            self._trusts[folder, bundled] = state, self._trust(folder, bundled)
        return self._trusts[folder, bundled][1]

    def _trust(self, folder: Path, bundled: Bundled) -> Trust:
        """A root module selects one version for all that it calls, so the root that fits worst decides."""
        trusts = []
        pending: list[tuple[Path, tuple[str, ...]]] = [(folder, ())]
        seen = {folder}
        while pending:
            module, below = pending.pop()
            constraints = (*below, *self._constraints(module, bundled))
            callers = [] if self._is_locked(module) else self._callers(module)
            pending += [(caller, constraints) for caller in callers if caller not in seen]
            seen.update(callers)
            if not callers:
                trusts.append(_trust_by(bundled, constraints, self._locked(module, bundled)))
        return min(trusts, default=Trust.PARTIAL)

    def _constraints(self, folder: Path, bundled: Bundled) -> Iterator[str]:
        documents = self._documents(folder, ["required_providers", 'provider "', '"provider"'])
        required = [(name, entry.constraint) for name, entry in requirements_in(documents).items()]
        for name, constraint in (*required, *configured_versions(documents)):
            if constraint and bundled_for(self._sources(folder).get(name) or implied_source(name)) is bundled:
                yield for_a_provider(constraint)

    def _is_locked(self, folder: Path) -> bool:
        return isinstance(self._files.read(folder / lock_file.FILE_NAME), str)

    def _locked(self, folder: Path, bundled: Bundled) -> Version | None:
        locked = lock.versions.items() if (lock := lock_file.nearest_lock_file(self._files, folder)) else ()
        versions = (version for source, version in locked if bundled_for(normal_source(source)) is bundled)
        return parse_version(next(versions, ""))


def _trust_by(bundled: Bundled, constraints: Sequence[str], locked: Version | None) -> Trust:
    """With no lock, `init` takes the newest version allowed. Only a new major version removes names."""
    ours = bundled.version
    newest = locked if locked and allows(locked, *constraints) else newest_allowed(ours, *constraints)
    if newest is None:
        return Trust.NONE
    if newest <= ours:
        return Trust.FULL if newest.major == ours.major else Trust.NONE
    if bundled.is_settled and not locked and allows(ours, *constraints):
        return Trust.FULL
    is_near = newest.major == ours.major or (not locked and allows(ours._replace(minor=10**5), *constraints))
    return Trust.PARTIAL if is_near else Trust.NONE
