"""Whether a default only stands in for a value that is always given."""

from tfls.inference.failures import Failure
from tfls.inference.modules.units import Unit, reads_of
from tfls.inference.modules.variables import Input
from tfls.rule_context.circumstances import Circumstance
from tfls.rule_context.context import RuleContext
from tfls.syntax.tree import blocks_named
from tfls.values.model import ALWAYS, Value
from tfls.values.problems import Null


def rests_on_a_placeholder(context: RuleContext, circumstance: Circumstance, failing: Unit, failure: Failure) -> bool:
    """Whether what fails depends on a blank default of the module, which its own callers are there to replace."""
    graph, call = context.graph, circumstance.call
    if not call or circumstance.tfvars:
        return _is_left_to_a_script(context, circumstance, call or failing)
    inner = context.module_of(failing.declaration).graph
    needed = {key.address for key in inner.upstream_of(failing.key)} if failing.key in inner.units else set()
    arguments = [item for item in call.items if len(circumstance.calls) > 1 or f"var.{item.name}" in needed]
    upstream = {
        key.address for read in reads_of(arguments) if read in graph.units for key in (read, *graph.upstream_of(read))
    }
    blank = [one for one in context.inputs.values() if one.unit.address in upstream and _is_blank(one.default)]
    if len(blank) == len(circumstance.calls) == 1 and not call.repetition and _fails_inside(blank[0], failure):
        return context.is_always_replaced(blank[0].name)
    return bool(blank)


def _is_left_to_a_script(context: RuleContext, circumstance: Circumstance, unit: Unit) -> bool:
    """A pipeline gives with `TF_VAR_*` what the tfvars files leave out."""
    graph, scenario = context.graph, circumstance.scenario
    if not scenario or scenario.origin == "run" or unit.key not in graph.units:
        return False
    upstream = {key.address for key in graph.upstream_of(unit.key)}
    unset = (one for one in context.inputs.values() if one.name not in scenario.settings and _is_blank(one.default))
    return any(one.unit.address in upstream and context.is_set_by_a_script(one.name) for one in unset)


def reads_a_blank_default(context: RuleContext, unit: Unit) -> bool:
    upstream = {key.address for key in context.graph.upstream_of(unit.key)}
    return any(one.unit.address in upstream and _is_blank(one.default) for one in context.inputs.values())


def _is_blank(default: Value | None) -> bool:
    return default is not None and (default.null is ALWAYS or default.string == "" or default.length == 0)


def _fails_inside(variable: Input, failure: Failure) -> bool:
    """Whether the child fails on its null as a part of an argument, for which no example is sought."""
    default = variable.default and variable.default.null_cause
    causes = (part.null_cause for value in failure.values for part in (value, *value.parts))
    is_that_null = any(default and cause and cause.place is default.place and not cause.passed_by for cause in causes)
    return is_that_null and isinstance(failure.problem, Null) and not blocks_named(variable.unit.items, "validation")
