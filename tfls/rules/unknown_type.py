from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.review.structure.module import flaws


def check(review: Review) -> Iterator[Issue]:
    for flaw, issue in flaws(review, "unknown-type"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue


RULE = Rule(
    name="unknown-type",
    check=check,
    summary="A type of resource, data source, backend or provisioner that does not exist.",
    why="""\
Terraform refuses the module. By a bundled schema this is a warning. Where your provider may be newer than that
schema, only a near miss is reported, or a data source that is declared as a resource.""",
    before='data "aws_caller_idenity" "own" {}\n',
    after='data "aws_caller_identity" "own" {}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
