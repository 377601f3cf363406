"""The module, the inputs and the expressions that `type`, `eval` and `plan` are asked about."""

import argparse
import os
from pathlib import Path

from tfls.cli.output import warn
from tfls.cli.setup import Setup, existing
from tfls.cli.usage import UsageError
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit, expression_unit
from tfls.plan.results import unmet_validations
from tfls.scenarios.given_inputs import Assignment, InputError, environment_as_spelt, tfvars_name, with_options
from tfls.scenarios.listing import choices_for, defaults_of, exactly, meant_by
from tfls.scenarios.scenario import Scenario
from tfls.scenarios.units import inputs_of
from tfls.syntax.document import Document, parse, parse_expression
from tfls.workspace.files import read_text
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.workspace import Workspace

_MOST_NAMED = 5


def chosen_module(options: argparse.Namespace) -> tuple[Workspace, Module]:
    """That of `-C`. An expression may be tried in a folder that is no module."""
    folder = existing(options.folder)
    if not folder.is_dir():
        raise UsageError(f"{options.folder}: a module is a folder")
    workspace = Setup.of(options, [folder]).workspace()
    unit = unit_in(workspace, folder)
    module = workspace.terragrunt.module_of(unit) if unit else workspace.as_deployed(folder)
    if not module:
        raise UsageError(f"the module of the unit in `{options.folder}` cannot be read; `tfls check` says why")
    if not options.expressions and not module.sources.documents:
        warn(f"there are no Terraform files in `{options.folder}`; name a module with `-C`")
    workspace.read_schema_files(folder)
    return workspace, module


def unit_in(workspace: Workspace, folder: Path) -> Config | None:
    return next((unit for unit in workspace.terragrunt.units_in(folder) if unit.folder == folder), None)


def chosen_evaluation(workspace: Workspace, module: Module, options: argparse.Namespace) -> Evaluation:
    """In the scenario that is named, or else that of the folder's unit, with any `--var` and `--var-file` on top."""
    scenario = _scenario(workspace, module, options)
    module = scenario.completed or module
    given = [_file(module, one) if isinstance(one, Path) else _assignment(one) for one in options.inputs]
    try:
        inputs, warnings = with_options(module, scenario, given, environment_as_spelt())
    except InputError as error:
        raise UsageError(str(error)) from None
    evaluation = exactly(workspace, module, inputs, os.environ)
    for warning in (*warnings, *unmet_validations(evaluation)):
        warn(warning)
    if unset := [f"`{name}`" for name in module.inputs() if name not in inputs.values(module)]:
        more = f" and {len(unset) - _MOST_NAMED} more" if len(unset) > _MOST_NAMED else ""
        warn(f"no value for {', '.join(unset[:_MOST_NAMED])}{more}; give one with --var or --var-file")
    if module.is_damaged():
        warn("the module has syntax errors, which `tfls check` shows")
    return evaluation


def _scenario(workspace: Workspace, module: Module, options: argparse.Namespace) -> Scenario:
    if options.scenario is None:
        unit = unit_in(workspace, existing(options.folder))
        inputs = unit and inputs_of(workspace, unit)
        return inputs.scenario if inputs else defaults_of(module)
    choices = choices_for(workspace, module)
    if len(meant := meant_by(options.scenario, choices)) == 1:
        return meant[0]
    names = ", ".join(one.name for one in meant or choices)
    if meant:
        raise UsageError(f"`{options.scenario}` may mean several scenarios: {names}")
    raise UsageError(f"there is no scenario `{options.scenario}` here, only: {names}")


def unit_for(module: Module, text: str) -> Unit:
    document = parse_expression(text, module.environment.versions.in_use.is_legacy)
    if fault := document.first_fault:
        raise UsageError(f"cannot read `{text}`: {fault.message or f'invalid escaping in `{fault.place.text}`'}")
    return expression_unit(document.whole)


def _assignment(text: str) -> Assignment:
    name, sign, value = text.partition("=")
    if not sign or not name:
        raise UsageError(f"--var {text}: expected NAME=VALUE")
    return Assignment(name, value)


def _file(module: Module, named: Path) -> Document:
    """Found from the current folder, or else from the module's, as after Terraform's `-chdir`."""
    path = named if os.path.lexists(named) else module.environment.folder / named
    text = read_text(path)
    if not isinstance(text, str):
        raise UsageError(f"--var-file {named}: {text.reason}")
    return parse(tfvars_name(path), text, module.environment.versions.in_use.is_legacy)
