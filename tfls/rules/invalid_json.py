from collections.abc import Iterator, Mapping
from functools import partial

from tfls.documents.flaws import NotJson, RepeatedKey, Syntax
from tfls.documents.parts import Spot
from tfls.fixes import rewriting
from tfls.inference.facts import Interpolated
from tfls.rule_context.context import RuleContext
from tfls.rule_context.document_flaws import issues_about, quoted
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.json_templates import breaking_values, loop_with_last_comma
from tfls.rule_context.rule import Rule

_FAULTS: Mapping[Syntax, str] = {
    "value": "a value must stand here",
    "key": "a key in double quotes must stand here",
    "colon": "a colon must follow the key",
    "comma": "a comma is missing after this",
    "last comma": "nothing follows this comma",
    "closer": "a comma or the bracket that closes the last open one must stand here",
    "end": "text follows the end of the document",
    "string": "this string holds a line break or a control character, or is not closed",
    "escape": "JSON has no such escape",
    "bom": "it starts with a byte order mark",
    "unclosed": "it ends with a bracket still open",
}


def check(context: RuleContext) -> Iterator[Issue]:
    yield from issues_about(context, NotJson, partial(_not_json, context))
    yield from issues_about(context, RepeatedKey, _repeated, "first given here")


def _not_json(context: RuleContext, spot: Spot, problem: NotJson) -> Issue | None:
    templates = (fact for fact in context.facts(Interpolated) if fact.node in problem.templates)
    if any(breaking_values(fact) or loop_with_last_comma(fact) for fact in templates):
        # `handwritten-json` names the cause.
        return None
    message = f"this text must be JSON, and is not: {_FAULTS[problem.fault]}"
    help_ = "save the file without one" if problem.fault == "bom" else "`jsonencode` always gives valid JSON"
    fixes = partial(_fixes, spot, problem.fault)
    return Issue(spot.node, "warning", message, help=help_, fixes=fixes, withheld_message=message)


def _repeated(spot: Spot, problem: RepeatedKey) -> Issue:
    message = f"{quoted(problem.key)} is given twice in this JSON object, so it is refused or the first is lost"
    return Issue(spot.node, "warning", message, withheld_message="a key is given twice in this JSON object")


def _fixes(spot: Spot, fault: Syntax) -> Iterator[Fix]:
    if spot.spelling == "json" and fault == "last comma":
        yield Fix("Remove the comma", [rewriting.replace(spot.node, "")])
    elif spot.spelling == "json" and fault == "comma":
        yield Fix("Add a comma", [rewriting.insert_after(spot.node, ",")])


_QUEUE = """\
resource "aws_sqs_queue" "jobs" {
  redrive_allow_policy = <<-EOT
    { "redrivePermission": "denyAll"%s }
  EOT
}
"""
RULE = Rule(
    name="invalid-json",
    check=check,
    summary="Text that is not JSON, in an argument that takes JSON.",
    why="""\
The provider refuses it, but only at the apply if part of the text is not known before. The finding is at the fault,
in the heredoc, the template or the file. A key that is given twice is reported too. See
[Documents](../documents.md) for the arguments.""",
    before=_QUEUE % ",",
    after=_QUEUE % "",
    risk="A comma may be missing because more is, so the fix needs `--unsafe-fixes`.",
)
