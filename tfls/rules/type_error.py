from collections.abc import Iterator
from functools import partial

from tfls.inference.facts import Failure
from tfls.inference.templates import STARTS_LIKE_JSON
from tfls.inference.traversals import closest_name
from tfls.rules import rewriting
from tfls.rules.review import Review
from tfls.rules.rule import Fix, Issue, Rule
from tfls.syntax import tree
from tfls.types import model as types


def check(review: Review) -> Iterator[Issue]:
    for failure in review.failures("type", "attribute"):
        issue = review.issue(failure, fixes=partial(_fixes, review, failure))
        if failure.kind == "attribute" and failure.hearsay and not _meant(failure):
            # Attributes come and go between provider versions, so only a likely typo is worth a warning.
            issue.severity = "hint"
        yield issue


def _meant(failure: Failure) -> str | None:
    node = failure.node
    return closest_name(node.name, failure.values[0].attributes) if isinstance(node, tree.GetAttr) else None


def _fixes(review: Review, failure: Failure) -> Iterator[Fix]:
    node = failure.node
    if failure.kind == "attribute" and isinstance(node, tree.GetAttr) and (meant := _meant(failure)):
        yield Fix(f"Read `{meant}`", [rewriting.replace(node.name_place, meant)], is_evident=not failure.hearsay)
    match review.ancestors(node), failure.values:
        case [tree.Interpolation(), tree.Template(parts=parts), *_], [value] if value.kind not in types.PRIMITIVE:
            is_json = bool(STARTS_LIKE_JSON.match(tree.string_of(parts[0]) or ""))
            yield Fix("Write it as JSON", rewriting.wrap(node, "jsonencode(", ")"), is_evident=is_json)
            if value.kind in types.ORDERED:
                yield Fix("Join it with commas", rewriting.wrap(node, 'join(",", ', ")"), is_evident=False)


RULE = Rule(
    name="type-error",
    check=check,
    summary="An argument, operand, index or attribute that Terraform refuses, or a collection in a string.",
    why="""\
Terraform fails whenever it evaluates the expression. Nothing is reported inside `try` or `can`, or in a branch that
is never taken. It is a warning if it fails only with the module's defaults, its tfvars or one call's arguments, or
on the word of a bundled provider schema.""",
    before="locals {\n  probe = { timeout = 5 }\n  limit = local.probe.timeuot * 2\n}\n",
    after="locals {\n  probe = { timeout = 5 }\n  limit = local.probe.timeout * 2\n}\n",
    risk="A fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
