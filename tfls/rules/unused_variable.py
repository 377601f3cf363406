from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.reads import is_deprecated, is_only_a_part, is_taken_by_convention, may_be_run, unread
from tfls.rule_context.rule import Rule
from tfls.rule_context.setters import settings_of
from tfls.rule_context.severity import Doubt
from tfls.syntax import tree

_A_CONVENTION = Doubt("hint", "many modules here take this input, whether they need it or not")


def check(context: RuleContext) -> Iterator[Issue]:
    if is_only_a_part(context):
        return
    for address, block in unread(context, "var."):
        if isinstance(block, tree.Block) and not is_deprecated(block):
            yield _issue(context, address, block)


def _issue(context: RuleContext, address: str, block: tree.Block) -> Issue:
    name = block.labels[0].name
    issue = Issue(block.labels[0], "warning", "", fixes=partial(_removal, context, block))
    issue.related += [(place.key, "it is set here") for place in settings_of(context, name)]
    if issue.related:
        issue.message = f"`{address}` is never read, so what it is set to is ignored"
    elif not tree.attribute_named(block.items, "default") and may_be_run(context):
        issue.message = f"`{address}` must be set, and is never read"
    else:
        issue.message, issue.claim = f"`{address}` is never read, so setting it does nothing", "hint"
    if issue.claim == "warning" and is_taken_by_convention(context, name):
        issue.doubts.append(_A_CONVENTION)
    return issue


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
Whoever sets it is ignored, and most often it was meant to be passed to a resource. It is a warning where a call, a
tfvars file or a Terragrunt unit sets it, or where it has no default. A leftover that nobody sets is a hint. So is an
input, other than tags, that is a convention: five modules in the workspace read it, and three different ones do not.
This is quiet for a deprecated variable, and in a file that several modules share as a link or an exact copy.""",
    before='variable "size" {}\n\nresource "terraform_data" "disk" {\n  input = 10\n}\n',
    after='variable "size" {}\n\nresource "terraform_data" "disk" {\n  input = var.size\n}\n',
    risk="Removing it breaks any caller that sets it, so only an editor offers that, and not if it knows of one.",
    after_is_by_hand=True,
    needs_every_file=True,
)
