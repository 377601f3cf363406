"""The instances that providers are to judge: those of a module for any inputs, and those of each deployment."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfls.changes.deployments import Deployment, deployments_in
from tfls.checking.subjects import modules_checked_in
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.plan.planning import Instance, plan_of
from tfls.rule_context.circumstances import Circumstance
from tfls.scenarios.scenario import Scenario, Setting, evaluation_of
from tfls.values.model import ALWAYS, Value
from tfls.workspace.call_graph import Role
from tfls.workspace.workspace import Workspace

_KINDS = ("resource", "data", "ephemeral")
_ANY_INPUTS = Scenario("any inputs", "defaults", {}, is_open=True)


class Trial(NamedTuple):
    """`subject` is the module, or the file of a Terragrunt unit, whose check it belongs to. Terraform runs in `home`.

    With no `circumstance`, the instance is as it is for any inputs.
    """

    subject: Module
    root: Module
    home: Path
    instance: Instance
    unit: Unit
    circumstance: Circumstance | None


def trials_in(workspace: Workspace, folder: Path) -> Iterator[Trial]:
    """Those for any inputs come first."""
    for module in modules_checked_in(workspace, folder)[:1]:
        if module.environment.folder == folder and not module.environment.terragrunt:
            own = ((one, unit) for one, unit in _instances(module, _ANY_INPUTS) if len(one.address) == 1)
            yield from (Trial(module, module, folder, one, unit, None) for one, unit in own)
    for deployment in deployments_in(workspace, folder):
        yield from _of_a_deployment(workspace, deployment)


def _of_a_deployment(workspace: Workspace, deployment: Deployment) -> Iterator[Trial]:
    folder, _, module, scenario = deployment
    config = workspace.terragrunt.unit_at(folder)
    configs = workspace.terragrunt.configs_of(config) if config else []
    if not scenario or scenario.is_damaged or any(one.document.is_damaged for one in configs):
        return
    for instance, unit in _instances(module, _as_deployed(workspace, module, scenario)):
        circumstance = Circumstance(scenario, tuple(_calls_to(module, instance)))
        yield Trial(config.module if config else module, module, folder, instance, unit, circumstance)


def _instances(module: Module, scenario: Scenario) -> Iterator[tuple[Instance, Unit]]:
    """The workspace is unknown unless the scenario names it."""
    if not module.environment.versions.in_use.is_legacy:
        plan = plan_of(evaluation_of(module, scenario, is_exact=True), kinds=_KINDS)
        yield from ((one, one.unit) for one in plan.instances.values() if one.unit and not one.is_opaque)


def _as_deployed(workspace: Workspace, module: Module, scenario: Scenario) -> Scenario:
    """A default is unknown where it may only stand in for what a caller, a script or a pipeline sets."""
    has_real_inputs = bool(scenario.files) or scenario.origin == "unit"
    if not has_real_inputs and workspace.calls.role(module) is Role.CHILD:
        return replace(scenario, is_open=True)
    stand_ins = {
        name: Setting(variable.value, place)
        for name, variable in module.inputs().items()
        if name not in scenario.settings and variable.default and (place := variable.unit.attribute("default"))
        if (not has_real_inputs and _is_empty(variable.default)) or workspace.is_set_by_a_script(name)
    }
    return replace(scenario, settings={**scenario.settings, **stand_ins})


def _calls_to(root: Module, instance: Instance) -> Iterator[Unit]:
    module: object = root
    for leg in instance.address[:-1]:
        assert isinstance(module, Module)
        yield (call := module.graph.declared[leg.block])
        module = module.child(call)


def _is_empty(value: Value) -> bool:
    return value.null is ALWAYS or value.string == "" or value.length == 0
