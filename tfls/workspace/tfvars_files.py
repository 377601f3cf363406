"""Which tfvars files lie where a module's environments would. Whether one fits the module is not asked here."""

import glob
import re
from pathlib import Path

from tfls.language import file_kinds
from tfls.workspace.files import Files
from tfls.workspace.searches import search
from tfls.workspace.settings import Settings

_PLACEHOLDER = re.compile(r"(\{env\}|\{module\})")


def listed_for(files: Files, settings: Settings, module: Path) -> list[Path]:
    """By `var-files`."""
    paths = (module / name for pattern in settings.var_files for name in files.searched(globbed, module, pattern))
    return [files.real(path) for path in paths if file_kinds.is_tfvars(path.name)]


def layered_for(files: Files, settings: Settings, module: Path) -> dict[str, list[Path]]:
    """By `environment-files`, for each `{env}` that any pattern finds."""
    found = [_matches(files, pattern.folder, pattern.text, module.name) for pattern in settings.environment_files]
    names = sorted({name for paths in found for name in paths if name})
    return {name: [paths.get(name) or paths[""] for paths in found if name in paths or "" in paths] for name in names}


def _matches(files: Files, folder: Path, pattern: str, module: str) -> dict[str, Path]:
    """A pattern with no `{env}` gives its file under the empty name."""
    pieces = [module if piece == "{module}" else piece for piece in _PLACEHOLDER.split(pattern.removeprefix("./"))]
    wildcard = "".join("*" if piece == "{env}" else glob.escape(piece) for piece in pieces)
    same_name = "".join(r"(?:\1)" if piece == "{env}" else re.escape(piece) for piece in pieces)
    spelling = re.compile(same_name.replace(r"(?:\1)", "([^/]+)", 1) + "()")
    matches = (spelling.fullmatch(Path(name).as_posix()) for name in files.searched(globbed, folder, wildcard))
    return {match[1]: files.real(folder / match[0]) for match in matches if match}


@search
def globbed(folder: Path, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=folder))
