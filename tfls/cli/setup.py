"""What a command works on, as plain data that a worker process can be handed."""

import argparse
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tfls.checking.rule_names import RULE_NAMES
from tfls.cli.usage import UsageError
from tfls.workspace.files import canonical
from tfls.workspace.settings import Overrides
from tfls.workspace.workspace_files import WorkspaceFiles, repository_root

if TYPE_CHECKING:
    from tfls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Setup:
    roots: tuple[Path, ...]
    overrides: Overrides

    @classmethod
    def of(cls, options: argparse.Namespace, paths: Iterable[Path]) -> "Setup":
        """The workspace is each path's git checkout; else the current folder, if the path is in it; else the path."""
        here = canonical(Path.cwd())
        folders = [path if path.is_dir() else path.parent for path in paths]
        roots = (repository_root(folder) or (here if folder.is_relative_to(here) else folder) for folder in folders)
        schemas = options.schemas and existing(options.schemas)
        overrides = Overrides(
            options.terraform_version,
            schemas,
            shows_secrets=options.show_sensitive,
            keeps_formulas=options.command in ("plan", "diff"),
        )
        return cls(tuple(dict.fromkeys(roots)), overrides)

    def files(self) -> WorkspaceFiles:
        return WorkspaceFiles(self.roots, self.overrides, RULE_NAMES)

    def workspace(self, buffers: Mapping[Path, str] | None = None) -> "Workspace":
        # A check whose results are all cached never loads the inference.
        from tfls.workspace.workspace import Workspace

        workspace = Workspace(self.roots, self.overrides, RULE_NAMES, knows_all_callers=True)
        workspace.files.buffers.update(buffers or {})
        return workspace


def existing(path: Path) -> Path:
    if not os.path.lexists(path):
        raise UsageError(f"{path}: no such file or folder")
    return canonical(path)


def shown(path: Path) -> str:
    """Relative to the current folder where it can be, with `/`."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:
        return path.as_posix()
