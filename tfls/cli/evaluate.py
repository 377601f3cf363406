"""`tfls eval`."""

import argparse
import json
from collections.abc import Iterator
from typing import cast

from tfls import limits
from tfls.cli.expressions import chosen_evaluation, chosen_module, unit_for
from tfls.cli.output import printable, warn
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.plan import showing
from tfls.plan.results import ValueOrError, evaluated, instance_keys


def evaluate(options: argparse.Namespace) -> int:
    workspace, module = chosen_module(options)
    evaluation = chosen_evaluation(workspace, module, options)
    module = cast(Module, evaluation.module)
    named = [unit for kind in ("local", "output") for unit in module.graph.of_kind(kind) if unit.owns_address]
    units = {text: _unit(module, text) for text in options.expressions} or {unit.address: unit for unit in named}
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
    return 2 if workspace.problems else int(any(result.error for result in results.values()))


def _unit(module: Module, text: str) -> Unit:
    unit = module.graph.declared.get(text)
    return unit if unit and unit.kind in ("local", "output") else unit_for(module, text)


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
