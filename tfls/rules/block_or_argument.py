from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import Mixup
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "mixup"):
        if isinstance(flaw.repair, Mixup):
            issue.fixes = partial(bodies.changing_form, flaw.repair)
        yield issue


RULE = Rule(
    name="block-or-argument",
    check=check,
    summary="An argument that is written as a block, or a block that is written with `=`.",
    why="""\
Terraform refuses the module. An attribute such as a security group's `ingress` may be written either way, and is
not reported.""",
    before='resource "aws_sqs_queue" "jobs" {\n  tags {\n    team = "a"\n  }\n}\n',
    after='resource "aws_sqs_queue" "jobs" {\n  tags = {\n    team = "a"\n  }\n}\n',
    risk="Another version of the provider may want the other form, so the fix needs `--unsafe-fixes`.",
)
