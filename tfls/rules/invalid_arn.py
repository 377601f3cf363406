from collections.abc import Iterator
from functools import partial

from tfls.documents.flaws import BadArn
from tfls.documents.parts import Spot
from tfls.fixes.document_repairs import respelt
from tfls.rule_context.context import RuleContext
from tfls.rule_context.document_flaws import issues_about, quoted
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule

_FORM = "the form is `arn:partition:service:region:account:resource`"


def check(context: RuleContext) -> Iterator[Issue]:
    return issues_about(context, BadArn, _issue)


def _issue(spot: Spot, problem: BadArn) -> Issue:
    field = quoted(problem.field)
    message = {
        "start": "this must be an ARN, and does not start with `arn:`",
        "fields": "this ARN lacks one of its six fields",
        "partition": f"{field} stands where this ARN's partition belongs, such as `aws`",
        "service": f"this ARN names the service {field}, which AWS does not have",
        "region": f"{field} cannot be the region of this ARN",
        "account": f"the account {field} in this ARN does not have 12 digits",
        "resource": f"{field} has no resource with an ARN of this form, so it matches nothing",
        "wildcard": "a principal's ARN takes no wildcard, so AWS refuses it",
        "a service": "this names a service, so the type of its principal must be `Service`",
        "an arn": "this is an ARN, so the type of its principal cannot be `Service`",
    }[problem.fault]
    help_ = "use `*`, with a condition on `aws:PrincipalArn`" if problem.fault == "wildcard" else ""
    notes = [_FORM] if problem.fault in ("start", "fields", "partition", "region", "resource") else []
    fixes = partial(_fixes, spot, problem.meant)
    return Issue(spot.node, "warning", message, notes, help_, fixes=fixes, withheld_message="this ARN is not valid")


def _fixes(spot: Spot, meant: str | None) -> Iterator[Fix]:
    return respelt(spot, spot.node.text.strip('\\"'), meant)


_POLICY = """\
data "aws_iam_policy_document" "reader" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["%s:s3:::reports/*"]
  }
}
"""
RULE = Rule(
    name="invalid-arn",
    check=check,
    summary="A resource, a principal or a condition's value in an IAM policy that cannot be the ARN of anything.",
    why="""\
AWS refuses the policy, or stores a statement that never applies. The rule finds a missing or misplaced field, a
misspelt service, an account without 12 digits, a type of resource that IAM or S3 does not have, a bucket's or a role's
name in place of its ARN, a wildcard in a principal, and a principal under the wrong type.""",
    before=_POLICY % "aws:arn",
    after=_POLICY % "arn:aws",
    risk="The statement starts to apply, so the fix needs `--unsafe-fixes`.",
)
