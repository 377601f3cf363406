from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.json_repairs import Hole, as_jsonencode
from tfls.inference.facts import Interpolated
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.json_templates import breaking_values, inside_quotes, loop_with_last_comma
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.describing import excerpt


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(Interpolated):
        holes = [(part, quoted, fact.values[part]) for part, quoted in inside_quotes(fact.node) if part in fact.values]
        broken = breaking_values(fact)
        exposed = [part for part, quoted, value in holes if quoted and value.kind == "string" and value.string is None]
        if loop := loop_with_last_comma(fact):
            message = "this loop leaves a comma after its last element, which JSON does not allow"
            yield Issue(loop, "warning", message, help="build the document with `jsonencode` and a `for` expression")
        if not broken and not exposed:
            continue
        part = broken[0][0] if broken else exposed[0]
        name = f"`{excerpt(part.children()[0].text)}`"
        message = (
            f"{name} {broken[0][1]}" if broken else f"{name} is not escaped, so a quote in it would break this JSON"
        )
        circumstance = context.circumstance(fact) if broken else None
        yield Issue(
            part,
            "warning" if broken else "hint",
            message,
            help="build the document with `jsonencode`, which escapes what it must",
            related=[(other, "this breaks it too") for other, _ in broken[1:]],
            fixes=partial(_fixes, context, fact, [other for other, _ in broken] or exposed),
            circumstance=circumstance,
        )


def _fixes(context: RuleContext, fact: Interpolated, parts: list[tree.Node]) -> Iterator[Fix]:
    quoted = dict(inside_quotes(fact.node))
    holes = {}
    for part in quoted.keys() & fact.values.keys():
        match expression := part.children()[0]:
            case tree.Call(name="jsonencode", arguments=[encoded]) if not quoted[part] or part in parts:
                holes[part] = Hole(encoded.text, "encoded")
            case _:
                is_unquoted_text = part in parts and not quoted[part]
                holes[part] = Hole(expression.text, "encoded" if is_unquoted_text else fact.values[part].kind)
    if not context.versions.in_use.is_legacy:
        yield from as_jsonencode(fact.node, holes)
    edits = [edit for part in parts for edit in _encoded_in_place(part, quoted[part], fact.node.form == "quoted")]
    yield Fix("Escape the value with `jsonencode`", edits)


def _encoded_in_place(part: tree.Node, is_quoted: bool, in_quoted_string: bool) -> list[Edit]:
    expression = part.children()[0]
    if not is_quoted:
        return rewriting.wrap(expression, "jsonencode(", ")")
    mark = '\\"' if in_quoted_string else '"'
    with_quotes = part.part(-len(mark), len(part.text) + len(mark))
    if with_quotes.text == mark + part.text + mark:
        return [rewriting.replace(with_quotes, f"${{jsonencode({expression.text})}}")]
    return rewriting.wrap(expression, "trimsuffix(trimprefix(jsonencode(", '), "\\""), "\\"")')


RULE = Rule(
    name="handwritten-json",
    check=check,
    summary="A value interpolated into JSON text without being escaped.",
    why="""\
A quote, a backslash or a line break in the value breaks the document, as does the last comma of a `%{ for }`.
It is a warning where a constant, a default or a tfvars value does break it, and a hint where the value is unknown.""",
    before="""\
locals {
  banner   = "Type \\"yes\\""
  settings = "{\\"banner\\": \\"${local.banner}\\"}"
}
""",
    after="""\
locals {
  banner   = "Type \\"yes\\""
  settings = jsonencode({ banner = local.banner })
}
""",
    risk="`jsonencode` sorts the keys and drops white space, which shows in a plan. It needs `--unsafe-fixes`.",
)
