from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.failures import Failure
from tfls.language.name_heuristics import IDENTIFYING_ATTRIBUTES
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.join import element_of


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("repetition"):
        is_ordered = any(value.kind in types.ORDERED for value in failure.values)
        help_ = "make it a set of strings with `toset`, or a map with `for`" if is_ordered else ""
        yield context.issue(failure, help_, partial(_fixes, failure))


def _fixes(failure: Failure) -> Iterator[Fix]:
    node = tree.unwrap(failure.node)
    if [value.kind for value in failure.values] == ["bool"] and failure.use.role == "count":
        yield Fix("Make one instance or none", [rewriting.replace(node, f"{rewriting.source(node, True)} ? 1 : 0")])
    members = [member for value in failure.values for member in value.members if member.kind in types.ORDERED]
    element = next(filter(None, map(element_of, members)), None)
    if not element:
        return
    item = rewriting.fresh_name("item", node)
    if element.kind in ("string", "dynamic"):
        yield Fix("Convert it with `toset`", rewriting.wrap(node, "toset(", ")"))
    elif element.kind in types.PRIMITIVE:
        yield Fix(
            "Key each element by its text",
            rewriting.wrap(node, f"{{ for {item} in ", f" : tostring({item}) => {item} }}"),
        )
    else:
        names = [name for name in IDENTIFYING_ATTRIBUTES if name in element.attributes and name not in element.optional]
        for name in names[:1]:
            yield Fix(
                f"Key each element by its `{name}`",
                rewriting.wrap(node, f"{{ for {item} in ", f" : {item}.{name} => {item} }}"),
            )
        if members[0].kind != "set":
            by_position = rewriting.wrap(node, f"{{ for index, {item} in ", f" : index => {item} }}")
            yield Fix("Key each element by its position", by_position, is_evident=False)


RULE = Rule(
    name="invalid-repetition",
    check=check,
    summary="A `for_each` that is not a map or a set of strings, or a `count` that is not a whole number.",
    why="Terraform fails at plan. A `set(number)` with an empty default even works until someone gives it a value.",
    before='resource "terraform_data" "zone" {\n  for_each = ["a", "b"]\n}\n',
    after='resource "terraform_data" "zone" {\n  for_each = toset(["a", "b"])\n}\n',
    risk="The fix chooses the keys by which instances are known, so it needs `--unsafe-fixes`.",
)
