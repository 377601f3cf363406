"""The addresses by which one value of a module names another: `var.x`, `aws_vpc.main`, `data.aws_ami.base`."""

from collections.abc import Iterator, Sequence

from tfls.syntax.tree import Attribute, GetAttr, Item, Node, Variable, blocks_named

RESOURCE_MODES = ("resource", "data", "ephemeral", "action")


def three_part_address(root: str, type_: str, name: str) -> str:
    """`resource.aws_vpc.main` is the long way to write `aws_vpc.main`."""
    return f"{type_}.{name}" if root == "resource" else f"{root}.{type_}.{name}"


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


def address_of(item: Item) -> str | None:
    """None for a block that nothing can refer to. An attribute is taken for a local."""
    if isinstance(item, Attribute):
        return f"local.{item.name}"
    labels = ".".join(label.name for label in item.labels)
    match item.name, len(item.labels):
        case "resource", 2:
            return labels
        case ("data" | "ephemeral" | "action", 2) | ("module" | "output", 1):
            return f"{item.name}.{labels}"
        case "variable", 1:
            return f"var.{labels}"
    return None


def declarations_in(items: Sequence[Item]) -> Iterator[Item]:
    for block in items:
        if isinstance(block, Attribute) or block.name in ("terraform", "moved", "removed", "language"):
            continue
        if block.name == "locals":
            yield from (item for item in block.items if isinstance(item, Attribute) and item.name != "//")
            continue
        yield block
        if block.name == "check":
            yield from blocks_named(block.items, "data")
