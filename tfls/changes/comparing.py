"""Plans each deployment that a change can reach, before and after it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfls.changes.deployments import Deployment, deployments_in
from tfls.language import file_kinds
from tfls.plan.changes import Changes, NotCompared, changes_between
from tfls.plan.planning import Plan
from tfls.programs.revisions import Revision
from tfls.scenarios.scenario import DEFAULTS
from tfls.workspace.affected import affected_by, readers_of
from tfls.workspace.revision_files import RevisionFiles
from tfls.workspace.workspace import Workspace


@dataclass
class Compared:
    """One deployment. It has no `after` if it is gone, and no `before` if it is new."""

    folder: Path
    name: str
    before: Plan | None
    after: Plan | None
    changes: Changes


def workspace_at(revision: Revision, now: Workspace) -> Workspace:
    files = RevisionFiles(revision.top, revision.earlier)
    return Workspace(now.roots, now.overrides, now.rule_names, knows_all_callers=True, files=files)


def compare(
    now: Workspace, revision: Revision, paths: Sequence[Path], then: Workspace | None = None
) -> Iterator[Compared]:
    """For the deployments at or below some paths, and those that a change there reaches. `now` must keep formulas."""
    then = then or workspace_at(revision, now)
    wanted = sorted({folder for side in (now, then) for folder in _wanted(side, revision, paths)})
    olds, news = (
        {(one.folder, one.name): one for at in wanted for one in deployments_in(side, at)} for side in (then, now)
    )
    news = _with_continued(now, olds, news)
    olds |= _moved_from_elsewhere(then, olds, news)
    for (folder, name), old, new in _paired(olds, news):
        before, after = old and old.plan(then), new and new.plan(now)
        if old and not new and any(at == folder for at, _ in news):
            changes = changes_between(before, before)
            changes.not_compared.append(NotCompared((), "this scenario is gone, so nothing plans what it made", False))
        else:
            changes = changes_between(before, after)
        changes.not_compared += _in_submodules(after, revision)
        yield Compared(folder, name, before, after, changes)


def _wanted(workspace: Workspace, revision: Revision, paths: Sequence[Path]) -> list[Path]:
    def among_paths(places: Iterable[Path]) -> list[Path]:
        return [place for place in places if any(map(place.is_relative_to, paths))]

    files = [path for path in revision.earlier if workspace.root_of(path) and not _is_hidden(path, revision.top)]
    submodules = list(revision.submodules)
    reached, own = _reached(workspace, files, submodules), (among_paths(files), among_paths(submodules))
    return reached if own == (files, submodules) else [*among_paths(reached), *_reached(workspace, *own)]


def _reached(workspace: Workspace, files: list[Path], submodules: list[Path]) -> list[Path]:
    shared = [path for path in files if file_kinds.is_tfvars(path.name) or file_kinds.may_be_for_terragrunt(path.name)]
    readers = [folder for path in shared for folder in readers_of(workspace, path)]
    inside = [folder for submodule in submodules for folder in workspace.module_folders(submodule)]
    return affected_by(workspace, [*readers, *inside], files)


def _is_hidden(path: Path, top: Path) -> bool:
    return any(step in (".terraform", ".terragrunt-cache", "node_modules") for step in path.relative_to(top).parts)


_Name = tuple[Path, str]


def _with_continued(
    now: Workspace, olds: dict[_Name, Deployment], news: dict[_Name, Deployment]
) -> dict[_Name, Deployment]:
    """The defaults do not take the place of tfvars files that are still there."""
    roots = {folder for folder, _ in news}
    lost = (old.continued(now) for name, old in olds.items() if name not in news and old.folder in roots)
    continued = {(one.folder, one.name): one for one in lost if one}
    with_tfvars = {one.folder for one in continued.values() if one.scenario and one.scenario.origin == "tfvars"}
    stand_ins = {(folder, DEFAULTS) for folder in with_tfvars} - olds.keys()
    return {name: one for name, one in news.items() if name not in stand_ins} | continued


def _moved_from_elsewhere(
    then: Workspace, olds: dict[_Name, Deployment], news: dict[_Name, Deployment]
) -> dict[_Name, Deployment]:
    """Those that are gone from outside the paths, and whose backend a new one has."""
    backends = {backend for name, new in news.items() if name not in olds and (backend := new.backend())}
    gone = (one for folder in then.files.folders_that_are_gone() if backends for one in deployments_in(then, folder))
    return {(one.folder, one.name): one for one in gone if one.backend() and one.backend() in backends}


def _paired(
    olds: dict[_Name, Deployment], news: dict[_Name, Deployment]
) -> Iterator[tuple[_Name, Deployment | None, Deployment | None]]:
    """One that is gone is the same as one that is new if they share a backend, or are the only such in their folder."""
    gone = {name: one for name, one in olds.items() if name not in news}
    for name, new in news.items():
        earlier = (
            name if name in olds else _earlier_name(new, gone, [one for at, one in news.items() if at not in olds])
        )
        yield name, olds[earlier] if earlier else None, new
        gone = {at: one for at, one in gone.items() if at != earlier}
    yield from ((name, old, None) for name, old in gone.items())


def _earlier_name(new: Deployment, gone: dict[_Name, Deployment], arrivals: list[Deployment]) -> _Name | None:
    beside = [name for name in gone if name[0] == new.folder]
    if len(beside) == 1 and sum(one.folder == new.folder for one in arrivals) == 1:
        return beside[0]
    return next((name for name, old in gone.items() if new.backend() and old.backend() == new.backend()), None)


def _in_submodules(plan: Plan | None, revision: Revision) -> Iterator[NotCompared]:
    for submodule in revision.submodules if plan else ():
        inside = (
            at
            for at, one in (plan.instances.items() if plan else ())
            if one.module.environment.folder.is_relative_to(submodule)
        )
        for address in dict.fromkeys(address[:-1] for address in inside):
            yield NotCompared(
                address, f"it lies in the git submodule `{submodule.name}`, which is at another commit", False
            )
