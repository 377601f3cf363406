from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.failures import Failure
from tfls.language import features
from tfls.rule_context.absences import cases, issue_for
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.queries import blank_literal
from tfls.types.printing import quote
from tfls.values.problems import AllBlank, Refused


def check(context: RuleContext) -> Iterator[Issue]:
    for case in cases(context, _is_wanted, lambda case: case.failure.site):
        call = case.failure.site
        assert isinstance(call, tree.Call)
        state = "fail" if call.function == "try" else "be null or empty"
        message = f"every argument of this `{call.function}` can {state}, and then it fails"
        if case.circumstance:
            message = (
                f"every argument of this `{call.function}` {'fails' if call.function == 'try' else 'is null or empty'}"
            )
        ends_blank = call.function != "try" and _is_blank(call.arguments[-1])
        issue = issue_for(case, message, ends_blank, partial(_fixes, context, call, ends_blank))
        if ends_blank:
            issue.notes.append(f"`{call.function}` skips its last argument too, so that is no fallback")
        issue.help = (
            "catch the failure with `try`" if ends_blank else "add a fallback, or a validation that demands a value"
        )
        yield issue


def _is_wanted(failure: Failure) -> bool:
    site = failure.site
    is_a_choice = isinstance(site, tree.Call) and site.function in ("coalesce", "coalescelist", "try")
    return is_a_choice and isinstance(failure.problem, AllBlank | Refused)


def _is_blank(node: tree.Node) -> bool:
    return tree.string_of(node) == "" or rewriting.is_null(node) or blank_literal(node) == "[]"


def _fixes(context: RuleContext, call: tree.Call, ends_blank: bool) -> Iterator[Fix]:
    if ends_blank and len(call.arguments) > 1:
        edits = [rewriting.insert_before(call, "try("), rewriting.insert_after(call.arguments[-2], ")")]
        yield Fix(f"Fall back on `{call.arguments[-1].text}` with `try`", edits)
    elif call.function != "try":
        yield from _validating(context, call)


def _validating(context: RuleContext, call: tree.Call) -> Iterator[Fix]:
    names = [tree.dotted_name(argument) or "" for argument in call.arguments]
    units = [context.module_of(call).graph.declared.get(name) for name in names]
    if not all(unit and unit.kind == "variable" for unit in units) or not (first := units[0]):
        return
    block, lines = first.declaration, first.declaration.anchor.file.lines
    last_line = lines.position(block.end)[0]
    is_laid_out = rewriting.is_native(block) and lines.line(last_line).strip() == "}"
    if is_laid_out and context.versions.all_have(features.VALIDATIONS_READ_ANYTHING):
        message = quote(f"Set {' or '.join(name.removeprefix('var.') for name in names)}.")
        condition = f"can({call.function}({', '.join(names)}))"
        text = f"\n  validation {{\n    condition     = {condition}\n    error_message = {message}\n  }}\n"
        at = lines.start(last_line)
        yield Fix("Demand one of them in a validation", [Edit(block.path, at, at, text)], is_evident=False)


RULE = Rule(
    name="exhausted-fallback",
    check=check,
    summary="A `coalesce`, `coalescelist` or `try` that can be left with no argument to give.",
    why="""\
`coalesce` skips null and `""` in every place, the last included, and fails when nothing is left. It is a warning where
the last argument is such a blank, or where a caller or a tfvars file does make it fail. Otherwise it is the module's
way to demand one of the values, and a hint.""",
    before='output "owner" {\n  value = coalesce(var.owner, "")\n}\n',
    after='output "owner" {\n  value = try(coalesce(var.owner), "")\n}\n',
    beside={"variables.tf": 'variable "owner" {\n  type    = string\n  default = null\n}\n'},
    risk="It gives a value where Terraform failed before, so it needs `--unsafe-fixes`.",
    overlaps="type-error",
)
