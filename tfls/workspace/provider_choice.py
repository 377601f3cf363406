"""Which schemas describe each provider that a module names, and how far they can be believed."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.bundle import SUPERSETS, Bundled, bundled_schemas, releases_of, schemas_after
from tfls.schemas.sources import implied_source
from tfls.versions import Version, allows, newest_allowed, parse_version
from tfls.workspace.fetched import Entry, Fetched
from tfls.workspace.files import Files
from tfls.workspace.outlines import Outlines
from tfls.workspace.selections import Selection, Selections

_UNRELEASED = 10**5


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
    fetched: Entry | None = None


class ProviderChoice:
    """The user's file of schemas wins, then what was fetched for their version, then the bundle."""

    def __init__(
        self,
        files: Files,
        outlines: Outlines,
        selections: Selections,
        fetched: Fetched,
        own_schemas: Callable[[Path], Mapping[str, ProviderSchemas]],
    ) -> None:
        self._files = files
        self._outlines = outlines
        self._selections = selections
        self._fetched = fetched
        self._own_schemas = own_schemas

    def provider(self, folder: Path, local_name: str) -> Provider:
        return self._files.derived(("provider", folder, local_name), lambda: self._choose(folder, local_name))

    def trust(self, folder: Path, provider: Provider) -> Trust:
        """This may search the workspace for the module's callers, so ask only when there is a fault to report."""
        if not (bundled := provider.bundled):
            return Trust.OWN if provider.schemas else Trust.NONE
        trust = min(_trust_by(bundled, selection) for selection in self._deciding(folder, provider.source))
        return min(trust, Trust.PARTIAL) if provider.source in SUPERSETS else trust

    def names_a_version(self, folder: Path, provider: Provider) -> bool:
        """Whether the module itself says anything of the provider's version."""
        selections, source = self._selections, provider.source
        return bool(selections.own_constraints(folder, source) or selections.locked(folder, source))

    def is_older(self, folder: Path, provider: Provider) -> bool:
        """Whether the user's version comes before the bundled one."""
        bundled = provider.bundled
        newest = (_newest(one, bundled.version) for one in self._deciding(folder, provider.source)) if bundled else ()
        return any(version and bundled and version < bundled.version for version in newest)

    def may_use(self, folder: Path, provider: Provider, release: Bundled) -> bool:
        """Whether nothing rules out an earlier major version, which a lock file that is not committed could hold."""
        selections = self._deciding(folder, provider.source)
        return all(not one.locked and _allows_major(release, *one.constraints) for one in selections)

    def _choose(self, folder: Path, local_name: str) -> Provider:
        declared, own = self._outlines.sources(folder).get(local_name), self._own_schemas(folder)
        namesakes = (source for source in own if source.rpartition("/")[2] == local_name)
        source = declared or implied_source(local_name)
        source = source if declared or source in own else next(namesakes, source)
        if source in own:
            return Provider(source, own[source])
        return self._from_fetch(folder, source) or self._from_bundle(folder, source)

    def _from_fetch(self, folder: Path, source: str) -> Provider | None:
        """Where the roots differ, that of the newest version. One that was not fetched for them all does not count."""
        selections = self._selections.distinct(folder, source) if self._fetched.has_any(source) else []
        entries = [entry for one in selections if (entry := self._fetched.entry(one.request))]
        if not entries or len(entries) < len(selections):
            return None
        newest = max(entries, key=lambda entry: parse_version(entry.version) or Version(0, 0))
        schemas = self._fetched.schemas(newest)
        return Provider(source, schemas, fetched=newest) if schemas else None

    def _from_bundle(self, folder: Path, source: str) -> Provider:
        """Callers are looked for only where they could change the answer."""
        if not (releases := releases_of(source)):
            return Provider(source, None)
        left = _fitting(releases, *self._selections.own_constraints(folder, source)) if releases[1:] else releases
        if len(left) == 1 and (left[0].is_last or not left[0].later):
            return Provider(source, bundled_schemas(left[0]), left[0])
        versions = [_newest(selection, releases[-1].version) for selection in self._deciding(folder, source)]
        newest = max(filter(None, versions), default=releases[-1].version)
        release = _release_for(releases, newest)
        return Provider(source, (schemas_after if newest > release.version else bundled_schemas)(release), release)

    def _deciding(self, folder: Path, source: str) -> list[Selection]:
        return self._files.remembered(("deciding", folder, source), partial(self._find_deciding, folder, source))

    def _find_deciding(self, folder: Path, source: str) -> list[Selection]:
        """A root that takes any version gives way to those that hold on to an earlier major one."""
        releases = releases_of(source)
        selections = self._selections.distinct(folder, source, lambda *texts: len(_fitting(releases, *texts)) < 2)
        newest = {one: _newest(one, releases[-1].version) for one in selections}
        bounded = {one: version for one, version in newest.items() if version and version.major < _UNRELEASED}
        held = _release_for(releases, max(bounded.values())) if bounded else releases[-1]
        return [
            one for one in selections if one in bounded or not (held.later and _allows_major(held, *one.constraints))
        ]


def _newest(selection: Selection, known: Version) -> Version | None:
    """With no lock, `init` takes the newest version allowed."""
    locked = selection.locked
    return parse_version(locked.version) if locked else newest_allowed(known, *selection.constraints)


def _release_for(releases: Sequence[Bundled], version: Version) -> Bundled:
    return next((release for release in releases if release.version.major >= version.major), releases[-1])


def _fitting(releases: Sequence[Bundled], *constraints: str) -> Sequence[Bundled]:
    return [release for release in releases if _allows_major(release, *constraints)]


def _allows_major(release: Bundled, *constraints: str) -> bool:
    return newest_allowed(release.version, f"~> {release.version.major}.0", *constraints) is not None


def _trust_by(bundled: Bundled, selection: Selection) -> Trust:
    """Only a new major version removes names."""
    ours, constraints, is_free = bundled.version, selection.constraints, not selection.locked
    newest = _newest(selection, ours)
    if newest is None:
        return Trust.NONE
    if newest.major == ours.major and (newest <= ours or bundled.is_last):
        return Trust.FULL
    if newest < ours:
        return Trust.NONE
    if bundled.is_settled and is_free and allows(ours, *constraints):
        return Trust.FULL
    is_near = newest.major == ours.major or (is_free and allows(ours._replace(minor=_UNRELEASED), *constraints))
    return Trust.PARTIAL if is_near else Trust.NONE
