from collections.abc import Iterator
from functools import partial

from tfls.rule_context.context import RuleContext
from tfls.rule_context.directives import DIRECTIVE, NamedRule, rules_named
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.document import Document


def check(context: RuleContext) -> Iterator[Issue]:
    """A syntax error hides findings, and so does a rule that is off."""
    for document in () if context.is_damaged else context.documents:
        for named in rules_named(document):
            is_used = (document.path, named.node.start) in context.used_ignores
            is_idle = named.rule in context.rules_run and not is_used
            if is_idle and not _may_be_for_a_caller(context, document, named.node):
                message = f"there is no `{named.node.text}` here to ignore"
                yield Issue(named.node, "hint", message, fixes=partial(_removal, document, named))


def _may_be_for_a_caller(context: RuleContext, document: Document, node: tree.Node) -> bool:
    """A call's arguments, or another module that has the file, may cause a finding that this check does not see."""
    is_read_for_units = context.terragrunt and not (context.unit and document.path.parent == context.unit.folder)
    if is_read_for_units or context.is_shared(document.path):
        return True
    item = next((item for item in document.items if item.end >= node.start), None)
    if not item or not (context.callers() or context.units.units_running(context.folder)):
        return False
    parts = [item, *item.children()]
    given = context.graph.readers_of(unit.key for unit in context.graph.of_kind("variable"))
    return any(context.graph.units[key].declaration in parts for key in given)


def _removal(document: Document, named: NamedRule) -> Iterator[Fix]:
    """Only for a comment that says nothing else."""
    comment, text = named.comment, document.text
    directive = DIRECTIVE.fullmatch(comment.text.lstrip("#/ ")) if comment else None
    if comment and directive and directive[1].strip() == named.node.text:
        line_start = text.rfind("\n", 0, comment.start) + 1
        code = text[line_start : comment.start].rstrip()
        end = comment.end if code else text.find("\n", comment.end) + 1 or len(text)
        yield Fix("Remove the comment", [Edit(document.path, line_start + len(code), end, "")], is_evident=False)


RULE = Rule(
    name="unused-ignore",
    check=check,
    summary="An ignore comment with no finding left to ignore.",
    why="It would hide the next real one. It is a hint, but one that the text report shows even without `--hints`.",
    before="""\
locals {
  # tfls: ignore[lossy-conversion]
  ports = [80]
}

output "ports" {
  value = local.ports
}
""",
    after='locals {\n  ports = [80]\n}\n\noutput "ports" {\n  value = local.ports\n}\n',
    risk="Another version of Terraform may still have the finding, so only an editor offers the removal.",
    after_is_by_hand=True,
    runs_last=True,
)
