from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule


def check(context: RuleContext) -> Iterator[Issue]:
    yield from map(context.issue, context.failures("module"))


RULE = Rule(
    name="missing-module",
    check=check,
    summary="A local `source` that names no folder, or that leads back to the calling module.",
    why="`terraform init` fails. A remote module that is neither installed nor fetched is unknown, and is no fault.",
    before='module "network" {\n  source = "./netwrok"\n}\n',
    after='module "network" {\n  source = "./network"\n}\n',
    beside={"network/main.tf": 'output "id" {\n  value = "n-1"\n}\n'},
    risk="There is no automatic fix.",
    after_is_by_hand=True,
    needs_every_file=True,
)
