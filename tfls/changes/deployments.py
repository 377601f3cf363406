"""What has a state of its own: a root module in one environment, or a Terragrunt unit."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.inference.wording import message_of
from tfls.plan.planning import Plan, Refusal, plan_of
from tfls.scenarios.given_inputs import InputError, with_options
from tfls.scenarios.listing import choices_for, exactly, is_for
from tfls.scenarios.scenario import Scenario, settings_from
from tfls.scenarios.units import inputs_of
from tfls.syntax import tree
from tfls.syntax.document import items_of
from tfls.values import model as values
from tfls.values.model import Value
from tfls.workspace.call_graph import Role
from tfls.workspace.other_roots import backends_in
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.workspace import Workspace


class Deployment(NamedTuple):
    """`folder` is the root module's or the unit's. A unit whose module cannot be read has no `scenario`."""

    folder: Path
    name: str
    module: Module
    scenario: Scenario | None

    def plan(self, workspace: Workspace) -> Plan:
        unit = workspace.terragrunt.unit_at(self.folder)
        if not self.scenario:
            why = "its module cannot be read; `tfls check --list-unchecked` says why"
            return plan_of(self.module.generic, why, _given_by(workspace, unit) if unit else None)
        configs = workspace.terragrunt.configs_of(unit) if unit else []
        files = (*self.scenario.files, *(config.document for config in configs))
        why = next((f"`{file.path.name}` cannot be read" for file in files if file.is_damaged), "")
        plan = plan_of(exactly(workspace, self.module, self.scenario), why)
        plan.refusals += _refused_inputs(workspace, self.scenario.completed or self.module, self.scenario, unit)
        return plan

    def continued(self, workspace: Workspace) -> "Deployment | None":
        """The same environment of a root whose code no longer names it. Its state is there all the same."""
        old = self.scenario
        if not old or old.origin not in ("tfvars", "workspace") or not workspace.is_module(self.folder):
            return None
        module = workspace.module(self.folder)
        own = [file.path for file in old.files if file not in self.module.sources.automatic_tfvars]
        if not all(isinstance(workspace.files.read(path), str) for path in own):
            return None
        parsed = (workspace.document(path, module.environment.versions.in_use.dialect) for path in own)
        files = (*module.sources.automatic_tfvars, *parsed)
        scenario = replace(old, settings=settings_from(module, items_of(files)), files=files)
        return Deployment(self.folder, self.name, module, scenario)

    def backend(self) -> object:
        """By which one that has moved to another folder is known again."""
        found = [backend for document in self.module.sources.documents for backend in backends_in(document)]
        return found and found[0][1] and (self.name, found[0][0], *sorted(found[0][1].items()))


def deployments_in(workspace: Workspace, folder: Path) -> Iterator[Deployment]:
    """A module that nothing calls is taken for a root, since no other plan would show its changes."""
    units = workspace.terragrunt.units_in(folder)
    yield from (_of_a_unit(workspace, unit) for unit in units)
    if units or not workspace.is_module(folder) or workspace.calls.units_running(folder):
        return
    module = workspace.module(folder)
    if not workspace.is_called(folder) or workspace.calls.role(module) is Role.DEPLOYED:
        yield from (Deployment(folder, one.name, module, one) for one in _environments(workspace, module))


def _refused_inputs(workspace: Workspace, module: Module, scenario: Scenario, unit: Config | None) -> list[Refusal]:
    """Terraform may well be given in the clear a file that tfls cannot read, and 0.11 takes more in one."""
    is_readable = all(isinstance(workspace.files.read(file.path), str) for file in scenario.files)
    if not is_readable or module.environment.versions.in_use.is_legacy:
        return []
    try:
        with_options(module, scenario, [], {})
    except InputError as error:
        return [Refusal("", error.reason, error.source)] if isinstance(error.source, tree.Node) else []
    memos = inputs.memos if unit and (inputs := inputs_of(workspace, unit)) else []
    failing = ((memo.unit, failure) for memo in memos if (failure := memo.sure_failure))
    return [Refusal(given.address, message_of(failure), given.name_place, failure) for given, failure in failing]


def _given_by(workspace: Workspace, unit: Config) -> Value | None:
    """None where its source is not known, and so may be a module that has changed."""
    source, inputs = workspace.terragrunt.source(unit).text, unit.inputs()
    return values.object_of({"source": values.string(source), "inputs": inputs}) if source else None


def _of_a_unit(workspace: Workspace, unit: Config) -> Deployment:
    inputs = inputs_of(workspace, unit)
    if not inputs:
        return Deployment(unit.folder, "unit", unit.module, None)
    return Deployment(unit.folder, inputs.scenario.name, inputs.module, inputs.scenario)


def _environments(workspace: Workspace, module: Module) -> list[Scenario]:
    """Beside tfvars to choose from, the defaults are one only if `terraform.tfvars` makes them whole."""
    defaults, *others = choices_for(workspace, module)
    others = [one for one in others if one.origin == "workspace" or is_for(module, one)]
    is_whole = bool(defaults.files) and defaults.values(module).keys() >= module.inputs().keys()
    return [defaults] * (is_whole or all(one.origin == "workspace" for one in others)) + others
