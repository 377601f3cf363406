"""The line that says what was not checked, and the cure for each part."""

import os
from collections.abc import Collection
from pathlib import Path

from tfls.checking.gaps import Gap, GapKind
from tfls.cli.setup import shown
from tfls.cli.text_report import counted
from tfls.workspace.settings import Ignore

_MOST_NAMES = 5
_SPLITTING = "split it up"
_CURES: dict[GapKind, str] = {
    "module": "`tfls fetch`",
    "provider": "`tfls fetch`",
    "provider-version": "`tfls fetch`",
    "name": "`tfls fetch`",
    "validation": "`tfls fetch`",
    "legacy": "`terraform validate`",
    "block": "`terraform validate`",
    "tfvars": "set `environment-files` or `var-files`",
    "test": "name them",
    "unit": "`--list-unchecked` says why",
    "atmos": "`atmos validate stacks`",
    "part": "check what your tool makes of them",
}


def gaps_line(gaps: Collection[Gap]) -> str:
    names = {kind: sorted(gap.name for gap in gaps if gap.kind == kind) for kind in _CURES}
    parts: dict[str, list[str]] = {}
    for kind, cure in _CURES.items():
        if names[kind]:
            parts.setdefault(cure, []).append(_described(kind, names[kind]))
    for limit in sorted({gap.detail for gap in gaps if gap.kind == "limit"}):
        folders = sorted(f"`{shown(Path(gap.name))}`" for gap in gaps if gap.detail == limit)
        parts.setdefault(_SPLITTING, []).append(f"what lies past the limit on {limit} in {_some_of(folders)}")
    return f"Not checked: {', '.join(f'{_joined(found)} ({cure})' for cure, found in parts.items())}."


def gap_rows(gaps: Collection[Gap]) -> list[dict[str, str | None]]:
    """All that the line counts. A name is a provider's, or a path that an address may follow."""

    def named(gap: Gap) -> str:
        return shown(Path(gap.name)) if os.path.isabs(gap.name) else gap.name

    return [
        {"kind": gap.kind, "name": named(gap), "detail": gap.detail or None, "cure": _CURES.get(gap.kind, _SPLITTING)}
        for gap in sorted(gaps)
    ]


def _described(kind: GapKind, names: list[str]) -> str:
    count = len(names)
    providers = f"the provider{'s' * (count > 1)} " + _some_of([name.removeprefix("hashicorp/") for name in names])
    return {
        "module": counted(count, "module that is not installed", "modules that are not installed"),
        "provider": providers,
        "provider-version": f"names in your version of {providers}",
        "name": f"{counted(count, 'name', 'names')} that only another version of a provider could have",
        "validation": f"the own checks of {providers}",
        "block": f"{counted(count, 'block', 'blocks')} that could not be given to a provider",
        "legacy": f"the blocks and types of {counted(count, 'module', 'modules')} read as Terraform 0.11",
        "tfvars": counted(count, "tfvars file", "tfvars files"),
        "test": counted(count, "test file", "test files"),
        "unit": f"the inputs of {counted(count, 'Terragrunt unit', 'Terragrunt units')}",
        "part": f"what is added to or filled into {_some_of([f'`{shown(Path(name))}`' for name in names])}",
        "atmos": "the inputs in Atmos's stacks",
    }[kind]


def _some_of(names: list[str]) -> str:
    return _joined(names[:_MOST_NAMES] + [f"{len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES))


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def stale_line(entry: Ignore) -> str:
    place = f"`{entry.path.text}`" + (f", at `{entry.address}`," if entry.address else "")
    return f"{shown(entry.source)}: `ignore`: {place} has no `{entry.rule}` left to ignore; remove the entry"
