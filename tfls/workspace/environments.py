"""The tfvars files that go on top of a module's automatic ones, by the name of each scenario."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tfls.language import file_kinds
from tfls.language.name_heuristics import holds_only_settings, is_library_folder
from tfls.language.spelling import closest_name
from tfls.language.unrendered import is_unrendered
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of
from tfls.workspace import layout
from tfls.workspace.tfvars_files import layered_for, listed_for
from tfls.workspace.workspace_files import WorkspaceFiles


def environments_for(
    workspace: WorkspaceFiles,
    folder: Path,
    configuration: Sequence[Document],
    parse: Callable[[Path], Document],
    is_called: Callable[[Path], bool],
) -> dict[str, list[Document]]:
    """A file beside the module, or listed for it, is its own. One that only lies below it must fit it too, and best."""
    files, settings = workspace.files, workspace.settings(folder)

    def usable(paths: Sequence[Path]) -> list[Path]:
        readable = (path for path in paths if workspace.readable(path, folder) or path.parent == folder)
        return [path for path in readable if not is_unrendered(str(files.read(path)))]

    names, taken_up = files.names_in(folder), workspace.taken_up(folder, file_kinds.is_tfvars)
    own = usable([folder / name for name in file_kinds.named_tfvars_among(names)] + listed_for(files, settings, folder))
    below = usable(files.searched(layout.tfvars_below, folder)) if configuration else []
    below = [path for path in below if not holds_only_settings(path.name)]
    layered = {name: usable(paths) for name, paths in layered_for(files, settings, folder).items()}
    variables = _variables(configuration) if below or taken_up or layered else set()
    layered = {name: paths for name, paths in layered.items() if any(_fit(parse(at), variables) for at in paths)}
    layered = {} if layered and (is_library_folder(folder) or is_called(folder)) else layered
    layered = _that_deploy(layered, configuration, parse)
    below = [path for path in below if _fit(parse(path), variables) >= 0.5]
    rivals = list(_roots_in(workspace, folder, parse, is_called)) if below else []
    own += [path for path in below if not _is_for_another(parse(path), configuration, rivals)]
    own += [path for path in taken_up if path.parent == folder or _may_be_for(parse(path), variables)]
    taken = {folder / name for name in file_kinds.automatic_tfvars_among(names)}.union(*layered.values())
    single = {relative(path, folder): [path] for path in own if path not in taken}
    return {name: list(map(parse, paths)) for name, paths in (layered | single).items()}


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _variables(configuration: Sequence[Document]) -> set[str]:
    return {block.labels[0].name for block in tree.blocks_named(items_of(configuration), "variable") if block.labels}


def _required(configuration: Sequence[Document]) -> set[str]:
    blocks = (block for block in tree.blocks_named(items_of(configuration), "variable") if block.labels)
    return {block.labels[0].name for block in blocks if not tree.attribute_named(block.items, "default")}


def _that_deploy(
    layered: dict[str, list[Path]], configuration: Sequence[Document], parse: Callable[[Path], Document]
) -> dict[str, list[Path]]:
    """Not an environment that lacks a layer, and with it a required variable that every whole one sets."""
    most = max(map(len, layered.values()), default=0)
    given = {name: {item.name for path in paths for item in parse(path).items} for name, paths in layered.items()}
    whole = (given[name] for name, paths in layered.items() if len(paths) == most)
    needed = _required(configuration).intersection(*whole) if layered else set()
    return {name: paths for name, paths in layered.items() if needed <= given[name]}


def _fit(tfvars: Document, variables: set[str]) -> float:
    """The share of its names that are variables, or slips for one."""
    names = [item.name for item in tfvars.items]
    return sum(name in variables or bool(closest_name(name, sorted(variables))) for name in names) / max(len(names), 1)


def _roots_in(
    workspace: WorkspaceFiles, folder: Path, parse: Callable[[Path], Document], is_called: Callable[[Path], bool]
) -> Iterator[list[Document]]:
    """The configuration of each subfolder that nothing calls."""
    for inner in (folder / name for name in workspace.files.searched(layout.folder_names, folder) if name[0] != "."):
        names = [name for name in workspace.files.names_in(inner) if file_kinds.is_configuration(name)]
        if names and not is_called(inner):
            yield [parse(inner / name) for name in names]


def _is_for_another(tfvars: Document, own: Sequence[Document], rivals: Sequence[Sequence[Document]]) -> bool:
    """Whether another root declares more of its names, or as many and is left with fewer that must still be set."""
    names = {item.name for item in tfvars.items}

    def rank(configuration: Sequence[Document]) -> tuple[int, int]:
        return len(names & _variables(configuration)), -len(_required(configuration) - names)

    return any(rank(rival) > rank(own) for rival in rivals)


def _may_be_for(tfvars: Document, variables: set[str]) -> bool:
    return tfvars.is_damaged or not tfvars.items or bool(_fit(tfvars, variables))
