"""Which folders are modules."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls.language.file_kinds import automatic_tfvars_among, is_configuration, is_test, is_tfvars, named_tfvars_among
from tfls.workspace.searches import search

MANIFEST = "modules.json"
TERRAGRUNT_UNIT = "terragrunt.hcl"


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
    """Every module under `root`."""
    for folder, names in walk(root, is_excluded):
        if any(is_configuration(name) or is_tfvars(name) for name in names):
            yield folder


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
    """Those in the folders below a module that are no modules themselves."""
    listings = walk(module, lambda inner: any(map(is_configuration, file_names(inner))))
    below = [(folder, sorted(names)) for folder, names in listings if folder != module]
    return [at / name for at, names in below for name in (*automatic_tfvars_among(names), *named_tfvars_among(names))]


@search
def terragrunt_files(*roots: Path) -> list[Path]:
    """Terragrunt's files, which may have any name."""
    listings = [(folder, names) for root in roots for folder, names in walk(root, lambda _: False)]
    paths = [folder / name for folder, names in listings for name in names if name.endswith(".hcl")]
    own = [path for path in paths if not path.name.startswith(".") and not is_test(path.name)]
    return own if any(path.name == TERRAGRUNT_UNIT for path in own) else []


def _is_skipped(parent: Path, name: str) -> bool:
    """A name such as `{{project}}` is that of a template for new projects."""
    is_stack_copy = name == "assets" and parent.parent.name == "stacks" and parent.parent.parent.suffix == ".out"
    is_downloaded = name == "node_modules" or (name == "modules" and (parent / name / MANIFEST).exists())
    return name.startswith((".", "{{")) or is_stack_copy or is_downloaded
