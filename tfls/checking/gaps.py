"""What was not checked, as plain data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.language import file_kinds
from tfls.workspace.settings import Ignore
from tfls.workspace.workspace_files import WorkspaceFiles

GapKind = Literal["module", "provider", "provider-version", "legacy", "tfvars", "test", "limit"]


class Gap(NamedTuple):
    """The `detail` of a `limit` says which."""

    kind: GapKind
    name: str
    detail: str = ""


class Coverage(NamedTuple):
    """A file that one module leaves out may be `read` by another."""

    gaps: frozenset[Gap] = frozenset()
    read: frozenset[Path] = frozenset()
    # The entries of `tfls.toml` that hid a finding, or that would if a syntax error did not.
    used_ignores: frozenset[Ignore] = frozenset()


def gaps_among(coverages: Iterable[Coverage], files: Iterable[Path]) -> set[Gap]:
    """`files` are the tfvars and test files under the paths that were checked."""
    gaps: set[Gap] = set()
    unread = set(files)
    for coverage in coverages:
        gaps |= coverage.gaps
        unread -= coverage.read
    return gaps | {Gap("tfvars" if file_kinds.is_tfvars(path.name) else "test", str(path)) for path in unread}


def stale_ignores(workspace: WorkspaceFiles, folders: Iterable[Path], coverages: Iterable[Coverage]) -> set[Ignore]:
    """The entries of `tfls.toml` that no module needed, though their rule is on."""
    used = {entry for coverage in coverages for entry in coverage.used_ignores}
    all_settings = {settings.folder: settings for settings in map(workspace.settings, folders)}.values()
    for settings in all_settings:
        used |= {one for one in settings.ignore if "off" in map(settings.rules.get, (one.rule, "unused-ignore"))}
    return {entry for settings in all_settings for entry in settings.ignore} - used
