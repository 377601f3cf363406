"""The value of what is under the cursor, in the chosen scenario."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.ide.cursor import Cursor
from tfls.ide.scenarios import ScenarioChoice
from tfls.inference.modules.evaluation import Evaluation
from tfls.plan import showing
from tfls.plan.results import evaluated
from tfls.scenarios.given_inputs import InputError
from tfls.scenarios.scenario import DEFAULTS
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.model import Value

_MOST_LINES = 12
_MOST_SAMPLES = 4
_WIDTH = 80


class Shown(NamedTuple):
    """A sentence, with code in backticks, and the HCL that follows it."""

    caption: str
    code: str = ""


def shown_value(cursor: Cursor, node: tree.Node, scenarios: ScenarioChoice, is_whole: bool = False) -> Shown | None:
    """None where there is no more to say than the text and the type do."""
    unit, scenario = cursor.unit, scenarios.current(cursor.module)
    node = node if unit and node is unit.name_place else _giving(cursor, node)
    if not unit or unit.kind == "assignment" or isinstance(node, tree.Literal):
        return None
    named = scenario.description if scenario.name == DEFAULTS else f"`{excerpt(scenario.name, _WIDTH)}`"
    try:
        evaluations = scenarios.evaluations(cursor.module)
    except InputError as error:
        return Shown(f"No value with {named}: {error}.")
    if node is unit.name_place and unit.owns_address:
        results = [evaluated(evaluation, evaluation.module.graph.units[unit.key]) for evaluation in evaluations]
        if failure := next((result.error for result in results if result.error), None):
            return Shown(f"It fails with {named}: {failure}.")
        found = [result.value for result in results]
    else:
        found = [value for evaluation in evaluations for value in _values_of(cursor, node, evaluation)]
    if not any(map(showing.says_something, found)):
        return None
    if len(found) == 1:
        text = showing.as_hcl(found[0])
        return Shown(f"With {named}:", text if is_whole else _cut(text))
    if is_whole:
        return Shown(f"With {named}, in turn:", "\n".join(map(showing.as_hcl, found)))
    lines = [showing.as_line(value, _WIDTH) for value in found[:_MOST_SAMPLES]]
    more = [f"# and {len(found) - len(lines)} more"] if len(found) > len(lines) else []
    return Shown(f"With {named}, in turn:", "\n".join([*lines, *more]))


def _giving(cursor: Cursor, node: tree.Node) -> tree.Node:
    """The expression that a key is set to, or else the node itself."""
    keyed = (around for around in cursor.nodes if isinstance(around, tree.Attribute | tree.Entry))
    is_name = isinstance(node, tree.Word | tree.Literal)
    return next((around.value for around in keyed if around.key is node and is_name), node)


def _values_of(cursor: Cursor, node: tree.Node, evaluation: Evaluation) -> Iterator[Value]:
    """One for each time that it is evaluated."""
    found: list[Value] = []
    units = evaluation.module.graph.units
    # A resource's value goes over the arguments that its body does.
    for unit in (units[unit.key] for unit in cursor.units if unit.kind != "resource" and unit.key in units):
        evaluation.watched(unit, lambda seen, value: found.extend([value] if seen is node else ()))
    return (cursor.public(node, value) for value in found)


def _cut(text: str) -> str:
    lines = text.split("\n")
    kept = [line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…" for line in lines[:_MOST_LINES]]
    return "\n".join([*kept, f"# and {len(lines) - len(kept)} more lines"] if len(lines) > len(kept) else kept)
