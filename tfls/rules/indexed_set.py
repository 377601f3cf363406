from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.failures import Failure
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("set-index"):
        yield context.issue(
            failure, "use `one` for its only element, or `tolist` first", partial(_fixes, context, failure)
        )


def _fixes(context: RuleContext, failure: Failure) -> Iterator[Fix]:
    node = failure.node
    if failure.subject or not isinstance(node, tree.Index):
        yield Fix("Convert it with `tolist`", rewriting.wrap(node, "tolist(", ")"))
        return
    takes_first = isinstance(node.key, tree.Literal) and node.key.value == 0 and context.versions.oldest >= (0, 15)
    only = Fix("Take its only element with `one`", [rewriting.replace(node, f"one({node.base.text})")])
    if takes_first and failure.values[0].length == 1:
        yield only
    yield Fix("Convert it with `tolist`", rewriting.wrap(node.base, "tolist(", ")"))
    if takes_first and failure.values[0].length is None:
        yield only


RULE = Rule(
    name="indexed-set",
    check=check,
    summary="An index into a set, or a set given to a function that needs a list.",
    why="A set prints like a list, but its elements have no positions, so Terraform fails.",
    before='output "first" {\n  value = var.gateways[0]\n}\n',
    after='output "first" {\n  value = tolist(var.gateways)[0]\n}\n',
    beside={"variables.tf": 'variable "gateways" {\n  type = set(string)\n}\n'},
    risk="`tolist` gives the elements in sorted order, which may not be the one meant, so it needs `--unsafe-fixes`.",
)
