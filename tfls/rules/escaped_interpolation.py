import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.json_repairs import Hole, as_jsonencode
from tfls.inference.modules.units import expression_unit
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.document import parse_expression
from tfls.syntax.tree import Remark
from tfls.values.describing import excerpt


def check(context: RuleContext) -> Iterator[Issue]:
    by_string: dict[tree.Node | None, list[Remark]] = {}
    for remark in context.remarks("escaped-quote"):
        by_string.setdefault(remark.string, []).append(remark)
    for remarks in by_string.values():
        for remark in remarks:
            opener = remark.repair[:2]
            issue = Issue(remark.place, "error", f"the quotes inside this `{opener}…}}` are escaped once too often")
            issue.notes.append(f"inside `{opener}…}}` Terraform reads an expression, where a backslash has no meaning")
            issue.help = f"write `{excerpt(remark.place.anchor.encode(remark.repair), 70)}`"
            issue.fixes = partial(_fixes, context, remark, remarks)
            _name_the_construct(context, issue)
            yield issue


def _name_the_construct(context: RuleContext, issue: Issue) -> None:
    around = context.ancestors(issue.node)
    comments = [tree.attribute_named(block.items, "//") for block in around if isinstance(block, tree.Block)]
    paths = [rewriting.literal_at(comment.value, ("metadata", "path")) for comment in comments if comment]
    construct = next(filter(None, paths), None)
    if construct:
        issue.related.append((construct, "the construct that generated it"))
    if construct or context.document_of(issue.node).is_generated:
        by = f" by the construct `{excerpt(tree.string_of(construct) or '', 120)}`" if construct else ""
        issue.notes.append(f"this was generated{by}, and the next synth overwrites any fix made here")
        issue.help = "at the source, use `Fn.jsonencode` or a `TerraformLocal` in place of `toJsonString`"


def _fixes(context: RuleContext, remark: Remark, in_same_string: list[Remark]) -> Iterator[Fix]:
    yield Fix("Remove the extra escaping", [rewriting.replace(remark.place, remark.repair)], is_safe=True)
    if not remark.repair.startswith("$") or not isinstance(template := remark.string, tree.Template):
        return
    repairs = {other.place.low: other.repair for other in in_same_string}
    filled = (part for part in template.parts if isinstance(part, tree.Interpolation))
    holes: dict[tree.Node, Hole] = {part: _hole(context, _inner(repairs.get(part.low, part.text))) for part in filled}
    if not context.versions.in_use.is_legacy:
        yield from as_jsonencode(template, holes)
    if remark.place.path not in context.templates:
        expression = _inner(remark.repair)
        quoted = re.search(r'"(\w[\w-]*)"', expression)
        is_bare = not context.versions.in_use.is_legacy or not rewriting.is_native(template)
        value = expression if is_bare else f'"{remark.repair}"'
        name, declaration = rewriting.add_local(context, remark.place, quoted[1] if quoted else "value", value)
        yield Fix(
            f"Move the expression into `local.{name}`",
            [declaration, rewriting.replace(remark.place, f"${{local.{name}}}")],
        )


def _inner(interpolation: str) -> str:
    return interpolation[2:-1].strip("~").strip()


def _hole(context: RuleContext, expression: str) -> Hole:
    memo = context.generic.evaluate(expression_unit(parse_expression(expression).whole))
    return Hole(expression, memo.result.value.kind)


RULE = Rule(
    name="escaped-interpolation",
    check=check,
    summary="Quotes inside `${…}` that are escaped as if they were still part of the string around it.",
    why="""\
Terraform refuses the file with "Invalid character". In `.tf.json` the cause is usually a generator that made JSON
text out of a string which already held a `${…}` token, so its quotes were escaped twice. A generated file is
overwritten at the next synth: in CDK for Terraform, use `Fn.jsonencode` or a `TerraformLocal` in place of
`toJsonString`. A `\\"` within a string inside the interpolation is legal, and is not reported.""",
    before='locals {\n  shards = "shards=${join(\\"+\\", [1, 2])}"\n}\n',
    after='locals {\n  shards = "shards=${join("+", [1, 2])}"\n}\n',
    risk="""\
Removing the escaping is safe, as the file did not parse before; in a generated file no fix counts as safe.
Rebuilding with `jsonencode` sorts the keys and drops white space.
Moving the expression to a local changes nothing.""",
)
