from collections.abc import Iterator

from tfls.documents.flaws import Misfit
from tfls.documents.parts import Spot
from tfls.rule_context.context import RuleContext
from tfls.rule_context.document_flaws import issues_about, quoted
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Doubt

_MOST_KINDS = 4
_MAY_BE_CHECKED = Doubt("hint", "AWS checks some listings against an ARN that its catalogue does not give")
_WITHHELD = "an action applies to none of these resources, so it has no effect"


def check(context: RuleContext) -> Iterator[Issue]:
    return issues_about(context, Misfit, _issue, "this action has no effect")


def _issue(spot: Spot, problem: Misfit) -> Issue:
    first, *others = map(quoted, problem.actions)
    subject = f"{first} and {len(others)} more apply" if others else f"{first} applies"
    message = f"{subject} to none of these resources, so {'they have' if others else 'it has'} no effect here"
    kinds = " or ".join(map(quoted, problem.kinds[:_MOST_KINDS])) + " and others" * (len(problem.kinds) > _MOST_KINDS)
    note = f"{first} takes a resource of the type {kinds}" if kinds else f"{first} takes only the resource `*`"
    issue = Issue(spot.node, "warning", message, [note], _advice(problem), withheld_message=_WITHHELD)
    issue.names, issue.doubts = problem.actions, [_MAY_BE_CHECKED] * problem.is_listing
    return issue


def _advice(problem: Misfit) -> str:
    if problem.actions[0].startswith("s3:") and "object" in problem.kinds:
        return "the objects in a bucket are its ARN followed by `/*`"
    if problem.actions[0].startswith("s3:") and "bucket" in problem.kinds:
        return "add the bucket's own ARN, with no `/*`"
    return "add a resource that it applies to, or give it a statement of its own"


_POLICY = """\
data "aws_iam_policy_document" "reader" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["arn:aws:s3:::reports%s"]
  }
}
"""
RULE = Rule(
    name="mismatched-resource",
    check=check,
    summary="An action in an IAM policy that applies to none of the resources in its statement.",
    why="""\
`s3:GetObject` is about objects, `s3:ListBucket` about the bucket, and `ecr:GetAuthorizationToken` takes only `*`.
Beside any other resource the action allows or denies nothing, and IAM does not say so. A statement is judged only if
the form of each of its resources is known, and an action with a wildcard is left alone. A `List` or `Describe` action
that takes only `*` gets a hint beside a resource of its own service, since the catalogue is not complete on those.""",
    before=_POLICY % "",
    after=_POLICY % "/*",
    risk="It has no fix, as only the author knows how much the statement should allow.",
    after_is_by_hand=True,
)
