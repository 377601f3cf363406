from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.conversions import is_numeric_sort
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.marks import Retyped


def check(context: RuleContext) -> Iterator[Issue]:
    for change in context.changes(Retyped):
        if is_numeric_sort(change):
            yield Issue(
                change.cause.site,
                "warning",
                "`sort` turns numbers into strings and orders them as text, so 120 comes before 5",
                help="order them by how many are smaller, or pad them with `format` first",
                fixes=partial(_fixes, change.cause.site, change.cause.operands[0].node),
            )


def _fixes(call: tree.Node, given: tree.Node) -> Iterator[Fix]:
    numbers = rewriting.source(given, as_operand=True)
    rank, number, other = (rewriting.fresh_name(name, given) for name in ("rank", "n", "m"))
    smaller = f"length([for {other} in {numbers} : {other} if {other} < {number}])"
    ranked = f"[for {rank} in range(length({numbers})) : [for {number} in {numbers} : {number} if {smaller} == {rank}]]"
    if "\n" not in numbers:
        yield Fix("Sort by value", [rewriting.replace(call, f"flatten({ranked})")])
    padded = f'[for {number} in sort(formatlist("%020d", {given.text})) : tonumber({number})]'
    yield Fix("Pad with zeros (for whole numbers from 0 up)", [rewriting.replace(call, padded)], is_evident=False)


RULE = Rule(
    name="numbers-sorted-as-text",
    check=check,
    summary="`sort` on numbers.",
    why="`sort` takes only strings. The numbers come back as strings, in the order of their digits.",
    before="locals {\n  steps = [80, 120, 5]\n  order = sort(local.steps)\n}\n",
    after="""\
locals {
  steps = [80, 120, 5]
  order = flatten([for rank in range(length(local.steps)) : \
[for n in local.steps : n if length([for m in local.steps : m if m < n]) == rank]])
}
""",
    risk="""\
It changes the order and the type, so it needs `--unsafe-fixes`. Sorting by value is right for any numbers, but slow
for hundreds of them; padding is quick, but only for whole numbers that are not negative.""",
)
