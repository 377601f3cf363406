from collections.abc import Iterator
from functools import partial

from tfls.documents.flaws import UnknownAction
from tfls.documents.parts import Spot
from tfls.fixes.document_repairs import respelt
from tfls.rule_context.context import RuleContext
from tfls.rule_context.document_flaws import issues_about, quoted
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Doubt

_MAY_BE_NEW = Doubt("hint", "AWS may have added it since the bundled catalogue was made, or have retired it")


def check(context: RuleContext) -> Iterator[Issue]:
    return issues_about(context, UnknownAction, _issue)


def _issue(spot: Spot, problem: UnknownAction) -> Issue:
    action, service = quoted(problem.action), quoted(problem.action.partition(":")[0])
    message = {
        "form": f"{action} is not of the form `service:Action`",
        "service": f"AWS has no service {service}, so {action} has no effect",
        "action": f"{action} matches no action of {service}, so it has no effect",
    }[problem.fault]
    return Issue(
        spot.node,
        "warning",
        f"{message}; did you mean `{problem.meant}`?" if problem.meant else message,
        fixes=partial(respelt, spot, problem.action, problem.meant),
        doubts=[] if problem.meant or problem.fault == "form" else [_MAY_BE_NEW],
        withheld_message="AWS has no such action",
    )


_POLICY = """\
data "aws_iam_policy_document" "reader" {
  statement {
    actions   = ["sqs:%s"]
    resources = ["*"]
  }
}
"""
RULE = Rule(
    name="unknown-action",
    check=check,
    summary="An action or a service in an IAM policy that AWS does not have.",
    why="""\
IAM stores the policy, and the action then allows or denies nothing. It is a warning where the name is one slip from a
real one, or is not of the form `service:Action`. AWS adds actions daily, so any other unknown name is a hint. Case
does not matter, and a wildcard must match at least one action.""",
    before=_POLICY % "RecieveMessage",
    after=_POLICY % "ReceiveMessage",
    risk="The policy starts to allow or deny the action, so the fix needs `--unsafe-fixes`.",
)
