"""`tfls eval`."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path

from tfls import limits
from tfls.cli.expressions import chosen_module, unit_for
from tfls.cli.output import printable, warn
from tfls.cli.usage import UsageError
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.plan import showing
from tfls.plan.results import ValueOrError, evaluated, instance_keys, unmet_validations
from tfls.scenarios.given_inputs import Assignment, InputError, tfvars_name, with_options
from tfls.scenarios.listing import defaults_of, exactly
from tfls.syntax.document import Document, parse
from tfls.workspace.files import read_text
from tfls.workspace.workspace import Workspace

_MOST_NAMED = 5


def evaluate(options: argparse.Namespace) -> int:
    workspace, module = chosen_module(options)
    named = [unit for kind in ("local", "output") for unit in module.graph.of_kind(kind) if unit.owns_address]
    units = {text: _unit(module, text) for text in options.expressions} or {unit.address: unit for unit in named}
    evaluation = _evaluation(workspace, module, options.inputs)
    results = {text: evaluated(evaluation, unit) for text, unit in units.items()}
    if options.format == "json":
        entries = (f"{json.dumps(text)}: {_json(result, options.show_sensitive)}" for text, result in results.items())
        print("{" + ",\n ".join(entries) + "}")
    else:
        _print_text(results, options)
        if not options.expressions and (instances := list(_instances(evaluation, ""))):
            print("\n" * bool(results) + "\n".join(instances))
    for problem in workspace.problems:
        warn(problem)
    return int(any(result.error for result in results.values()))


def _unit(module: Module, text: str) -> Unit:
    unit = module.graph.declared.get(text)
    return unit if unit and unit.kind in ("local", "output") else unit_for(module, text)


def _evaluation(workspace: Workspace, module: Module, given: list[Path | str]) -> Evaluation:
    options = [_file(module, one) if isinstance(one, Path) else _assignment(one) for one in given]
    try:
        inputs, warnings = with_options(module, defaults_of(module), options, os.environ)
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


def _json(result: ValueOrError, shows_secrets: bool) -> str:
    return json.dumps({"error": result.error}) if result.error else showing.as_json(result.value, shows_secrets)


def _print_text(results: dict[str, ValueOrError], options: argparse.Namespace) -> None:
    for text, result in results.items():
        if result.error:
            warn(f"{text}: {result.error}")
        shown = "(error)" if result.error else showing.as_hcl(result.value, options.show_sensitive)
        if len(options.expressions) != 1:
            print(f"{text} = {shown}")
        elif not result.error:
            print(shown)


def _instances(evaluation: Evaluation, within: str) -> Iterator[str]:
    """The addresses that each `count` and `for_each` gives, in the modules that are called too."""
    for unit in evaluation.module.graph.of_kind("resource", "call"):
        address, keys = within + unit.address, list[str]() if unit.repetition else [""]
        if unit.repetition:
            error = evaluated(evaluation, evaluation.module.graph.units[unit.instances_key]).error
            found = None if error else instance_keys(evaluation, unit)
            keys = [f"[{key}]" for key in found or ()]
            why = f"(error: {error})" if error else "(no instances)" if found == [] else _why_unknown(evaluation, unit)
            yield from map(printable, [address + key for key in keys] or [f"{address} {why}"])
        children = evaluation.children(unit.key) if unit.kind == "call" else []
        for key, child in zip(keys, children, strict=True) if len(keys) == len(children) else ():
            yield from _instances(child, f"{address}{key}.")


def _why_unknown(evaluation: Evaluation, block: Unit) -> str:
    count = evaluation.result(block.instances_key).value.number
    return showing.NOT_KNOWN if count is None else f"({count} instances, which is over {limits.INSTANCES})"
