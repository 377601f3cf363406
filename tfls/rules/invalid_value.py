from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.unification_repairs import loosening
from tfls.inference.facts import Failure
from tfls.review.review import Review
from tfls.review.rule import Fix, Issue, Rule
from tfls.syntax import tree
from tfls.types import model as types


def check(review: Review) -> Iterator[Issue]:
    for failure in review.failures("value"):
        issue = review.issue(failure, fixes=partial(without_extra_brackets, failure))
        if failure.subject and "need one type" in failure.message:
            issue.notes.append("`any` inside a collection stands for one type that all the elements share")
            issue.help, issue.fixes = "use plain `any` for the whole collection", partial(_fixes, failure)
        yield issue


def without_extra_brackets(failure: Failure) -> Iterator[Fix]:
    """Terraform 0.11 flattened `["${var.list}"]`, and later versions do not."""
    match failure.node, failure.values:
        case tree.TupleOf(items=items), [given] if any(part.kind in types.ORDERED for part in given.items):
            alone = [rewriting.replace(failure.node, tree.unwrap(items[0]).text)]
            yield Fix(
                "Make it one flat list", alone if len(items) == 1 else rewriting.wrap(failure.node, "flatten(", ")")
            )


def _fixes(failure: Failure) -> Iterator[Fix]:
    if failure.subject:
        yield from loosening(failure.subject, failure.path)


RULE = Rule(
    name="invalid-value",
    check=check,
    summary="A default, a tfvars value or an argument that does not fit the declared type.",
    why="Terraform fails at plan. Where the type comes from a bundled provider schema, this is only a warning.",
    before='variable "hooks" {\n  type    = map(any)\n  default = { deploy = { on = true }, tell = ["chat"] }\n}\n',
    after='variable "hooks" {\n  type    = any\n  default = { deploy = { on = true }, tell = ["chat"] }\n}\n',
    risk="With `any`, other callers' values are no longer converted or checked, so it needs `--unsafe-fixes`.",
)
