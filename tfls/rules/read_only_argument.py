from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "read-only"))


RULE = Rule(
    name="read-only-argument",
    check=check,
    summary="An attribute that only the provider sets, given a value or named in `ignore_changes`.",
    why="""\
Terraform refuses the value, and warns that the `ignore_changes` does nothing. A bundled schema gives a warning.""",
    before='resource "aws_sns_topic" "alerts" {\n  arn = "alerts"\n}\n',
    after='resource "aws_sns_topic" "alerts" {\n  name = "alerts"\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
