from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.addresses import referenced
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Severity
from tfls.rule_context.written import declared, notable
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression


def check(context: RuleContext) -> Iterator[Issue]:
    for node in notable(context, tree.Conditional):
        if is_same_expression(node.then, node.otherwise) and not _makes_a_dependency(context, node.condition):
            message = "both branches are the same, so the condition decides nothing"
            help_ = "change one branch, or remove the condition"
            claim: Severity = "hint" if _is_a_setting(node.then) else "warning"
            yield Issue(node, claim, message, help=help_, fixes=partial(_fixes, node))


def _is_a_setting(branch: tree.Node) -> bool:
    """A size or a count for each environment is turned up and down, and the two are alike at times."""
    return isinstance(tree.unwrap(branch), tree.Literal) or tree.string_of(branch) is not None


def _makes_a_dependency(context: RuleContext, condition: tree.Node) -> bool:
    """`aws_iam_role.main.id == "" ? x : x` is how a value is made to wait for a resource."""
    units = (declared(context, found[0]) for node in tree.walk(condition) if (found := referenced(node)))
    return any(unit and unit.kind not in ("variable", "local") for unit in units)


def _fixes(node: tree.Conditional) -> Iterator[Fix]:
    if not rewriting.has_comment(node):
        yield Fix("Remove the condition", [rewriting.replace(node, rewriting.source(node.then))], is_evident=False)


RULE = Rule(
    name="identical-branches",
    check=check,
    summary="A conditional whose two results are written alike.",
    why="""\
One branch was most likely copied and never changed. Two plain numbers, bools or strings get a hint, as those are most
often settings that are alike for now. A condition on a resource or a module is not reported, as that is a way to make
a value wait for it.""",
    before='output "size" {\n  value = terraform.workspace == "prod" ? local.sizes.large : local.sizes.large\n}\n',
    after='output "size" {\n  value = terraform.workspace == "prod" ? local.sizes.large : local.sizes.small\n}\n',
    beside={"sizes.tf": "locals {\n  sizes = { large = 8, small = 2 }\n}\n"},
    risk="Removing the condition may hide the branch that was meant, so it is never done in bulk.",
    after_is_by_hand=True,
)
