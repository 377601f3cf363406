from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tfls.inference.modules.variables import Input
from tfls.language.name_heuristics import is_secret, is_shared_layer
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import listed
from tfls.scenarios.scenario import Scenario
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of

_USING = ("resource", "call", "output")


def check(context: RuleContext) -> Iterator[Issue]:
    if context.unit_inputs:
        yield from _of_unit(context, context.unit_inputs.scenario)
    elif context.graph.of_kind("assignment") and context.graph.of_kind(*_USING) and not context.is_damaged:
        environments = [one for one in context.choices() if one.origin == "tfvars"]
        shared = [one for one in environments if is_shared_layer(one.name)]
        for scenario in (one for one in environments if one not in shared and not one.is_damaged):
            given = {name for one in (scenario, *shared) for name in one.settings}
            peers = [one for one in environments if one not in shared and _are_peers(scenario, one)]
            wanted = {name for one in peers for name in one.settings} - given
            yield from _issue(context, scenario, context.inputs, wanted, peers)


def _of_unit(context: RuleContext, scenario: Scenario) -> Iterator[Issue]:
    assert context.unit_inputs and scenario.completed
    variables = scenario.completed.inputs()
    # A misspelt name is reported as that.
    meant = {closest_name(name, variables) for name in context.unit_inputs.places if name not in variables}
    wanted = {name for name in variables if name not in scenario.settings and name not in meant}
    if not scenario.is_open and not scenario.is_damaged and not scenario.completed.is_damaged():
        yield from _issue(context, scenario, variables, wanted, [])


def _are_peers(one: Scenario, other: Scenario) -> bool:
    """Files that are layers of one environment lie elsewhere, or set other variables."""
    first, second = (set(_names_in(scenario.files[-1:])) for scenario in (one, other))
    paths = [[file.path for file in scenario.files] for scenario in (one, other)]
    is_alike = paths[0][-1].parent == paths[1][-1].parent or _names_of(paths[0]) == _names_of(paths[1])
    return is_alike and 2 * len(first & second) >= min(len(first), len(second)) > 0


def _names_of(paths: Sequence[Path]) -> list[str]:
    return [path.name for path in paths]


def _names_in(files: Sequence[Document]) -> Iterator[str]:
    return (item.name for item in items_of(files))


def _issue(
    context: RuleContext, scenario: Scenario, variables: Mapping[str, Input], wanted: set[str], peers: list[Scenario]
) -> Iterator[Issue]:
    """A secret is seldom written down, and a script may set any variable."""
    required = [one for name, one in variables.items() if name in wanted and not one.unit.attribute("default")]
    missing = [one for one in required if not one.taints and not context.is_set_by_a_script(one.name)]
    is_written = {name for one in peers for name in one.settings}
    missing = [one for one in missing if one.name in is_written or not is_secret(one.name)]
    if not missing:
        return
    names = [one.name for one in missing]
    document = context.unit.document if context.unit else scenario.files[-1]
    first = tree.attribute_named(document.items, "inputs") or next(iter(document.items), None)
    place = first.children()[0] if first else missing[0].unit.name_place
    issue = Issue(place, "warning", f"{scenario.phrase} gives no value to {listed(names)}", names=names)
    issue.notes.append("a variable with no default makes Terraform ask for its value, or fail")
    issue.related += [(one.unit.name_place, f"`{one.name}` has no default") for one in missing]
    setters = (other for other in peers if names[0] in other.settings)
    issue.related += [(other.settings[names[0]].place.key, f"{other.phrase} sets it") for other in setters][:1]
    yield issue


RULE = Rule(
    name="missing-input",
    check=check,
    summary="A required variable that a Terragrunt unit lacks, or that one environment sets and another does not.",
    why="""\
The plan of that environment fails, or waits for an answer. This is quiet for a sensitive variable, for a unit's
input that is named as a secret, for one that a script in the workspace sets with `TF_VAR_*` or `-var`, for one in a
shared tfvars file that a tool is still to fill in, and where some inputs are not known.""",
    file="prod.tfvars",
    before="size = 2\n",
    after='size = 2\ntier = "large"\n',
    beside={
        "main.tf": 'variable "size" {}\nvariable "tier" {}\n\noutput "disk" {\n  value = [var.size, var.tier]\n}\n',
        "dev.tfvars": 'size = 1\ntier = "small"\n',
    },
    risk="There is no automatic fix.",
    after_is_by_hand=True,
    needs_every_file=True,
)
