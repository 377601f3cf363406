from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.reads import is_deprecated, unread
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    # A folder of nothing but variables is a start, or is there to be linked from.
    if all(address.startswith("var.") for address in context.graph.declared):
        return
    for address, block in unread(context, "var."):
        if isinstance(block, tree.Block) and not is_deprecated(block):
            message = f"`{address}` is never read, so setting it does nothing"
            yield Issue(block.labels[0], "warning", message, fixes=partial(_removal, context, block))


def _removal(context: RuleContext, block: tree.Block) -> Iterator[Fix]:
    """A call that sets it would no longer load."""
    name = block.labels[0].name
    if not any(call.attribute(name) for _, call in context.calls_to_it()):
        yield from bodies.removing(f"Remove `var.{name}`", block)


RULE = Rule(
    name="unused-variable",
    check=check,
    summary="A variable that the module never reads.",
    why="""\
Whoever sets it is ignored, and most often it was meant to be passed to a resource. This is quiet for a variable that
is deprecated, and in a file that several modules share as a link or an exact copy.""",
    before='variable "size" {}\n\nresource "terraform_data" "disk" {\n  input = 10\n}\n',
    after='variable "size" {}\n\nresource "terraform_data" "disk" {\n  input = var.size\n}\n',
    risk="Removing it breaks any caller that sets it, so only an editor offers that, and not if it knows of one.",
    after_is_by_hand=True,
)
