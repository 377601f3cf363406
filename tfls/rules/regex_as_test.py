from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.failures import Failure
from tfls.rule_context.absences import FailingCase, cases, issue_for
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.problems import NoMatch


def check(context: RuleContext) -> Iterator[Issue]:
    found = list(cases(context, lambda failure: isinstance(failure.problem, NoMatch), lambda case: case.failure.site))
    for failure in context.failures("type"):
        if isinstance(failure.problem, NoMatch) and context.circumstance(failure) and _test_around(context, failure):
            found.append(FailingCase(failure, context.unit_of(failure), None, context.circumstance(failure)))
    for case in found:
        test = _test_around(context, case.failure)
        message = "`regex` fails where its pattern does not match" + ", so it cannot test for a match" * bool(test)
        issue = issue_for(case, message, bool(test), partial(_fixes, case.failure.site, test))
        issue.help = (
            "test with `can(regex(…))`" if test else "demand the form in a validation, or add a fallback with `try`"
        )
        yield issue


def _test_around(context: RuleContext, failure: Failure) -> tree.Node | None:
    """What asks only whether there is a result."""
    match context.ancestors(failure.site):
        case [tree.Call(function="length") as length, tree.Binary(right=tree.Literal(value=0 | 1)), *_]:
            return length
        case [tree.Binary(operator="==" | "!=", right=tree.Literal(value=None | "")) as comparison, *_]:
            return comparison
    return None


def _fixes(call: tree.Node, test: tree.Node | None) -> Iterator[Fix]:
    if isinstance(call, tree.Call) and isinstance(test, tree.Call):
        yield Fix("Count the matches with `regexall`", [rewriting.replace(call.name_place, "regexall")])
    elif isinstance(test, tree.Binary) and not rewriting.has_comment(test):
        yield Fix("Test with `can`", [rewriting.replace(test, f"{'!' * (test.operator == '==')}can({call.text})")])


RULE = Rule(
    name="regex-as-test",
    check=check,
    summary="A `regex` that some input does not match, above all one that is there to test for a match.",
    why="""\
`regex` never gives an empty result: it fails. It is a warning where its result is only counted or compared with a
blank. Where the match is used, the call is the module's way to demand a form, and the finding is a hint.""",
    before='output "is_arm" {\n  value = length(regex("[0-9]g", var.size)) > 0\n}\n',
    after='output "is_arm" {\n  value = length(regexall("[0-9]g", var.size)) > 0\n}\n',
    beside={"variables.tf": 'variable "size" {\n  type = string\n}\n'},
    risk="It gives a value where Terraform failed before, so it needs `--unsafe-fixes`.",
    overlaps="type-error",
)
