from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "label"))


RULE = Rule(
    name="invalid-label",
    check=check,
    summary="A block with too many or too few labels, or with a name that Terraform does not allow.",
    why="Terraform refuses the module.",
    before='resource "terraform_data" "1st" {}\n',
    after='resource "terraform_data" "first" {}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
