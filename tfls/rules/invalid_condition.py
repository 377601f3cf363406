from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "condition"))


RULE = Rule(
    name="invalid-condition",
    check=check,
    summary="A validation that does not read its variable, or a condition that reads nothing.",
    why="Terraform refuses the module, since such a condition cannot check anything.",
    before="""\
variable "name" {
  validation {
    condition     = "name" != ""
    error_message = "It is empty."
  }
}
""",
    after="""\
variable "name" {
  validation {
    condition     = var.name != ""
    error_message = "It is empty."
  }
}
""",
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
