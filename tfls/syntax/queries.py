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
    return list(map(_own_part, tree.walk(tree.unwrap(first)))) == list(map(_own_part, tree.walk(tree.unwrap(second))))


def _own_part(node: tree.Node) -> object:
    own = (
        node.value if isinstance(node, tree.Literal) else getattr(node, "name", None) or getattr(node, "operator", None)
    )
    return type(node), own, len(node.children())
