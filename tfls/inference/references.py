"""The addresses by which one value of a module names another: `var.x`, `aws_vpc.main`, `data.aws_ami.base`."""

from tfls.syntax.tree import GetAttr, Node, Variable

THREE_PART_ROOTS = ("data", "ephemeral", "action", "resource")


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
        elif base.name not in THREE_PART_ROOTS:
            return f"{base.name}.{node.name}", node
        else:
            return (three_part_address(base.name, node.name, outer.name), outer) if outer else None
    return None
