"""A module's calls with their children, its resources with their schemas, and names that it does not declare."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.language.blocks import META_ARGUMENTS
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.module import is_damaged
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree


class KnownCall(NamedTuple):
    """`items` is the body with any override files applied."""

    address: str
    block: tree.Block
    items: tuple[tree.Item, ...]
    child: Module


def calls(context: RuleContext) -> list[KnownCall]:
    """Those whose child can be read, and that have no syntax error."""
    return context.remembered("calls", lambda: list(_calls(context)))


def _calls(context: RuleContext) -> Iterator[KnownCall]:
    for unit, child in context.module.children():
        if isinstance(block := unit.declaration, tree.Block) and not is_damaged(block):
            yield KnownCall(unit.address, block, unit.items, child)


def schema_of(context: RuleContext, address: str) -> tuple[str | None, Schema | None]:
    """The local name of a resource's provider, which is None for the built-in one, and the resource's schema."""
    unit = context.graph.declared.get(address)
    if not unit or not isinstance(block := unit.declaration, tree.Block) or len(block.labels) != 2:
        return None, None
    if (key := (block.name, block.labels[0].name)) in BUILT_IN:
        return None, BUILT_IN[key]
    return unit.provider, context.module.schema(*key, unit.provider)


def given_to(call: KnownCall) -> set[str]:
    """The names of the inputs that a call sets, or tries to with a block. An override file does not count."""
    escaped = (item for block in tree.blocks_named(call.block.items, "_") for item in block.items)
    return {item.name for item in (*call.block.items, *escaped)} - META_ARGUMENTS


def undeclared(context: RuleContext, address: str, node: tree.Node) -> Flaw | None:
    declared = context.graph.declared
    if address in declared or context.is_damaged or context.may_be_generated(address):
        return None
    kind, _, name = address.rpartition(".")
    siblings = [other.rpartition(".")[2] for other in declared if other.rpartition(".")[0] == kind]
    namesakes = [other for other in declared if other.endswith(f".{name}") and not other.startswith("output.")]
    closest = closest_name(name, siblings)
    meant = f"{kind}.{closest}" if closest else closest_name(address, namesakes)
    message = f"`{address}` is not declared" + (f"; did you mean `{meant}`?" if meant else "")
    start = next((inner for inner in tree.walk(node) if tree.dotted_name(inner) == address), None)
    return Flaw("meta-argument", start or node, message, meant=meant if start else None)
