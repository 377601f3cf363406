from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import SplitOfNothing
from tfls.inference.modules.units import Key
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree

_KEEPING_ELEMENTS = ("toset", "tolist", "distinct", "sort", "concat", "flatten", "setunion", "reverse", "length", "try")


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(SplitOfNothing):
        if not _rests_on_a_stand_in(context, fact) and (use := next(_harms(context, fact.node, set()), None)):
            yield Issue(
                fact.node,
                "warning",
                'this splits `""`, which gives one empty element and not none',
                help="wrap it in `compact`",
                related=[(use, "the empty element counts here")],
                fixes=partial(list, [Fix("Leave empty elements out", rewriting.wrap(fact.node, "compact(", ")"))]),
                circumstance=context.circumstance(fact),
            )


def _rests_on_a_stand_in(context: RuleContext, fact: SplitOfNothing) -> bool:
    """Whether the text comes from an empty default that is always replaced."""
    circumstance = context.circumstance(fact)
    if not circumstance or circumstance.tfvars:
        return False
    unit = circumstance.call or context.unit_of(fact)
    upstream = {key.address for key in context.graph.upstream_of(unit.key)} if unit.key in context.graph.units else ()
    blank = (one for one in context.inputs.values() if one.default and one.default.string == "")
    return any(one.unit.address in upstream and context.is_always_replaced(one.name) for one in blank)


def _harms(context: RuleContext, node: tree.Node, followed: set[str]) -> Iterator[tree.Node]:
    """The places where the list, with all its elements, decides instances or is tested for being empty."""
    around = context.ancestors(node)
    for outer in around:
        if isinstance(outer, tree.Attribute):
            if _is_a_local(around, outer):
                yield from _through_local(context, outer, followed)
            elif outer.name in ("count", "for_each"):
                yield outer.key
            return
        if _tests_for_none(outer, node):
            yield outer
        if not _keeps_elements(outer, node):
            return
        node = outer


def _is_a_local(around: list[tree.Node], attribute: tree.Attribute) -> bool:
    return isinstance(top := around[-1], tree.Block) and top.name == "locals" and attribute in top.items


def _through_local(context: RuleContext, local: tree.Attribute, followed: set[str]) -> Iterator[tree.Node]:
    """A reader with a condition may well rule the empty element out."""
    address, graph = f"local.{local.name}", context.module_of(local).graph
    if address in followed:
        return
    followed.add(address)
    for item in (item for key in graph.readers.get(Key(address), ()) for item in graph.units[key].items):
        for read in (node for node in tree.walk(item) if tree.dotted_name(node) == address):
            if not any(_is_guarded(outer, read) for outer in context.ancestors(read)):
                yield from _harms(context, read, followed)


def _is_guarded(outer: tree.Node, read: tree.Node) -> bool:
    if isinstance(outer, tree.Conditional):
        return read not in tree.walk(outer.condition)
    return isinstance(outer, tree.Binary) and outer.operator in ("&&", "||")


def _keeps_elements(outer: tree.Node, inner: tree.Node) -> bool:
    match outer:
        case tree.Call():
            return outer.function in _KEEPING_ELEMENTS
        case tree.For():
            return inner is outer.collection and not outer.condition
        case tree.Conditional():
            return inner is not outer.condition
    return isinstance(outer, tree.Parentheses | tree.Interpolation | tree.Template)


def _tests_for_none(outer: tree.Node, inner: tree.Node) -> bool:
    match outer, inner:
        case tree.Binary(operator=">" | "==" | "!=", right=tree.Literal(value=0)), tree.Call(function="length"):
            return True
    return False


RULE = Rule(
    name="empty-split",
    check=check,
    summary="A `split` of an empty string, whose result decides instances or is tested for being empty.",
    why="""\
`split(",", "")` is `[""]`, so where no value is given there is one instance with an empty key, and not none. It is
reported where a default, a tfvars file or a caller does give the empty string.""",
    before='resource "terraform_data" "peer" {\n  for_each = toset(split(",", var.peers))\n}\n',
    after='resource "terraform_data" "peer" {\n  for_each = toset(compact(split(",", var.peers)))\n}\n',
    beside={"variables.tf": 'variable "peers" {\n  type    = string\n  default = ""\n}\n'},
    risk="The instance with the empty key goes, so it needs `--unsafe-fixes`.",
)
