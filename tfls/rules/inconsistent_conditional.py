from collections.abc import Iterator
from functools import partial

from tfls.fixes.conditional_repairs import without_unifying
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("conditional"):
        assert isinstance(failure.node, tree.Conditional)
        fixes = partial(without_unifying, context, failure.node, [value.type for value in failure.values])
        yield context.issue(failure, "give both results the same type, or choose in a way that converts nothing", fixes)


RULE = Rule(
    name="inconsistent-conditional",
    check=check,
    summary="A conditional whose two results have no common type.",
    why="""\
Terraform fails at plan, often only once a loop has an element, a flag is switched or a decoded document has
sections of different shapes. `terraform validate` sees few of these.""",
    before='output "names" {\n  value = keys(var.filters != null ? var.filters : [])\n}\n',
    after='output "names" {\n  value = keys(var.filters != null ? var.filters : {})\n}\n',
    beside={"variables.tf": 'variable "filters" {\n  type = map(string)\n}\n'},
    risk="Some inputs may work today and get another type afterwards, so it needs `--unsafe-fixes`.",
)
