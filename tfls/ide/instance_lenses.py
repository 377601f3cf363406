"""A line above each block with `count` or `for_each` that gives its instances in the chosen scenario."""

import functools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.ide.scenarios import ScenarioChoice
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language import file_kinds
from tfls.plan.results import evaluated, instance_keys
from tfls.plan.showing import is_marked_secret, is_wholly_known, printable
from tfls.scenarios.given_inputs import InputError
from tfls.scenarios.scenario import DEFAULTS
from tfls.syntax.tree import Node
from tfls.values.describing import excerpt

_MOST_KEYS = 5
_MOST_SOURCES = 3
_WIDTH = 100


class Lens(NamedTuple):
    place: Node
    title: str


def lens_steps(scenarios: ScenarioChoice, path: Path) -> Generator[None, None, list[Lens]]:
    """In steps between which a server can answer requests. An edit makes the rest void."""
    workspace = scenarios.workspace
    if not file_kinds.is_configuration(path.name) or workspace.versions(path.parent).in_use.is_legacy:
        return []
    module, lenses = workspace.as_deployed(path.parent), dict[Unit, Lens]()

    def add(unit: Unit) -> None:
        lenses[unit] = Lens(unit.name_place, "".join(map(printable, _title(scenarios, module, unit))))

    for unit in module.graph.of_kind("resource", "call", "detached-call"):
        if unit.repetition and unit.owns_address and unit.declaration.path == path:
            yield from workspace.pauses.steps_of(functools.partial(add, unit))
    return sorted(lenses.values(), key=lambda lens: lens.place.start)


def _title(scenarios: ScenarioChoice, module: Module, unit: Unit) -> str:
    name = scenarios.current(module).name
    with_ = "with the defaults" if name == DEFAULTS else f"with {excerpt(name, _WIDTH)}"
    try:
        evaluations = [one for one in scenarios.evaluations(module) if unit.instances_key in one.module.graph.units]
    except InputError as error:
        return f"Instances not known {with_}: {excerpt(str(error), _WIDTH)}"
    each = [instance_keys(evaluation, unit) for evaluation in evaluations]
    if None in each:
        return f"Instances not known {with_}: {_why_unknown(evaluations[each.index(None)], unit)}"
    keys = [f"[{excerpt(key, _WIDTH // 3)}]" for own in each for key in own or ()]
    count = f"{len(keys) or 'No'} instance{'s' * (len(keys) != 1)}"
    if len(evaluations) > 1:
        return f"{count} {with_}, in its {len(evaluations)} instances"
    listed = ", ".join(keys[:_MOST_KEYS] + ["…"] * (len(keys) > _MOST_KEYS))
    return f"{count} {with_}" + f": {listed}" * bool(keys)


def _why_unknown(evaluation: Evaluation, unit: Unit) -> str:
    value, error = evaluated(evaluation, evaluation.module.graph.units[unit.instances_key])
    name = unit.repetition.name if unit.repetition else ""
    if error or is_marked_secret(value):
        return f"{name} fails: {excerpt(error, _WIDTH)}" if error else f"{name} is sensitive"
    if value.number is not None:
        return "there are too many"
    sources = list(dict.fromkeys(_unknown_sources(evaluation, unit)))[:_MOST_SOURCES]
    return f"{name} reads {', '.join(sources)}" if sources else f"{name} is not known"


def _unknown_sources(evaluation: Evaluation, unit: Unit) -> Iterator[str]:
    """The nearest declarations other than locals that it reads, and that are not known."""
    units, keys = evaluation.module.graph.units, [unit.instances_key]
    for key in keys:
        for read in (read for read in units[key].reads if read in units and read not in keys):
            is_unknown = not is_wholly_known(evaluation.result(read).value)
            keys += [read] * (is_unknown and units[read].kind == "local")
            yield from [read.address] * (is_unknown and units[read].kind != "local")
