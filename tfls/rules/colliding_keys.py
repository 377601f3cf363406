from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.absences import cases, issue_for
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.problems import DuplicateKey


def check(context: RuleContext) -> Iterator[Issue]:
    for case in cases(context, lambda one: isinstance(one.problem, DuplicateKey), lambda case: case.failure.site):
        message = "this key does not tell the elements apart, so it repeats as soon as there are two"
        issue = issue_for(case, message, True, partial(_fixes, context, case.failure.site))
        issue.help = "put what differs into the key, or group the values with `...`"
        yield issue


def _fixes(context: RuleContext, key: tree.Node) -> Iterator[Fix]:
    if isinstance(loop := context.ancestors(key)[0], tree.For):
        yield Fix("Group the values with `...`", [rewriting.insert_after(loop.value, "...")])


RULE = Rule(
    name="colliding-keys",
    check=check,
    summary="A `for` whose key is the same for different elements.",
    why="""\
It works while there is one element, and fails with two. The usual cause is a `flatten` of nested loops, with a key
from only one of them. A key that repeats only if the inputs do, such as each element's `name`, is not reported.""",
    before='output "servers" {\n  value = { for name in var.servers : "web" => name }\n}\n',
    after='output "servers" {\n  value = { for name in var.servers : "web" => name... }\n}\n',
    beside={"variables.tf": 'variable "servers" {\n  type = list(string)\n}\n'},
    risk="Grouping turns each value into a tuple, so it needs `--unsafe-fixes`.",
    overlaps="type-error",
)
