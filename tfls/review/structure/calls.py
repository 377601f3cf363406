"""A module's calls with their children, and names that it does not declare."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.language.blocks import META_ARGUMENTS
from tfls.language.spelling import closest_name
from tfls.review.review import Review
from tfls.review.structure.flaws import Flaw
from tfls.review.structure.module import is_damaged
from tfls.syntax import tree


class Call(NamedTuple):
    """`items` is the body with any override files applied."""

    address: str
    block: tree.Block
    items: tuple[tree.Item, ...]
    child: Module


def calls(review: Review) -> Iterator[Call]:
    """Those whose child can be read, and that have no syntax error."""
    module = review.module
    for address, unit in () if review.versions.in_use.is_legacy else module.graph.declared.items():
        block = unit.declaration
        if isinstance(block, tree.Block) and block.name == "module" and not is_damaged(block):
            child = module.child(unit)
            if isinstance(child, Module):
                yield Call(address, block, unit.items, child)


def given_to(call: Call) -> set[str]:
    """The names of the inputs that a call sets, or tries to with a block. An override file does not count."""
    escaped = (item for block in tree.blocks_named(call.block.items, "_") for item in block.items)
    return {item.name for item in (*call.block.items, *escaped)} - META_ARGUMENTS


def undeclared(review: Review, address: str, node: tree.Node) -> Flaw | None:
    declared = review.module.graph.declared
    if address in declared or review.module.is_damaged():
        return None
    kind, _, name = address.rpartition(".")
    siblings = [other.rpartition(".")[2] for other in declared if other.rpartition(".")[0] == kind]
    namesakes = [other for other in declared if other.endswith(f".{name}") and not other.startswith("output.")]
    closest = closest_name(name, siblings)
    meant = f"{kind}.{closest}" if closest else closest_name(address, namesakes)
    message = f"`{address}` is not declared" + (f"; did you mean `{meant}`?" if meant else "")
    start = next((inner for inner in tree.walk(node) if tree.dotted_name(inner) == address), None)
    return Flaw("meta-argument", start or node, message, meant=meant if start else None)
