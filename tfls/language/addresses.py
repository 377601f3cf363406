"""The addresses by which one value of a module names another: `var.x`, `aws_vpc.main`, `data.aws_ami.base`."""

from collections.abc import Container, Iterator, Sequence

from tfls.language.blocks import CONFIGURATION, RESOURCE_MODES, SETTINGS_BLOCKS
from tfls.syntax.tree import Attribute, GetAttr, Index, Item, Literal, Node, Splat, Variable, blocks_named

_PREFIXES = {name: f"{name}." for name in (*RESOURCE_MODES, "module", "output")} | {"resource": "", "variable": "var."}


def three_part_address(root: str, type_: str, name: str) -> str:
    """`resource.aws_vpc.main` is the long way to write `aws_vpc.main`."""
    return f"{type_}.{name}" if root == "resource" else f"{root}.{type_}.{name}"


def address_spelt_by(node: GetAttr, bound: Container[str]) -> str | None:
    """The address that is the whole of a chain of attributes, unless its first name is `bound` to something else."""
    base = node.base
    if isinstance(base, Variable):
        return f"{base.name}.{node.name}" if base.name not in bound else None
    if isinstance(base, GetAttr) and isinstance(root := base.base, Variable):
        is_address = root.name in RESOURCE_MODES and root.name not in bound
        return three_part_address(root.name, base.name, node.name) if is_address else None
    return None


def referenced(node: Node) -> tuple[str, GetAttr] | None:
    """The address that a chain of attributes starts with, and the node that spells it."""
    outer = None
    while isinstance(node, GetAttr):
        base = node.base
        if not isinstance(base, Variable):
            outer, node = node, base
        elif base.name not in RESOURCE_MODES:
            return f"{base.name}.{node.name}", node
        else:
            return (three_part_address(base.name, node.name, outer.name), outer) if outer else None
    return None


def call_spelt_by(node: Node) -> str:
    """The address of the module call that is the whole of an expression, or nothing."""
    match node:
        case GetAttr(base=Variable(name="module")):
            return f"module.{node.name}"
    return ""


def without_key(node: Node) -> Node:
    """Without a last index that is a constant, which Terraform takes for a part of the address."""
    return node.base if isinstance(node, Index) and isinstance(node.key, Literal) else node


def address_read_by(node: Node) -> str:
    """The address that a chain of attributes, indexes and splats starts with, or nothing."""
    while not (found := referenced(node)) and isinstance(node, GetAttr | Index | Splat):
        node = node.base
    return found[0] if found else ""


def address_of(item: Item) -> str | None:
    """None for a block that nothing can refer to. An attribute is taken for a local."""
    if isinstance(item, Attribute):
        return f"local.{item.name}"
    prefix = _PREFIXES.get(item.name)
    if prefix is None or len(item.labels) != len(CONFIGURATION.blocks[item.name].labels):
        return None
    return prefix + ".".join(label.name for label in item.labels)


def declarations_in(items: Sequence[Item]) -> Iterator[Item]:
    for block in items:
        if isinstance(block, Attribute) or block.name in SETTINGS_BLOCKS:
            continue
        if block.name == "locals":
            yield from (item for item in block.items if isinstance(item, Attribute) and item.name != "//")
            continue
        yield block
        if block.name == "check":
            yield from blocks_named(block.items, "data")
