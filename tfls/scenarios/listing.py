"""The one list of a module's scenarios, from which checks, hover, `eval` and proofs all choose."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.language.name_heuristics import holds_only_settings
from tfls.reachability import reachable
from tfls.scenarios.runs import runs_of
from tfls.scenarios.scenario import DEFAULTS, Scenario, evaluation_of, settings_from
from tfls.syntax.document import Document, items_of
from tfls.workspace import layout
from tfls.workspace.call_graph import Role
from tfls.workspace.workspace import Workspace

_MOST_FILES_BELOW = 40


def scenarios_of(workspace: Workspace, module: Module) -> list[Scenario]:
    """The defaults with the automatic tfvars files, then each other tfvars file on top, and then the runs of tests."""

    def find() -> list[Scenario]:
        runs = (run.scenario for run in runs_of(workspace, module) if run.target is module and run.scenario)
        named = (_on_top(module, file) for file in module.sources.named_tfvars)
        return [defaults_of(module), *named, *dict.fromkeys(runs)]

    return workspace.files.remembered(("scenarios", module), find)


def defaults_of(module: Module) -> Scenario:
    files = tuple(module.sources.automatic_tfvars)
    return Scenario(DEFAULTS, "defaults", settings_from(module, items_of(files)), files)


def environments_of(workspace: Workspace, module: Module) -> list[Scenario]:
    """All that a module is deployed with. Only one with a backend is known to have no other users."""

    def find() -> list[Scenario]:
        below = workspace.files.searched(layout.tfvars_below, module.environment.folder)
        if len(below) > _MOST_FILES_BELOW:
            return []
        files = dict.fromkeys([*module.sources.named_tfvars, *(workspace.document(path, "modern") for path in below)])
        named = [_on_top(module, file) for file in files if _is_for(module, file)]
        return named or [defaults_of(module)] * bool(module.sources.automatic_tfvars)

    is_deployed = workspace.calls.role(module) is Role.DEPLOYED
    return workspace.files.remembered(("environments", module), find) if is_deployed else []


def exactly(
    workspace: Workspace, module: Module, scenario: Scenario, environment: Mapping[str, str] | None = None
) -> Evaluation:
    """One run of Terraform, in the workspace that is selected."""
    selected = workspace.files.read(module.environment.folder / layout.data_folder() / "environment")
    name = (environment or {}).get("TF_WORKSPACE") or (selected.strip() if isinstance(selected, str) else "")
    return evaluation_of(module, scenario, name or "default")


def every_use(workspace: Workspace, folders: Sequence[Path]) -> Iterator[tuple[str, Evaluation]]:
    """Each exact evaluation of these modules, on their own or through callers, with words for where it starts."""
    above = reachable(folders, workspace.calls.callers)
    for root in map(workspace.module, above):
        starts = [(root, one) for one in (*scenarios_of(workspace, root), *environments_of(workspace, root))]
        starts += [(run.target, run.scenario) for run in runs_of(workspace, root) if run.target and run.scenario]
        for module, scenario in {(module, one.name): (module, one) for module, one in starts}.values():
            for evaluation in _below(exactly(workspace, module, scenario), set(above)):
                if evaluation.module.environment.folder in folders:
                    yield f"`{root.environment.folder.name}` with {scenario.phrase}", evaluation


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _below(evaluation: Evaluation, wanted: set[Path]) -> Iterator[Evaluation]:
    yield evaluation
    for call, child in cast(Module, evaluation.module).children():
        for one in evaluation.children(call.arguments_key) if child.environment.folder in wanted else ():
            yield from _below(one, wanted)


def _on_top(module: Module, file: Document) -> Scenario:
    files = (*module.sources.automatic_tfvars, file)
    return Scenario(
        relative(file.path, module.environment.folder), "tfvars", settings_from(module, items_of(files)), files
    )


def _is_for(module: Module, file: Document) -> bool:
    """A backend's settings are kept in files of this kind too."""
    return not holds_only_settings(file.path.name) and any(item.name in module.inputs() for item in file.items)
