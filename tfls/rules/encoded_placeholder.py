from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language import name_heuristics
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.marks import JsonText


def check(context: RuleContext) -> Iterator[Issue]:
    for mark, use in context.uses(JsonText):
        if mark.placeholder:
            # Whoever parses the JSON gets `<` back. Only a template is searched as raw text.
            around = [*context.ancestors(mark.producer), *context.ancestors(use.node)]
            is_template = name_heuristics.is_template(node.name for node in around if isinstance(node, tree.Attribute))
            escaped = mark.placeholder.replace("<", "\\u003c").replace(">", "\\u003e")
            yield Issue(
                mark.producer,
                "warning" if is_template else "hint",
                f"`jsonencode` writes `{mark.placeholder}` as `{escaped}`, where a template will not find it",
                help="put `<` and `>` back with `replace`",
                related=[(use.node, "used here")],
                fixes=partial(_fixes, mark.producer),
            )


def _fixes(call: tree.Node) -> Iterator[Fix]:
    yield Fix(
        "Put `<` and `>` back", rewriting.wrap(call, "replace(replace(", ', "\\\\u003c", "<"), "\\\\u003e", ">")')
    )


RULE = Rule(
    name="encoded-placeholder",
    check=check,
    summary="A `<name>` placeholder that `jsonencode` hides behind Unicode escapes.",
    why="""\
A service that fills in placeholders, as EventBridge does in an `input_template`, searches the raw text and finds
none. It is a warning where the argument or local is named a template, and otherwise a hint.""",
    before='locals {\n  input_template = jsonencode({ text = "<job> ended" })\n}\n',
    after="""\
locals {
  input_template = replace(replace(jsonencode({ text = "<job> ended" }), "\\\\u003c", "<"), "\\\\u003e", ">")
}
""",
    beside={"outputs.tf": 'output "template" {\n  value = local.input_template\n}\n'},
    risk="It changes the text, though not what it decodes to, so it needs `--unsafe-fixes`.",
)
