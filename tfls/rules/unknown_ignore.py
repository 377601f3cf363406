from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.directives import rules_named
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax.tree import Node


def check(context: RuleContext) -> Iterator[Issue]:
    known = context.rule_names
    for rule, node, _ in (named for document in context.documents for named in rules_named(document)):
        if rule not in known:
            meant = closest_name(rule, known)
            message = f"there is no rule `{rule}`" + (f"; did you mean `{meant}`?" if meant else "")
            help_ = "" if meant else "`tfls explain` lists the rules"
            yield Issue(node, "warning", message, help=help_, fixes=partial(_renaming, node.part(0, len(rule)), meant))


def _renaming(node: Node, meant: str | None) -> Iterator[Fix]:
    if meant:
        yield Fix(f"Replace with `{meant}`", [rewriting.replace(node, meant)])


RULE = Rule(
    name="unknown-ignore",
    check=check,
    summary="An ignore comment that names no rule.",
    why="It ignores nothing.",
    before='locals {\n  # tfls: ignore[lossy-converson]\n  ports = tolist([80, "auto"])\n}\n',
    after='locals {\n  # tfls: ignore[lossy-conversion]\n  ports = tolist([80, "auto"])\n}\n',
    risk="The fix may hide a finding, so it needs `--unsafe-fixes`.",
)
