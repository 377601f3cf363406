from collections.abc import Iterator

from tfls.language.addresses import address_of
from tfls.language.spelling import did_you_mean
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import blocks, identity
from tfls.syntax import tree

_OVERRIDABLE = ("resource", "data", "variable", "output", "module", "locals", "provider")
_FIXED = ("moved", "import", "check")


def check(context: RuleContext) -> Iterator[Issue]:
    for block in blocks(context, *_FIXED, overrides=True):
        yield Issue(block.keyword, "error", f"an override file cannot have a `{block.name}` block")
    for block in blocks(context, *_OVERRIDABLE, overrides=True):
        yield from _fixed_parts(block)
        if not context.is_damaged:
            yield from _without_base(context, block)


def _fixed_parts(block: tree.Block) -> Iterator[Issue]:
    nested = [item for lifecycle in tree.blocks_named(block.items, "lifecycle") for item in lifecycle.items]
    for item in (*block.items, *nested):
        if isinstance(item, tree.Block) and item.name in ("validation", "precondition", "postcondition"):
            yield Issue(item.keyword, "error", f"a `{item.name}` block cannot be overridden")
    order = tree.attribute_named(block.items, "depends_on") if block.name != "locals" else None
    if order and isinstance(order.value, tree.TupleOf) and order.value.items:
        yield Issue(order.key, "error", "`depends_on` cannot be overridden")


def _without_base(context: RuleContext, block: tree.Block) -> Iterator[Issue]:
    if block.name == "provider":
        alias = tree.attribute_named(block.items, "alias")
        if alias and identity(block) not in map(identity, blocks(context, "provider")):
            yield Issue(alias.value, "error", "there is no provider block with this alias to override")
        return
    declared = context.graph.declared
    for item in block.items if block.name == "locals" else [block]:
        if item.name != "//" and (address := address_of(item)) and address not in declared:
            place = item.key if isinstance(item, tree.Attribute) else item.labels[-1]
            yield Issue(place, "error", f"there is no `{address}` to override{did_you_mean(address, declared)}")


RULE = Rule(
    name="invalid-override",
    check=check,
    summary="A block in an override file that has nothing to override, or that cannot be overridden.",
    why="Terraform refuses the module.",
    before='variable "zone" {}\n',
    after='variable "region" {}\n',
    risk="There is no automatic fix.",
    beside={"override.tf": 'variable "region" {\n  default = "west"\n}\n'},
    after_is_by_hand=True,
)
