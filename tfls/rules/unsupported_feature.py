from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import flaws


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "unsupported"))


RULE = Rule(
    name="unsupported-feature",
    check=check,
    summary="A block or an argument that the program and version in use do not have.",
    why="""\
Terraform refuses the module. If tfls has the wrong program or version, set `program` or `terraform-version` in
`tfls.toml`.""",
    before='variable "token" {\n  ephemeral = true\n}\n',
    after='variable "token" {\n  sensitive = true\n}\n',
    risk="There is no automatic fix.",
    version="1.5.7",
    after_is_by_hand=True,
)
