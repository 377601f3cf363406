"""The addresses by which one value of a module names another: `var.x`, `aws_vpc.main`, `data.aws_ami.base`."""

from tfls.syntax.tree import GetAttr, Node, Variable

THREE_PART_ROOTS = ("data", "ephemeral", "action")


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
            return (f"{base.name}.{node.name}.{outer.name}", outer) if outer else None
    return None
