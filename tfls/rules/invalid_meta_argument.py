from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import undeclared
from tfls.rule_context.structure.module import flaws, mentions


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "meta-argument"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for mention in mentions(context, "address"):
        if lost := undeclared(context, mention.name, mention.node):
            yield Issue(lost.node, "error", lost.message, fixes=partial(bodies.respelling, lost))


RULE = Rule(
    name="invalid-meta-argument",
    check=check,
    summary="A `depends_on`, `ignore_changes`, `provider` or the like that is malformed, or names what is not there.",
    why="""\
Terraform reads these before it evaluates anything, so they take only names, written out. It refuses anything else.""",
    before="""\
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  depends_on = terraform_data.a
}
""",
    after="""\
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  depends_on = [terraform_data.a]
}
""",
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
