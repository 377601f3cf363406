from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.modules.units import Unit
from tfls.rule_context.absences import FailingCase
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.taint_cases import tainted_cases
from tfls.values.problems import Tainted
from tfls.workspace.call_graph import Role

_HELP = {
    "output": "mark the output `sensitive`",
    "for_each": "take the keys from a value that is no secret, or from `nonsensitive`",
    "variable": "declare the variable `ephemeral`",
    "resource-argument": "give it to a write-only argument",
}


def check(context: RuleContext) -> Iterator[Issue]:
    for case, issue in tainted_cases(context, "sensitive", "ephemeral"):
        assert isinstance(case.failure.problem, Tainted)
        role, is_sensitive = case.failure.use.role, case.failure.problem.taint.kind == "sensitive"
        # Only a root's outputs are stored, so a child's may be sensitive without saying so.
        is_in_child = case.unit.declaration.path.parent != context.folder
        if role == "output" and is_sensitive and (is_in_child or not _is_root(context)):
            continue
        issue.help = _HELP.get(role, "") if is_sensitive or role != "output" else "mark the output `ephemeral`"
        issue.fixes = partial(_fixes, case) if is_sensitive else tuple
        yield issue
    for unit in filtered(context, context.graph.of_kind("output"), _is_ephemeral):
        if (flag := unit.attribute("ephemeral")) and _is_root(context):
            yield Issue(flag, "warning", "a root module's output cannot be `ephemeral`; only a child's can")


def _is_ephemeral(_: RuleContext, output: Unit) -> bool | None:
    return output.flag("ephemeral")


def _is_root(context: RuleContext) -> bool:
    return context.role in (Role.DEPLOYED, Role.ROOT)


def _fixes(case: FailingCase) -> Iterator[Fix]:
    value, flag = case.unit.attribute("value"), case.unit.attribute("sensitive")
    if case.failure.use.role == "output" and value:
        edits = [rewriting.replace(flag.value, "true")] if flag else rewriting.add_argument(value, "sensitive", "true")
        yield from [Fix("Mark the output sensitive", edits)] if edits else ()


RULE = Rule(
    name="misplaced-secret",
    check=check,
    summary="A sensitive or ephemeral value in `for_each`, a root's plain output or a stored argument.",
    why="""\
Terraform refuses to show a sensitive value as an instance's key or in an output that does not say it is sensitive, and
to store an ephemeral one, which a root cannot output either.
The sources are variables, `sensitive()`, ephemeral resources and the attributes that a
provider marks. A module counts as a root if it has a backend or automatic tfvars, or if nothing calls it and it
configures a provider or needs no input.""",
    before='output "login" {\n  value = "admin:${var.password}"\n}\n',
    after='output "login" {\n  value     = "admin:${var.password}"\n  sensitive = true\n}\n',
    beside={"variables.tf": 'variable "password" {\n  default   = "placeholder"\n  sensitive = true\n}\n'},
    risk="The output is no longer shown, so it needs `--unsafe-fixes`. No fix lifts the mark from a secret.",
)
