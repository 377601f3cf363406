"""References that name something without reading it, as in `depends_on` and `moved`."""

from typing import NamedTuple

from tfls.syntax import tree
from tfls.syntax.document import parse_expression

# A name after a dot, or the key in a pair of brackets.
Step = str | tree.Node


class Target(NamedTuple):
    """What `moved`, `import` and `removed` name. `resource` is as in `data.aws_ami.base`, or None for a module call."""

    calls: tuple[str, ...]
    resource: str | None
    has_keys: bool
    spelling: tuple[object, ...]

    @property
    def legs(self) -> list[tuple[str, object]]:
        """Each call on the way and then the resource, by its address in its own module, with its key or None."""
        addresses = [*(f"module.{name}" for name in self.calls), *filter(None, [self.resource])]
        steps, legs = list(self.spelling), []
        for address in addresses:
            is_long = steps[0] == "resource" and not address.startswith("resource.")
            del steps[: address.count(".") + 1 + is_long]
            key = steps.pop(0) if steps and not isinstance(steps[0], str) else None
            legs.append((address, key[0] if isinstance(key, tuple) else key))
        return legs

    @property
    def outermost(self) -> str:
        """The address of the block in this module that it is, or is in."""
        return f"module.{self.calls[0]}" if self.calls else self.resource or ""


def unquoted(node: tree.Node) -> tree.Node:
    """The expression in a string, where JSON and the older syntax have one. Its nodes are in no file."""
    text = tree.string_of(node)
    return node if text is None else parse_expression(text).whole.value


def steps_of(node: tree.Node) -> list[Step] | None:
    """None for anything but a name followed by attributes and indexes."""
    steps: list[Step] = []
    while isinstance(node, tree.GetAttr | tree.Index):
        steps.append(node.name if isinstance(node, tree.GetAttr) else node.key)
        node = node.base
    return [node.name, *reversed(steps)] if isinstance(node, tree.Variable) else None


def has_constant_keys(steps: list[Step]) -> bool:
    return all(isinstance(step, str | tree.Literal) for step in steps)


def split_address(steps: list[Step]) -> tuple[str, list[Step]] | None:
    """The address that a reference starts with, and the steps after it."""
    steps = steps[1:] if steps[0] == "resource" and len(steps) > 2 else steps
    length = 3 if steps[0] in ("data", "ephemeral", "action") else 2
    names = [step for step in steps[:length] if isinstance(step, str)]
    return (".".join(names), steps[length:]) if len(names) == length else None


def target_of(node: tree.Node) -> Target | None:
    steps = whole = steps_of(unquoted(node) if node.anchor.file.is_json else node) or []
    calls: list[str] = []
    resource = None
    while steps and not resource:
        if not (split := split_address(steps)):
            return None
        address, steps = split
        steps = steps[1:] if steps and not isinstance(steps[0], str) else steps
        if address.startswith("module."):
            calls.append(address.removeprefix("module."))
        else:
            resource = address
    if steps or not whole:
        return None
    spelling = tuple((step.value,) if isinstance(step, tree.Literal) else step for step in whole)
    return Target(tuple(calls), resource, not all(isinstance(step, str) for step in whole), spelling)
