from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import calls, given_to
from tfls.rule_context.structure.flaws import Flaw, Lacking
from tfls.rule_context.structure.module import flaws, is_damaged
from tfls.rule_context.structure.presence import lacking
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in (*flaws(context, "missing"), *_missing_inputs(context)):
        if isinstance(flaw.repair, Lacking):
            issue.fixes = partial(bodies.adding, flaw.repair, context.graph.declared)
            issue.names = [*flaw.repair.arguments, *flaw.repair.blocks]
        yield issue


def _missing_inputs(context: RuleContext) -> Iterator[tuple[Flaw, Issue]]:
    for call in calls(context):
        inputs, given = call.child.inputs(), given_to(call)
        missing = [name for name, variable in inputs.items() if name not in given and _is_required(variable.unit.items)]
        # A misspelt name is reported as that.
        meant = {closest_name(name, inputs) for name in given if name not in inputs} if missing else ()
        wanted = {name: inputs[name].constraint.type for name in missing if name not in meant}
        for flaw in lacking(f"`{call.address}`", call.block, wanted, {}):
            related = [(inputs[name].unit.name_place, f"`{name}` has no default") for name in wanted]
            yield flaw, Issue(flaw.node, "error", flaw.message, related=related)


def _is_required(body: tuple[tree.Item, ...]) -> bool:
    """Anything that may be meant for a default is the child's own fault."""
    names = [item.name for item in body if item.name not in ("type", "description")]
    has_default = "default" in names or any(closest_name(name, ["default"]) for name in names)
    return not has_default and not any(map(is_damaged, body))


RULE = Rule(
    name="missing-argument",
    check=check,
    summary="A required argument, block or module input that is left out, or set to null.",
    why="Terraform refuses the module. By a bundled provider schema this is a warning.",
    before='resource "random_id" "suffix" {\n  prefix = "a"\n}\n',
    after='resource "random_id" "suffix" {\n  prefix      = "a"\n  byte_length = 4\n}\n',
    risk="""\
The fix adds the variable or the local of that name, or else an empty value for you to fill in. Only an editor
offers it.""",
    after_is_by_hand=True,
)
