"""The one list of a module's scenarios, from which checks, hover, `eval` and proofs all choose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.language.name_heuristics import holds_only_settings
from tfls.reachability import reachable
from tfls.scenarios.runs import runs_of
from tfls.scenarios.scenario import DEFAULTS, Scenario, evaluation_of, settings_from
from tfls.scenarios.units import inputs_of
from tfls.scenarios.workspaces import NamedWorkspaces
from tfls.syntax.document import items_of
from tfls.workspace import layout
from tfls.workspace.call_graph import Role
from tfls.workspace.workspace import Workspace


def scenarios_of(workspace: Workspace, module: Module) -> list[Scenario]:
    """Those that a module is checked with: its defaults and automatic tfvars, each environment, and its tests' runs."""

    def find() -> list[Scenario]:
        if module.environment.terragrunt:
            return []
        runs = (run.scenario for run in runs_of(workspace, module) if run.target is module and run.scenario)
        return [defaults_of(module), *_own_environments(workspace, module), *dict.fromkeys(runs)]

    return workspace.files.remembered(("scenarios", module), find)


def choices_for(workspace: Workspace, module: Module) -> list[Scenario]:
    """Those that a user may choose: the defaults, each environment, and each Terragrunt unit that runs the module."""
    own = (one for one in scenarios_of(workspace, module)[1:] if one.origin != "run")
    units = (inputs_of(workspace, unit) for unit in workspace.calls.units_running(module.environment.folder))
    return [defaults_of(module), *own, *(unit.scenario for unit in units if unit)]


def meant_by(name: str, choices: Sequence[Scenario]) -> list[Scenario]:
    """The one with that name, or else all that have it as their end or as one of their words."""

    def is_meant(whole: str) -> bool:
        words = whole.removeprefix("workspace.").partition(".tfvars")[0].split("/")
        return name in words or whole.endswith(f"/{name}")

    return [one for one in choices if one.name == name] or [one for one in choices if is_meant(one.name)]


def defaults_of(module: Module) -> Scenario:
    files = tuple(module.sources.automatic_tfvars)
    return Scenario(DEFAULTS, "defaults", settings_from(module, items_of(files)), files)


def environments_of(workspace: Workspace, module: Module) -> list[Scenario]:
    """All that a module is deployed with. Only one with a backend or units is known to have no other users."""
    if workspace.calls.role(module) is not Role.DEPLOYED:
        return []
    defaults, *others = workspace.files.remembered(("choices", module), lambda: choices_for(workspace, module))
    named = [one for one in others if one.origin == "unit" or is_for(module, one)]
    return named or [defaults] * bool(defaults.files)


def exactly(
    workspace: Workspace, module: Module, scenario: Scenario, environment: Mapping[str, str] | None = None
) -> Evaluation:
    """One run of Terraform, in the scenario's workspace or else the one that is selected."""
    selected = workspace.files.read(module.environment.folder / layout.data_folder() / "environment")
    name = (environment or {}).get("TF_WORKSPACE") or (selected.strip() if isinstance(selected, str) else "")
    return evaluation_of(module, replace(scenario, workspace=scenario.workspace or name or "default"), is_exact=True)


def every_use(workspace: Workspace, folders: Sequence[Path]) -> Iterator[tuple[str, Evaluation]]:
    """Each exact evaluation of these modules, on their own or through callers, with words for where it starts."""
    above = reachable(folders, workspace.calls.callers)
    for root in map(workspace.module, above):
        starts = [(root, one) for one in (*scenarios_of(workspace, root), *choices_for(workspace, root))]
        starts += [(run.target, run.scenario) for run in runs_of(workspace, root) if run.target and run.scenario]
        for module, scenario in {(module, one.name): (module, one) for module, one in starts}.values():
            for evaluation in _below(exactly(workspace, module, scenario), set(above)):
                if evaluation.module.environment.folder in folders:
                    yield f"`{root.environment.folder.name}` with {scenario.phrase}", evaluation


def _below(evaluation: Evaluation, wanted: set[Path]) -> Iterator[Evaluation]:
    yield evaluation
    for call, child in cast(Module, evaluation.module).children():
        for one in evaluation.children(call.arguments_key) if child.environment.folder in wanted else ():
            yield from _below(one, wanted)


def _own_environments(workspace: Workspace, module: Module) -> Iterator[Scenario]:
    """A workspace goes with the tfvars of its name."""
    names = module.kept(NamedWorkspaces).of(module)
    unused = names = [] if names and workspace.is_called(module.environment.folder) else names
    for name, layers in module.sources.environments.items():
        files, words = (*module.sources.automatic_tfvars, *layers), name.partition(".tfvars")[0].split("/")
        own = next((word for word in reversed(words) if word in names), None)
        unused = [other for other in unused if other != own]
        yield Scenario(name, "tfvars", settings_from(module, items_of(files)), files, own)
    for name in unused:
        yield replace(defaults_of(module), name=f"workspace.{name}", origin="workspace", workspace=name)


def is_for(module: Module, scenario: Scenario) -> bool:
    """A backend's settings are kept in files of this kind too."""
    own = [file for file in scenario.files if file not in module.sources.automatic_tfvars]
    return any(item.name in module.inputs() for item in items_of(own) if not holds_only_settings(item.path.name))
