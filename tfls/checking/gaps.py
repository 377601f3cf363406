"""What was not checked, as plain data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.language import file_kinds
from tfls.language.name_heuristics import holds_only_settings
from tfls.workspace.settings import Ignore
from tfls.workspace.workspace_files import WorkspaceFiles

GapKind = Literal[
    "module", "provider", "provider-version", "name", "legacy", "tfvars", "test", "limit", "unit", "atmos", "part",
    "validation", "block",
]  # fmt: skip

_OF_OTHER_TOOLS: dict[str, GapKind] = {"atmos.yaml": "atmos", "atmos.yml": "atmos", "terragrunt.hcl.json": "unit"}


class Gap(NamedTuple):
    """The `detail` of a `limit` says which, and that of any other may say why."""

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
    """`files` are those under the paths that were checked."""
    gaps: set[Gap] = set()
    unread = set(files)
    for coverage in coverages:
        gaps |= coverage.gaps
        unread -= coverage.read
    return gaps | {Gap(kind, str(path)) for path in unread if (kind := kind_of_unread(path))}


def kind_of_unread(path: Path) -> GapKind | None:
    """For a file that gives some module its inputs."""
    if path.name in _OF_OTHER_TOOLS:
        return _OF_OTHER_TOOLS[path.name]
    is_for_a_module = file_kinds.is_tfvars(path.name) and not holds_only_settings(path.name)
    return "tfvars" if is_for_a_module else "test" if file_kinds.is_test(path.name) else None


def stale_ignores(workspace: WorkspaceFiles, folders: Iterable[Path], coverages: Iterable[Coverage]) -> set[Ignore]:
    """The entries of `tfls.toml` that no module needed, though their rule is on."""
    used = {entry for coverage in coverages for entry in coverage.used_ignores}
    all_settings = {settings.folder: settings for settings in map(workspace.settings, folders)}.values()
    for settings in all_settings:
        used |= {one for one in settings.ignore if "off" in map(settings.rules.get, (one.rule, "unused-ignore"))}
    return {entry for settings in all_settings for entry in settings.ignore} - used
