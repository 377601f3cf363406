from collections.abc import Iterator

from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.review.structure.module import flaws


def check(review: Review) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(review, "condition"))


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
