"""What a check could not see, so that silence means checked."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.inference.host import Unavailable
from tfls.language import file_kinds
from tfls.review.trust import provider_of
from tfls.schemas.sources import BUILT_IN_SOURCE
from tfls.workspace.provider_choice import Trust
from tfls.workspace.settings import Ignore
from tfls.workspace.workspace import Workspace

GapKind = Literal["module", "provider", "provider-version", "legacy", "tfvars", "test"]


class Gap(NamedTuple):
    kind: GapKind
    name: str


class Coverage(NamedTuple):
    """A file that one module leaves out may be `read` by another."""

    gaps: frozenset[Gap] = frozenset()
    read: frozenset[Path] = frozenset()
    # The entries of `tfls.toml` that hid a finding, or that would if a syntax error did not.
    used_ignores: frozenset[Ignore] = frozenset()


def coverage_of(workspace: Workspace, folder: Path) -> Coverage:
    module = workspace.module(folder)
    if not module.sources.documents:
        return Coverage()
    read = [*module.sources.automatic_tfvars, *module.sources.named_tfvars, *workspace.tests(folder)]
    entries = workspace.settings(folder).ignore
    used = frozenset(entries if entries and module.is_damaged() else workspace.used_ignores.get(folder, ()))
    return Coverage(frozenset(_gaps(workspace, folder)), frozenset(document.path for document in read), used)


def stale_ignores(workspace: Workspace, folders: Iterable[Path], coverages: Iterable[Coverage]) -> set[Ignore]:
    """The entries of `tfls.toml` that no module needed, though their rule is on."""
    used = {entry for coverage in coverages for entry in coverage.used_ignores}
    all_settings = {settings.folder: settings for settings in map(workspace.settings, folders)}.values()
    for settings in all_settings:
        used |= {one for one in settings.ignore if "off" in map(settings.rules.get, (one.rule, "unused-ignore"))}
    return {entry for settings in all_settings for entry in settings.ignore} - used


def gaps_among(coverages: Iterable[Coverage], files: Iterable[Path]) -> set[Gap]:
    """`files` are the tfvars and test files under the paths that were checked."""
    gaps: set[Gap] = set()
    unread = set(files)
    for coverage in coverages:
        gaps |= coverage.gaps
        unread -= coverage.read
    return gaps | {Gap("tfvars" if file_kinds.is_tfvars(path.name) else "test", str(path)) for path in unread}


def _gaps(workspace: Workspace, folder: Path) -> Iterator[Gap]:
    module = workspace.module(folder)
    is_legacy = module.environment.versions.in_use.is_legacy
    if is_legacy:
        yield Gap("legacy", str(folder))
    for address, unit in module.graph.declared.items():
        child = module.child(unit) if address.startswith("module.") else None
        if isinstance(child, Unavailable) and not child.is_fault:
            yield Gap("module", f"{folder}: {address}")
        provider = None if is_legacy else provider_of(workspace, module, unit.declaration)
        if (
            provider
            and provider.source != BUILT_IN_SOURCE
            and workspace.providers.trust(folder, provider) is Trust.NONE
        ):
            yield Gap("provider-version" if provider.schemas else "provider", provider.source)
