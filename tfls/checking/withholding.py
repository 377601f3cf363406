"""The gate through which every finding passes, so that no rule need think of secrets."""

from collections.abc import Sequence
from dataclasses import replace

from tfls.inference.facts import Withheld
from tfls.inference.wording import withheld_message_of
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.masking import Range
from tfls.workspace.secret_text import secret_ranges

_NOTE = "the details might give away a sensitive value; `tfls check --show-sensitive` shows them"


def secrets_beside(context: RuleContext, node: tree.Node) -> list[Range]:
    """Those on the lines of a node."""
    document = context.document_of(node)
    lines = document.file.lines
    start, end = lines.start(lines.position(node.start)[0]), lines.end(lines.position(node.end)[0])
    return secret_ranges(context.module_of(node), document, start, end)


def discreet(context: RuleContext, rule: Rule, issue: Issue) -> Issue:
    """The issue itself, or one that says no more than is sure to hold no secret."""
    if not _touches_a_secret(context, issue):
        return issue
    message = issue.withheld_message or f"a sensitive value has a fault of the kind `{rule.name}`"
    message = withheld_message_of(issue.failure) if issue.failure else message
    related = [(place, "related" if "`" in text else text) for place, text in issue.related]

    def fixes() -> list[Fix]:
        return [
            replace(fix, title="Correct it" if "`" in fix.title else fix.title, is_withheld=True)
            for fix in issue.fixes()
        ]

    return replace(issue, message=message, notes=[_NOTE], help="", related=related, fixes=fixes, example=None)


def _touches_a_secret(context: RuleContext, issue: Issue) -> bool:
    if issue.failure and issue.failure.is_withheld and not issue.failure.is_about_presence:
        return True
    places = [issue.node, *(place for place, _ in issue.related)]
    if not issue.failure and any(_is_in_any(place, context.facts(Withheld)) for place in places):
        return True
    # A message may quote the other arguments of the call that it is about.
    parent = next(iter(context.ancestors(issue.node)), None)
    quoted = parent if isinstance(parent, tree.Call) and not issue.failure else issue.node
    return any(
        low < max(quoted.end, quoted.start + 1) and quoted.start < high for low, high in secrets_beside(context, quoted)
    )


def _is_in_any(place: tree.Node, facts: Sequence[Withheld]) -> bool:
    return any(one.node.path == place.path and one.node.start <= place.start < one.node.end for one in facts)
