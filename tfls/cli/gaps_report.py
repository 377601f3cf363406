"""The line that says what was not checked, and the cure for each part."""

from collections.abc import Collection
from pathlib import Path

from tfls.checking.gaps import Gap, GapKind
from tfls.cli.setup import shown
from tfls.cli.text_report import counted
from tfls.workspace.settings import Ignore

_MOST_NAMES = 5
_OWN_SCHEMAS = "`terraform init`, then `--schema-command terraform`"
_CURES: dict[GapKind, str] = {
    "module": "`terraform init`",
    "provider": _OWN_SCHEMAS,
    "provider-version": _OWN_SCHEMAS,
    "legacy": "`terraform validate`",
    "tfvars": "name them, or set `var-files`",
    "test": "name them",
}


def gaps_line(gaps: Collection[Gap]) -> str:
    names = {kind: sorted(gap.name for gap in gaps if gap.kind == kind) for kind in _CURES}
    parts: dict[str, list[str]] = {}
    for kind, cure in _CURES.items():
        if names[kind]:
            parts.setdefault(cure, []).append(_described(kind, names[kind]))
    for limit in sorted({gap.detail for gap in gaps if gap.kind == "limit"}):
        folders = sorted(f"`{shown(Path(gap.name))}`" for gap in gaps if gap.detail == limit)
        parts.setdefault("split it up", []).append(f"what lies past the limit on {limit} in {_some_of(folders)}")
    return f"Not checked: {', '.join(f'{_joined(found)} ({cure})' for cure, found in parts.items())}."


def _described(kind: GapKind, names: list[str]) -> str:
    count = len(names)
    providers = f"the provider{'s' * (count > 1)} " + _some_of([name.removeprefix("hashicorp/") for name in names])
    return {
        "module": counted(count, "module that is not installed", "modules that are not installed"),
        "provider": providers,
        "provider-version": f"names in your version of {providers}",
        "legacy": f"the blocks and types of {counted(count, 'module', 'modules')} read as Terraform 0.11",
        "tfvars": counted(count, "tfvars file", "tfvars files"),
        "test": counted(count, "test file", "test files"),
    }[kind]


def _some_of(names: list[str]) -> str:
    return _joined(names[:_MOST_NAMES] + [f"{len(names) - _MOST_NAMES} more"] * (len(names) > _MOST_NAMES))


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def stale_line(entry: Ignore) -> str:
    place = f"`{entry.path.text}`" + (f", at `{entry.address}`," if entry.address else "")
    return f"{shown(entry.source)}: `ignore`: {place} has no `{entry.rule}` left to ignore; remove the entry"
