from collections.abc import Iterable, Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.modules.module import Module
from tfls.inference.modules.variables import Input
from tfls.language import features
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import calls
from tfls.syntax import tree
from tfls.values.problems import Null


def check(context: RuleContext) -> Iterator[Issue]:
    for call in calls(context):
        for argument in _null_unless_set(context, call.address):
            variable = call.child.inputs().get(argument.name)
            if variable and (tests := _tests_that_miss_null(call.child, variable)):
                yield Issue(
                    argument.value,
                    "warning",
                    f'when this is not set it is null, which `{call.address}` takes for set, as it only tests for `""`',
                    notes=["a null that is passed takes the place of the variable's default"],
                    help="declare the variable with `nullable = false`",
                    related=[(test, "tested here") for test in tests],
                    fixes=partial(_fixes, context, variable),
                )


def _null_unless_set(context: RuleContext, call: str) -> list[tree.Attribute]:
    risks = context.generic.memo(context.graph.declared[call].arguments_key).risks
    sites = (risk.site for risk in risks if isinstance(risk.problem, Null))
    return list(dict.fromkeys(site for site in sites if isinstance(site, tree.Attribute)))


def _tests_that_miss_null(child: Module, variable: Input) -> list[tree.Node]:
    """The comparisons with an empty default, in a module that never asks whether the variable is null."""
    if not variable.is_nullable or not variable.default or variable.default.string != "":
        return []
    graph, address = child.graph, variable.unit.address
    readers = (graph.units[key] for key in graph.readers.get(variable.unit.key, ()))
    items = dict.fromkeys(item for unit in readers for item in unit.items if variable.name in item.text)
    tests: dict[object, list[tree.Node]] = {}
    for node in (node for item in items for node in tree.walk(item)):
        if isinstance(node, tree.Binary) and node.operator in ("==", "!="):
            for read, other in ((node.left, node.right), (node.right, node.left)):
                if isinstance(other, tree.Literal) and tree.dotted_name(read) == address:
                    tests.setdefault(other.value, []).append(node)
    return [] if None in tests else [test for test in tests.get("", []) if not _only_hands_it_on(items, test, address)]


def _only_hands_it_on(items: Iterable[tree.Item], test: tree.Node, address: str) -> bool:
    """As in `x != "" ? x : null`, which gives null either way."""
    for node in (node for item in items for node in tree.walk(item)):
        if isinstance(node, tree.Conditional) and tree.unwrap(node.condition) is test:
            return all(rewriting.is_null(one) or tree.dotted_name(one) == address for one in node.children()[1:])
    return False


def _fixes(context: RuleContext, variable: Input) -> Iterator[Fix]:
    default = variable.unit.attribute("default")
    if default and context.module_of(default).environment.versions.all_have(features.NULLABLE):
        flag = variable.unit.attribute("nullable")
        edits = (
            [rewriting.replace(flag.value, "false")] if flag else rewriting.add_argument(default, "nullable", "false")
        )
        yield from [Fix("Let the default stand in for null", edits)] if edits else ()


_CALLER = """\
variable "image" {{
  type    = string
  default = {default}
}}

module "pool" {{
  source = "./pool"
  image  = var.image
}}
"""

RULE = Rule(
    name="bypassed-default",
    check=check,
    summary='A value that is null when unset, passed to a module that takes only its default `""` for unset.',
    why="""\
Passing null is not the same as leaving the argument out: the variable is null, and `var.image != ""` holds. The module
then acts as if a value had been given.""",
    before=_CALLER.format(default="null"),
    after=_CALLER.format(default='""'),
    beside={
        "pool/main.tf": """\
variable "image" {
  type    = string
  default = ""
}

output "is_custom" {
  value = var.image != ""
}
"""
    },
    risk="The fix gives the child's variable `nullable = false`, for every caller, so it needs `--unsafe-fixes`.",
    after_is_by_hand=True,
)
