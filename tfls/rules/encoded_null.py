from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import EncodedNull
from tfls.rule_context.absences import spelt
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(EncodedNull):
        outcome = f"`{fact.node.function}` gives the word `null`, and `try` never comes to {spelt(fact.fallback)}"
        yield Issue(
            fact.node,
            "warning",
            f"when {spelt(fact.node.arguments[0])} is not set, {outcome}",
            notes=["null can be encoded, so nothing fails"],
            help="test for null before encoding",
            related=[(fact.declaration, "null unless it is set")] if fact.declaration else [],
            fixes=partial(_fixes, fact),
        )


def _fixes(fact: EncodedNull) -> Iterator[Fix]:
    test = f"{fact.node.arguments[0].text} == null ? {rewriting.source(fact.fallback, as_operand=True)} : "
    yield Fix("Fall back on null too", [rewriting.insert_before(fact.node, test)])


RULE = Rule(
    name="encoded-null",
    check=check,
    summary="A `try` around `jsonencode` or `yamlencode` of something that is null when it is unset.",
    why="Encoding null succeeds, so the argument gets the text `null` where the author meant the fallback.",
    before='output "schema" {\n  value = try(jsonencode(var.table.schema), "[]")\n}\n',
    after='output "schema" {\n  value = try(var.table.schema == null ? "[]" : jsonencode(var.table.schema), "[]")\n}\n',
    beside={"variables.tf": 'variable "table" {\n  type = object({ schema = optional(list(string)) })\n}\n'},
    risk="The fallback starts to apply, so it needs `--unsafe-fixes`.",
)
