from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.review.structure.calls import undeclared
from tfls.review.structure.module import flaws, mentions


def check(review: Review) -> Iterator[Issue]:
    for flaw, issue in flaws(review, "meta-argument"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for mention in mentions(review, "address"):
        if lost := undeclared(review, mention.name, mention.node):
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
