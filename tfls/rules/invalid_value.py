from collections.abc import Iterator
from functools import partial

from tfls.fixes.unification_repairs import loosening, without_extra_brackets
from tfls.inference.failures import Failure
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.values.problems import NoCommonType


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("value"):
        issue = context.issue(failure, fixes=partial(without_extra_brackets, failure))
        if failure.subject and isinstance(failure.problem, NoCommonType):
            issue.notes.append("`any` inside a collection stands for one type that all the elements share")
            issue.help, issue.fixes = "use plain `any` for the whole collection", partial(_fixes, failure)
        yield issue


def _fixes(failure: Failure) -> Iterator[Fix]:
    if failure.subject:
        yield from loosening(failure.subject, failure.path)


RULE = Rule(
    name="invalid-value",
    check=check,
    summary="A default, a tfvars value or an argument that does not fit the declared type.",
    why="Terraform fails at plan. Where the type comes from a bundled provider schema, this is only a warning.",
    before='variable "hooks" {\n  type    = map(any)\n  default = { deploy = { on = true }, tell = ["chat"] }\n}\n',
    after='variable "hooks" {\n  type    = any\n  default = { deploy = { on = true }, tell = ["chat"] }\n}\n',
    risk="With `any`, other callers' values are no longer converted or checked, so it needs `--unsafe-fixes`.",
)
