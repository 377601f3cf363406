"""Questions about what a tree says, however it is spaced or quoted."""

from collections.abc import Iterable

from tfls.syntax import tree


def blank_literal(node: tree.Node) -> str | None:
    """`[]` or `{}` for an empty collection that is written out."""
    match tree.unwrap(node):
        case tree.TupleOf(items=[]):
            return "[]"
        case tree.ObjectOf(entries=[]):
            return "{}"
        case tree.Call(name="tolist" | "toset" | "tomap", arguments=[inner]):
            return blank_literal(inner)
    return None


def is_false(node: tree.Node) -> bool:
    return isinstance(node, tree.Literal) and node.value is False


def key_read_by(node: tree.Node) -> str | None:
    """The `a` of `x.a`, `x["a"]` and `lookup(x, "a", …)`."""
    match node:
        case tree.GetAttr(name=name):
            return name
        case tree.Index(key=key) | tree.Call(function="lookup", arguments=[_, key, *_]):
            return tree.string_of(key)
    return None


def keys_read_in(roots: Iterable[tree.Node]) -> set[str]:
    return {key for root in roots for node in tree.walk(root) if (key := key_read_by(node))}


def is_same_expression(first: tree.Node, second: tree.Node) -> bool:
    pairs = zip(tree.walk(tree.unwrap(first)), tree.walk(tree.unwrap(second)), strict=True)
    return all(_own_part(one) == _own_part(other) for one, other in pairs)


def repeated_entries(node: tree.ObjectOf) -> list[tuple[tree.Entry, tree.Entry]]:
    """Each entry that a later one replaces, with that one."""
    seen: dict[object, tree.Entry] = {}
    pairs = []
    for entry in node.entries:
        key = tree.unwrap(entry.key)
        name = tree.string_of(key) or (isinstance(key, tree.Literal) and key.digits)
        spelling = name or tuple(map(_own_part, tree.walk(key)))
        if spelling in seen and name != "//":
            pairs.append((seen[spelling], entry))
        seen[spelling] = entry
    return pairs


def _own_part(node: tree.Node) -> object:
    own = (
        node.value if isinstance(node, tree.Literal) else getattr(node, "name", None) or getattr(node, "operator", None)
    )
    if isinstance(node, tree.Invalid | tree.LongNumber):
        return node
    return type(node), type(own), own, len(node.children()), getattr(node, "expands", getattr(node, "groups", None))
