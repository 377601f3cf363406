"""Strings that are known during `init`, before any variable has a value."""

from collections.abc import Callable

from tfls.syntax import tree

_MOST_LOCALS = 32


def early_string(node: tree.Node, local: Callable[[str], tree.Attribute | None]) -> str | None:
    """For a string that is made of text and of locals, which `local` finds by their address."""
    pieces, pending, followed = [], [node], 0
    while pending:
        part = tree.unwrap(pending.pop())
        name = tree.dotted_name(part) or ""
        if (text := tree.string_of(part)) is not None:
            pieces.append(text)
        elif isinstance(part, tree.Interpolation) or (isinstance(part, tree.Template) and not part.strips_space):
            pending += reversed(part.children())
        elif name.startswith("local.") and followed < _MOST_LOCALS and (found := local(name)):
            pending.append(found.value)
            followed += 1
        else:
            return None
    return "".join(pieces)
