"""Which folders are modules."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls.language.file_kinds import automatic_tfvars_among, is_configuration, is_tfvars, named_tfvars_among
from tfls.language.terragrunt import STACK_FILE, UNIT_FILE
from tfls.workspace.searches import search

MANIFEST = "modules.json"
_MARKS_OF_A_UNIT = {UNIT_FILE, STACK_FILE}
_NO_ENVIRONMENTS = {"tests", "examples", "fixtures", "testdata"}


def data_folder() -> str:
    """Where `terraform init` puts what it downloads, from the root module."""
    return os.environ.get("TF_DATA_DIR") or ".terraform"


@search
def file_names(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if not entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def module_folders(root: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """Every module under `root`, and every Terragrunt unit."""
    for folder, names in walk(root, is_excluded):
        if any(map(makes_a_module, names)):
            yield folder


def makes_a_module(name: str) -> bool:
    return is_configuration(name) or is_tfvars(name) or name in _MARKS_OF_A_UNIT


def walk(root: Path, is_excluded: Callable[[Path], bool]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files. Links to folders are not followed, so a loop of them costs nothing."""
    for top, folders, names in os.walk(root):
        folder = Path(top)
        folders[:] = sorted(
            name for name in folders if not _is_skipped(folder, name) and not is_excluded(folder / name)
        )
        yield folder, names


@search
def tfvars_below(module: Path) -> list[Path]:
    """Those in the folders below a module that are no modules or units themselves."""

    def is_another(folder: Path) -> bool:
        has_code = any(is_configuration(name) or name in _MARKS_OF_A_UNIT for name in file_names(folder))
        return has_code or folder.name in _NO_ENVIRONMENTS

    below = [(folder, sorted(names)) for folder, names in walk(module, is_another) if folder != module]
    return [at / name for at, names in below for name in (*automatic_tfvars_among(names), *named_tfvars_among(names))]


@search
def terragrunt_files(*roots: Path) -> list[Path]:
    """Those of units and stacks."""
    listings = (listing for root in roots for listing in walk(root, lambda _: False))
    return [folder / name for folder, names in listings for name in sorted(_MARKS_OF_A_UNIT.intersection(names))]


@search
def links_in(*roots: Path) -> list[tuple[Path, Path]]:
    """Each link to a file or a folder, with where it leads."""
    links: list[Path] = []
    for folder, _ in (listing for root in roots for listing in walk(root, lambda _: False)):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            links += (folder / entry.name for entry in entries if entry.is_symlink())
    return [(link, Path(os.path.realpath(link))) for link in sorted(links)]


def _is_skipped(parent: Path, name: str) -> bool:
    """A name such as `{{project}}` is that of a template for new projects."""
    is_stack_copy = name == "assets" and parent.parent.name == "stacks" and parent.parent.parent.suffix == ".out"
    is_downloaded = name == "node_modules" or (name == "modules" and (parent / name / MANIFEST).exists())
    return name.startswith((".", "{{")) or is_stack_copy or is_downloaded


@search
def folder_names(folder: Path) -> list[str]:
    return sorted(next(os.walk(folder), ("", [], []))[1])
