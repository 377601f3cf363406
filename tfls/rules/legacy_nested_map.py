from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import WrappedInList
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.types.printing import quote
from tfls.values.describing import excerpt


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(WrappedInList):
        first, *others = fact.entries
        name = excerpt(tree.string_of(first.key) or first.key.text)
        yield Issue(
            first.key,
            "warning",
            f"`{name}` becomes a list that holds the map, on Terraform {context.versions.in_use}",
            notes=["in a root module's output, 0.11 reads a map inside a map as a block that may repeat"],
            help="move the map into a local, or build it with `map()`",
            related=[(entry.key, "this gains a list too") for entry in others] or [(fact.node, "in this output")],
            fixes=partial(_fixes, context, fact.node),
        )


def _fixes(context: RuleContext, value: tree.Node) -> Iterator[Fix]:
    attribute, *_, block = (node for node in context.ancestors(value) if isinstance(node, tree.Attribute | tree.Block))
    if not rewriting.is_native(value) or not isinstance(attribute, tree.Attribute) or not isinstance(block, tree.Block):
        return

    def instead(expression: str) -> Edit:
        equals = "" if "=" in rewriting.between(attribute.key, value).text else "= "
        return rewriting.replace(value, f'{equals}"${{{expression}}}"')

    name, declaration = rewriting.add_local(context, value, block.labels[0].name, _with_bools_quoted(value))
    yield Fix(f"Move the map into `local.{name}`", [declaration, instead(f"local.{name}")])
    if not rewriting.has_comment(value) and (calls := _as_calls(context, value)):
        yield Fix("Build it with `map()`", [instead(calls)])


def _with_bools_quoted(value: tree.Node) -> str:
    """A local would store a bare `true` as "1"."""
    text = value.text
    for node in reversed(list(_literals(value))):
        if isinstance(node, tree.Literal) and isinstance(node.value, bool):
            text = f'{text[: node.low - value.low]}"{node.text}"{text[node.high - value.low :]}'
    return text


def _literals(node: tree.Node) -> Iterator[tree.Node]:
    if isinstance(node, tree.ObjectOf | tree.TupleOf | tree.Entry):
        for child in node.children():
            yield from _literals(child)
    else:
        yield node


def _as_calls(context: RuleContext, node: tree.Node) -> str | None:
    """None where some `map()` or `list()` would have to hold values of different types, which 0.11 refuses."""
    if isinstance(node, tree.Literal):
        return node.text if node.text.startswith('"') else None if rewriting.is_heredoc(node) else quote(node.text)
    if not isinstance(node, tree.ObjectOf | tree.TupleOf):
        return None if rewriting.is_heredoc(node) else tree.unwrap(node).text
    parts = node.items if isinstance(node, tree.TupleOf) else [entry.value for entry in node.entries]
    arguments = (
        parts if isinstance(node, tree.TupleOf) else [side for entry in node.entries for side in entry.children()]
    )
    texts = [_as_calls(context, argument) for argument in arguments]
    if len({_legacy_kind(context, part) for part in parts}) > 1 or None in texts:
        return None
    return f"{'list' if isinstance(node, tree.TupleOf) else 'map'}({', '.join(filter(None, texts))})"


def _legacy_kind(context: RuleContext, node: tree.Node) -> object:
    kind = context.value_at(node).kind
    return {"object": "map", "tuple": "list", "sequence": "list", "number": "string", "bool": "string"}.get(kind, kind)


RULE = Rule(
    name="legacy-nested-map",
    check=check,
    summary="On Terraform 0.11 and older, a map written inside another in a root module's output.",
    why="""\
Each nested map comes out inside a list of one, so `database.engine` is `database[0].engine` to whoever reads the
state. Locals, defaults, module arguments and the outputs of a called module do not do this, nor does 0.12.""",
    before="""\
output "stack" {
  value = {
    database = { engine = "postgres" }
  }
}
""",
    after="""\
locals {
  stack = {
    database = { engine = "postgres" }
  }
}

output "stack" {
  value = "${local.stack}"
}
""",
    version="0.11.14",
    risk="""\
The output changes shape, and its numbers and bools become strings, so it needs `--unsafe-fixes`. `map()` is offered
only where the values share a type, and stops working in 0.15.""",
)
