"""What a fresh checkout lacks through no fault of its own."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfls.language import file_kinds
from tfls.workspace.files import Files
from tfls.workspace.searches import search
from tfls.workspace.settings import Pattern

_SUBMODULE_PATH = re.compile(r'(?m)^\s*path\s*=\s*"?([^"\r\n]*[^"\s])')


def may_come_later(files: Files, path: Path) -> bool:
    """Whether what is missing lies in a git submodule, behind a dangling link, or where git is told to look away."""
    real = files.real(path)
    is_dangling = files.searched(_is_behind_dangling_link, path)
    return is_dangling or _is_in_empty_submodule(files, real) or _is_ignored(files, real)


@search
def _is_behind_dangling_link(path: Path) -> bool:
    return any(os.path.islink(place) and not os.path.exists(place) for place in (path, *path.parents))


@search
def is_outside(path: Path, member: Path, roots: Iterable[Path]) -> bool:
    """Whether a path leaves the git checkout that holds `member`, as one to a sibling repository does.

    Without git, it must leave the workspace for a folder that is not there either.
    """
    top = next((parent for parent in (member, *member.parents) if os.path.exists(parent / ".git")), None)
    if top:
        return not path.is_relative_to(top)
    return not any(map(path.is_relative_to, roots)) and not os.path.isdir(path.parent)


def _is_in_empty_submodule(files: Files, path: Path) -> bool:
    lists = ((at.parent, text) for at, text in files.upwards(path.parent, ".gitmodules") if isinstance(text, str))
    submodules = (base / name for base, text in lists for name in _SUBMODULE_PATH.findall(text))
    return any(path.is_relative_to(submodule) and not files.names_in(submodule) for submodule in submodules)


def ignored_code(files: Files, folder: Path) -> list[str]:
    """The patterns by which git ignores `.tf` files of a folder that are not there. Overrides declare nothing."""
    present, found = files.names_in(folder), []
    for pattern in _ignored(files, folder):
        name = pattern.text.rpartition("/")[2]
        is_code = file_kinds.is_configuration(name) and "override" not in name
        if is_code and pattern.matches(folder / name) and not fnmatch.filter(present, name):
            found.append(name)
    return found


def _is_ignored(files: Files, path: Path) -> bool:
    return any(pattern.matches(path) for pattern in _ignored(files, path.parent))


def _ignored(files: Files, folder: Path) -> Iterator[Pattern]:
    lists = ((at.parent, text) for at, text in files.upwards(folder, ".gitignore") if isinstance(text, str))
    lines = ((base, line.strip()) for base, text in lists for line in text.splitlines())
    return (Pattern(base, line) for base, line in lines if line and line[0] not in "#!")
