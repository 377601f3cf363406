from collections.abc import Iterator

from tfls import limits
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule


def check(context: RuleContext) -> Iterator[Issue]:
    for remark in context.remarks("limit"):
        yield Issue(remark.place, "warning", f"not checked: {remark.message}")


RULE = Rule(
    name="limit-exceeded",
    check=check,
    summary="A file or an expression that is too large or too deep for tfls to read.",
    why="Terraform may well accept it, but tfls has not checked it, and takes its value as unknown.",
    before=f"locals {{\n  deep = {'[' * (limits.NESTING_DEPTH + 1)}{']' * (limits.NESTING_DEPTH + 1)}\n}}\n",
    after="locals {\n  deep = [[]]\n}\n",
    risk="There is no automatic fix. Split the expression or the file, or exclude it.",
    after_is_by_hand=True,
)
