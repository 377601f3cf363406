from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "unknown-name"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue


RULE = Rule(
    name="unknown-argument",
    check=check,
    summary="An argument or a block that neither the language nor the provider's schema has in that place.",
    why="""\
Terraform refuses the module. By a bundled schema this is a warning. Where your provider may be newer than that
schema, it is a hint, unless the name is a near miss or one that your major version has removed.""",
    before='variable "size" {\n  defualt = 1\n}\n',
    after='variable "size" {\n  default = 1\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
