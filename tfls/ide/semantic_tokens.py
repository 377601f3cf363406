"""What each name in a file stands for. Strings, numbers and comments are left to the editor's own grammar."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from tfls.language.blocks import RESOURCE_MODES
from tfls.language.scopes import bound_for, is_dynamic
from tfls.syntax import tree
from tfls.syntax.document import Document

Role = Literal["keyword", "namespace", "type", "variable", "parameter", "property", "function"]

_NAMESPACES = ("var", "local", "module", "path", "terraform", "tofu", "run", "output", *RESOURCE_MODES)


class Name(NamedTuple):
    start: int
    end: int
    role: Role
    is_declaration: bool = False


def semantic_tokens(document: Document, start: int, end: int) -> list[Name]:
    """In order. None is empty, spans lines or overlaps another, any of which upsets editors."""
    names: list[Name] = []
    found = (name for item in document.items for name in _names(item, None, {}, start, end))
    # The sort is stable, so what a reference says of its first name wins over what that name says alone.
    for name in sorted(found, key=lambda name: name.start):
        is_apart = not names or names[-1].end <= name.start
        if is_apart and name.start < name.end and "\n" not in document.text[name.start : name.end]:
            names.append(name)
    return names


def _names(
    node: tree.Node, parent: tree.Node | None, bound: Mapping[str, tree.Node], start: int, end: int
) -> Iterator[Name]:
    if node.end < start or end < node.start:
        return
    yield from _in_expression(node, bound) if not isinstance(node, tree.Item) else _in_item(node, parent)
    if _is_type_constraint(node, parent):
        yield from (name for inner in node.children()[1:] for name in _in_type(inner))
        return
    for child in node.children():
        inner = bound_for(node, child)
        yield from _names(child, node, {**bound, **inner} if inner else bound, start, end)


def _in_item(item: tree.Item, parent: tree.Node | None) -> Iterator[Name]:
    if item.anchor.file.is_json:
        return
    if isinstance(item, tree.Attribute):
        is_local = isinstance(parent, tree.Block) and parent.name == "locals"
        yield _name(item.key, "variable" if is_local else "property", is_local)
        return
    yield _name(item.keyword, "keyword" if parent is None or is_dynamic(item) else "type")
    for index, label in enumerate(item.labels):
        is_type = parent is not None if len(item.labels) == 1 else index == 0
        yield _name(label, "type" if is_type else "variable", not is_type)


def _in_expression(node: tree.Node, bound: Mapping[str, tree.Node]) -> Iterator[Name]:
    match node:
        case tree.Variable(name=name):
            yield _name(node, "parameter" if name in bound else "namespace" if name in _NAMESPACES else "variable")
        case tree.GetAttr(base=base):
            yield from _in_step(node, base, bound)
        case tree.Call():
            yield _name(node.name_place, "function")
        case tree.Loop():
            yield from (_name(word, "parameter", True) for word in node.names)
        case tree.Entry(key=tree.Literal() as key) if not key.text.startswith('"') and not key.anchor.file.is_json:
            yield _name(key, "property")


def _in_step(node: tree.GetAttr, base: tree.Node, bound: Mapping[str, tree.Node]) -> Iterator[Name]:
    """`aws_vpc.main` and `data.aws_vpc.main` are coloured as the labels that declare them are."""
    match base:
        case tree.Variable(name=root) if root not in bound and root in RESOURCE_MODES:
            yield _name(node.name_place, "type")
        case tree.Variable(name=root) if root not in bound and root in _NAMESPACES:
            yield _name(node.name_place, "variable")
        case tree.Variable(name=root) if root not in bound and node.path.suffix in (".tf", ".tofu", ".json"):
            yield from (_name(base, "type"), _name(node.name_place, "variable"))
        case tree.GetAttr(base=tree.Variable(name=root)) if root not in bound and root in RESOURCE_MODES:
            yield _name(node.name_place, "variable")
        case _:
            yield _name(node.name_place, "property")


def _is_type_constraint(node: tree.Node, parent: tree.Node | None) -> bool:
    is_declaration = isinstance(parent, tree.Block) and parent.name in ("variable", "output")
    return is_declaration and isinstance(node, tree.Attribute) and node.name == "type"


def _in_type(constraint: tree.Node) -> Iterator[Name]:
    for node in tree.walk(constraint):
        if isinstance(node, tree.Variable | tree.Call):
            yield _name(node.name_place if isinstance(node, tree.Call) else node, "type")
        else:
            yield from _in_expression(node, {})


def _name(place: tree.Node, role: Role, is_declaration: bool = False) -> Name:
    return Name(place.start, place.end, role, is_declaration)
