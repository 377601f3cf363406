"""The modules that `terraform init` has downloaded, by the manifest that it leaves beside them."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tfls.syntax import tree
from tfls.versions import is_selected_by
from tfls.workspace import layout
from tfls.workspace.files import Files
from tfls.workspace.module_source import ModuleSource, parse_source


class Wanted(NamedTuple):
    """What a module call asks for. It `is_plain` unless its version is worked out from variables."""

    name: str
    source: ModuleSource
    version: str | None
    is_plain: bool = True


class _Installed(NamedTuple):
    folder: Path
    source: ModuleSource | None
    version: str


def wanted_by(name: str, source: str, version: tree.Attribute | None) -> Wanted | None:
    parsed, constraint = parse_source(source), tree.string_of(version)
    return Wanted(name, parsed, constraint, not version or constraint is not None) if parsed else None


def manifest_of(root: Path) -> Path:
    return root / layout.data_folder() / "modules" / layout.MANIFEST


def is_downloaded(files: Files, folder: Path) -> bool:
    """Whether a folder is part of a copy of a remote source, which is not the user's to change."""
    return any(above.name == "modules" and layout.MANIFEST in files.names_in(above) for above in folder.parents)


def installed_folder(files: Files, caller: Path, roots: Iterable[Path], wanted: Wanted) -> Path | None:
    """Where a call's child is, by the manifest of the first of `roots` that knows the caller."""
    for root in roots:
        entries = files.derived(("manifest", root), partial(_entries, files, root))
        prefixes = [""] if caller == root else [f"{key}." for key, entry in entries.items() if entry.folder == caller]
        for entry in filter(None, (entries.get(prefix + wanted.name) for prefix in prefixes)):
            if entry.source == wanted.source and is_selected_by(entry.version, wanted.version):
                return entry.folder
    return None


def _entries(files: Files, root: Path) -> dict[str, _Installed]:
    try:
        return {
            entry["Key"]: _Installed(
                files.real(root / entry["Dir"].replace("\\", "/")),
                parse_source(entry["Source"]),
                entry.get("Version", ""),
            )
            for entry in json.loads(str(files.read(manifest_of(root))))["Modules"]
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}
