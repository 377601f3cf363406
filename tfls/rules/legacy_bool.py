from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import Reached
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.marks import LegacyBool

_HARMS = {
    "text": "written out here",
    "comparison": "compared here",
    "encoding": "encoded here",
    "output": "output here",
}


def check(context: RuleContext) -> Iterator[Issue]:
    by_literal: dict[tree.Node, list[Reached]] = {}
    for mark, use in context.uses(LegacyBool):
        by_literal.setdefault(mark.literal, []).append(use)
    for literal, uses in by_literal.items():
        if harms := [use for use in uses if use.sink in _HARMS]:
            digit = int(isinstance(literal, tree.Literal) and literal.value is True)
            yield Issue(
                literal,
                "warning",
                f'`{literal.text}` becomes "{digit}" on Terraform {context.versions.in_use}',
                notes=["0.11 stores a bool without quotes as a digit"],
                help=f'write `"{literal.text}"`',
                related=[(use.node, _HARMS[use.sink]) for use in harms],
                fixes=partial(_fixes, literal, is_counted=len(harms) < len(uses)),
            )


def _fixes(literal: tree.Node, is_counted: bool) -> Iterator[Fix]:
    # `count = "${var.enabled}"` works only because of the digit.
    if not is_counted:
        yield Fix("Put it in quotes", rewriting.wrap(literal, '"', '"'))


RULE = Rule(
    name="legacy-bool",
    check=check,
    summary='On Terraform 0.11, a bare `true` or `false` that is written or compared as "1" or "0".',
    why="Defaults, tfvars, locals, module arguments and `map()` store it as a digit. As a condition it works.",
    before='locals {\n  verbose = false\n  flag    = "--verbose=${local.verbose}"\n}\n',
    after='locals {\n  verbose = "false"\n  flag    = "--verbose=${local.verbose}"\n}\n',
    version="0.11.14",
    risk="It changes the text, so it needs `--unsafe-fixes`. It is not offered where the digit is also counted.",
)
