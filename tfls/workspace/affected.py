"""The modules and units whose findings a change to some files may alter."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tfls.language import file_kinds
from tfls.reachability import reachable
from tfls.workspace import layout
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.other_roots import backends_in
from tfls.workspace.settings import FILE_NAME
from tfls.workspace.terragrunt.config import label_of
from tfls.workspace.terragrunt.units import home_of_unit
from tfls.workspace.workspace import Workspace


def affected_by(workspace: Workspace, folders: Iterable[Path], files: Iterable[Path]) -> list[Path]:
    """The `files` need no longer be there."""
    paths = (alias for path in files for alias in (path, *_through_links(workspace, path)))
    changed = [*folders, *(folder for path in paths for folder in _near(workspace, path))]
    running = reachable(changed, lambda folder: runners_of(workspace, folder))
    return [*filter(workspace.is_checkable, dict.fromkeys([*running, *_dependents(workspace, running)]))]


def readers_of(workspace: Workspace, path: Path) -> list[Path]:
    """Those that a file from elsewhere may count for, by the settings or by Terragrunt."""
    terragrunt = workspace.terragrunt
    if file_kinds.may_be_for_terragrunt(path.name):
        return [*dict.fromkeys(map(home_of_unit, terragrunt.units_reading(path)))]
    listing = [at for at in workspace.all_modules() if path in workspace.tfvars_for(at) and workspace.is_module(at)]
    return [*dict.fromkeys([*listing, *map(home_of_unit, terragrunt.units_naming(path))])]


def _through_links(workspace: Workspace, path: Path) -> list[Path]:
    """The other paths that lead to a file."""
    links = workspace.files.searched(layout.links_in, *workspace.roots)
    return [link / path.relative_to(target) for link, target in links if path.is_relative_to(target)]


def _near(workspace: Workspace, path: Path) -> Iterator[Path]:
    if file_kinds.is_configuration(path.name):
        yield path.parent
        return
    yield from filter(None, [workspace.home_of(path), path.parent])
    yield from map(home_of_unit, workspace.terragrunt.units_naming(path))
    yield from _naming(workspace, path)
    # What a deleted file counted for can no longer be asked.
    is_lost = file_kinds.is_tfvars(path.name) and not isinstance(workspace.files.read(path), str)
    for folder in workspace.all_modules() if is_lost else ():
        settings = workspace.settings(folder)
        yield from [folder] if settings.var_files or settings.environment_files else ()
    yield from workspace.module_folders(path.parent) if path.name == FILE_NAME else ()


def _naming(workspace: Workspace, data_file: Path) -> Iterator[Path]:
    """The modules that reach out of their folder, and have the name of the file or of a folder that it is in."""
    if not (root := workspace.root_of(data_file)):
        return
    names = data_file.relative_to(root).parts
    for path in workspace.files.remembered(
        ("reaching out", root), lambda: workspace.ask_index(CallerIndex.files_reaching_out, root)
    ):
        own, text = path.relative_to(root).parts, str(workspace.files.read(path))
        step = next((name for name, other in zip(names, own, strict=False) if name != other), names[-1])
        yield from [path.parent] if f"/{step}" in text or names[-1] in text else ()


def runners_of(workspace: Workspace, folder: Path) -> list[Path]:
    return [*workspace.possible_callers(folder), *map(home_of_unit, workspace.terragrunt.units_running(folder))]


def _dependents(workspace: Workspace, folders: list[Path]) -> Iterator[Path]:
    """Those that may read their outputs."""
    for unit in workspace.terragrunt.units():
        labels = (label_of(block) for layer in unit.layers() for block in layer.blocks("dependency"))
        yield from [home_of_unit(unit)] if not set(folders).isdisjoint(map(unit.dependency_folder, labels)) else ()
    for folder in filter(workspace.is_module, folders):
        backends = [settings for one in workspace.module(folder).sources.documents for _, settings in backends_in(one)]
        words = [text.rpartition("/")[2] for settings in backends for text in settings.values()]
        for path in workspace.ask_index(CallerIndex.state_readers, folder) if backends else ():
            yield from [path.parent] if any(word in str(workspace.files.read(path)) for word in words) else ()
