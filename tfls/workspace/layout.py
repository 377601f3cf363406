"""Which files make up a module, and which folders are modules."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_CONFIGURATION = (".tf", ".tf.json", ".tofu", ".tofu.json")
_VARIABLES = (".tfvars", ".tfvars.json")
_DEFAULT_VARIABLES = ("terraform.tfvars", "terraform.tfvars.json")


def is_configuration(name: str) -> bool:
    return name.endswith(_CONFIGURATION) and not name.startswith((".", "#"))


def is_tfvars(name: str) -> bool:
    return name.endswith(_VARIABLES) and not name.startswith("#")


def is_installed(path: Path) -> bool:
    """Whether a path is in a module that `terraform init` downloaded."""
    return ".terraform" in path.parts


def configuration_among(names: Iterable[str]) -> list[str]:
    """As in OpenTofu, `x.tofu` takes the place of `x.tf`."""
    found = list(filter(is_configuration, names))
    twins = {".tf".join(name.rsplit(".tofu", 1)) for name in found if name.endswith((".tofu", ".tofu.json"))}
    return [name for name in found if name not in twins]


def automatic_tfvars_among(names: list[str]) -> list[str]:
    """In the order that Terraform loads them."""
    automatic = [name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json"))]
    return [*(name for name in _DEFAULT_VARIABLES if name in names), *automatic]


def file_names(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if not entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def module_folders(root: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """Every module under `root`. Links to folders are not followed, so a loop of them costs nothing."""
    for top, folders, names in os.walk(root):
        folder = Path(top)
        folders[:] = sorted(
            name for name in folders if not _is_skipped(folder, name) and not is_excluded(folder / name)
        )
        if any(is_configuration(name) or is_tfvars(name) for name in names):
            yield folder


def _is_skipped(parent: Path, name: str) -> bool:
    is_stack_copy = name == "assets" and parent.parent.name == "stacks" and parent.parent.parent.suffix == ".out"
    return name.startswith(".") or name == "node_modules" or is_stack_copy
