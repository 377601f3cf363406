from collections.abc import Iterator

from tfls.inference.facts import Fact, Mismatched, Reached
from tfls.inference.failures import Failure
from tfls.language.scopes import variables_in
from tfls.rule_context.circumstances import Circumstance
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.placeholder_defaults import rests_on_a_placeholder
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.problems import Unmet


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("check"):
        circumstance = context.circumstance(failure)
        place = _given_at(context, failure, circumstance) if circumstance and circumstance.scenario else None
        unit, problem = context.unit_of(failure), failure.problem
        own_message = f": {excerpt(problem.message, 300)}" if isinstance(problem, Unmet) and problem.message else ""
        message = f"a {failure.use.name} of `{unit.address}` fails{own_message}"
        if circumstance and place and not rests_on_a_placeholder(context, circumstance, unit, failure):
            related = [(failure.node, "this condition is false")]
            yield Issue(place, "warning", message, related=related, circumstance=circumstance, withheld_message=message)
        elif not circumstance and _always_fails(context, failure):
            yield Issue(failure.node, "warning", f"whatever the inputs, {message}")


def _always_fails(context: RuleContext, failure: Failure) -> bool:
    """A condition that is false on purpose stands in a block that only the refused inputs switch on."""
    unit = context.unit_of(failure)
    is_constant = not any(variables_in([failure.node]))
    if failure.use.name != "precondition" or is_constant or unit.repetition or unit.enabled:
        return False
    # A comparison that types defeat is the cause, and has its own rule.
    defeated: list[Fact] = [fact for fact in context.facts(Reached) if fact.sink == "comparison"]
    defeated += context.facts(Mismatched)
    involved = {unit.key, *context.graph.upstream_of(unit.key)}
    return all(context.unit_of(fact).key not in involved for fact in defeated)


def _given_at(context: RuleContext, failure: Failure, circumstance: Circumstance) -> tree.Node | None:
    """Where the value comes in. A module's own defaults may be placeholders, so they alone are no fault."""
    unit = context.unit_of(failure)
    name = unit.name if unit.kind == "validation" else None
    if call := circumstance.call:
        argument = call.attribute(name) if name and len(circumstance.calls) == 1 else None
        return argument.value if argument else call.name_place
    settings = circumstance.scenario.settings if circumstance.scenario else {}
    graph = context.module_of(unit.declaration).graph
    read = {key.address for key in (*unit.reads, *graph.upstream_of(unit.key))}
    places = [setting.place for other, setting in settings.items() if other == name]
    places = places or [setting.place for other, setting in settings.items() if f"var.{other}" in read]
    is_for_a_test = circumstance.scenario and circumstance.scenario.origin == "run"
    return places[-1].value if places and not is_for_a_test else None


RULE = Rule(
    name="failed-validation",
    check=check,
    summary="A module argument, a tfvars value or a local that a validation or a precondition refuses.",
    why="""\
Terraform fails at plan, with the message that the finding shows. A condition that reads something unknown is passed
over, and so is a default that only stands in for a value which callers must give.""",
    before='module "disk" {\n  source = "./disk"\n  size   = 5\n}\n',
    after='module "disk" {\n  source = "./disk"\n  size   = 10\n}\n',
    beside={
        "disk/main.tf": """\
variable "size" {
  type = number

  validation {
    condition     = var.size >= 10
    error_message = "A disk holds 10 GB or more."
  }
}
"""
    },
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
