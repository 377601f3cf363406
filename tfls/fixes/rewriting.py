"""The small edits that fixes are made of. Each takes HCL, and spells it as the place in the file requires."""

import json
import re
from collections.abc import Collection, Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix
from tfls.syntax import tree
from tfls.syntax.tokens import tokenize
from tfls.syntax.tree import Node
from tfls.values.marks import ValuePath

_SELF_CONTAINED = (
    tree.Literal, tree.Variable, tree.GetAttr, tree.Index, tree.Call, tree.TupleOf, tree.ObjectOf, tree.For,
    tree.Parentheses, tree.Template,
)  # fmt: skip


def replace(node: Node, text: str) -> Edit:
    return Edit(node.path, node.start, node.end, node.anchor.encode(text))


def insert_before(node: Node, text: str) -> Edit:
    return replace(Node(node.anchor, node.low, node.low), text)


def insert_after(node: Node, text: str) -> Edit:
    return replace(Node(node.anchor, node.high, node.high), text)


def wrap(node: Node, before: str, after: str) -> list[Edit]:
    match node:
        case tree.Template(parts=[tree.Interpolation(expression=inner)], form="bare"):
            node = inner
    # A heredoc's closing word must stand alone on its line.
    return [insert_before(node, before), insert_after(node, f"\n{indent_at(node)}" * is_heredoc(node) + after)]


def between(first: Node, second: Node) -> Node:
    return Node(first.anchor, first.high, second.low)


def unwrap_call(call: tree.Call) -> Edit:
    """Replaces a call with its only argument."""
    return replace(call, source(call.arguments[0], as_operand=True))


def source(node: Node, as_operand: bool = False) -> str:
    """A node's text, fit to stand in a larger expression."""
    if is_heredoc(node):
        return f"({node.text}\n{indent_at(node)})"
    return f"({node.text})" if as_operand and not isinstance(node, _SELF_CONTAINED) else node.text


def negated(condition: Node) -> str:
    match inner := tree.unwrap(condition):
        case tree.Unary(operator="!", operand=operand):
            return operand.text
        case tree.Binary(operator="==" | "!=" as operator, left=left, right=right):
            return f"{left.text} {'!=' if operator == '==' else '=='} {right.text}"
    return f"!{source(inner, as_operand=True)}"


def is_heredoc(node: Node) -> bool:
    return isinstance(node, tree.Literal | tree.Template) and node.text.startswith("<<") and is_native(node)


def is_null(node: Node) -> bool:
    return isinstance(node, tree.Literal) and node.value is None


def is_native(node: Node) -> bool:
    return not node.anchor.file.is_json


def has_comment(*places: Node) -> bool:
    return any(token.kind == "comment" for place in places for token in tokenize(place.text))


def indent_at(node: Node) -> str:
    lines = node.anchor.file.lines
    start = lines.start(lines.position(node.start)[0])
    line = lines.text[start : min(node.start, start + 200)]
    return line[: len(line) - len(line.lstrip(" \t"))]


def fresh_name(wanted: str, *places: Node, taken: Collection[str] = ()) -> str:
    """A name that hides none of those that the places use."""
    used = {*taken, *(node.name for place in places for node in tree.walk(place) if isinstance(node, tree.Variable))}
    candidates = (wanted if number == 1 else f"{wanted}{number}" for number in range(1, len(used) + 2))
    return next(name for name in candidates if name not in used)


def literal_at(node: Node, path: ValuePath) -> Node | None:
    """The expression that gives one part of a tuple, an object or a `for`."""
    if not path:
        return node
    match tree.unwrap(node), path[0]:
        case tree.TupleOf(items=items), int(position) if position < len(items):
            return literal_at(items[position], path[1:])
        case tree.ObjectOf(entries=entries), str(name):
            return next((literal_at(e.value, path[1:]) for e in entries if tree.string_of(e.key) == name), None)
        case tree.For(value=value, groups=False), _:
            return literal_at(value, path[1:])
    return None


def types_along(type_node: Node, path: ValuePath) -> Iterator[Node]:
    """A written type, and the types inside it on the way to one part of a value."""
    match type_node:
        case tree.Call(name="optional", arguments=[inner, *_]):
            yield from types_along(inner, path)
            return
    yield type_node
    match type_node:
        case tree.Call(name="list" | "set" | "map", arguments=[element]) if path:
            yield from types_along(element, path[1:])
        case tree.Call(name="object" | "tuple", arguments=[parts]) if path and (part := literal_at(parts, path[:1])):
            yield from types_along(part, path[1:])


def add_entry(target: tree.ObjectOf, entry: str) -> Edit:
    if not target.entries:
        return replace(target, f"{{ {entry} }}")
    last = target.entries[-1]
    tail = Node(last.anchor, last.high, target.high).text
    if "\n" not in tail:
        return insert_after(last, f", {entry}")
    line_end = last.high + len(tail.partition("\n")[0].rstrip("\r"))
    return replace(Node(last.anchor, line_end, line_end), f"\n{indent_at(last)}{entry}")


def add_argument(neighbour: tree.Attribute, name: str, value: str) -> list[Edit]:
    """Sets an argument after another, to a value that reads alike in HCL and JSON. A one-line block takes none."""
    if not is_native(neighbour):
        return [Edit(neighbour.path, neighbour.end, neighbour.end, f", {json.dumps(name)}: {value}")]
    lines = neighbour.anchor.file.lines
    first, last = (lines.position(offset)[0] for offset in (neighbour.start, neighbour.end))
    if lines.text[lines.start(first) : neighbour.start].strip():
        return []
    return [Edit(neighbour.path, lines.end(last), lines.end(last), f"\n{indent_at(neighbour)}{name} = {value}")]


def add_local(context: RuleContext, near: Node, wanted_name: str, expression: str) -> tuple[str, Edit]:
    """Declares a local in the file of `near`, and gives the name that it got."""
    taken = [unit.name for unit in context.graph.of_kind("local")]
    name = fresh_name(re.sub(r"\W", "_", wanted_name).lstrip("_0123456789") or "value", taken=taken)
    if is_native(near):
        block = context.ancestors(near)[-1]
        lines = block.anchor.file.lines
        line = lines.position(block.start)[0]
        while line and lines.line(line - 1).startswith(("#", "//")):
            line -= 1
        return name, Edit(
            near.path, lines.start(line), lines.start(line), f"locals {{\n  {name} = {expression}\n}}\n\n"
        )
    document = context.document_of(near)
    member = f"{json.dumps(name)}: {json.dumps('${' + expression + '}', ensure_ascii=False)}"
    existing = next((block.items[0] for block in tree.blocks_named(document.items, "locals") if block.items), None)
    at = existing.start if existing else document.text.index('"')
    opening = document.text.rindex("{", 0, at)
    member = member if existing else f'"locals": {{{member}}}'
    return name, Edit(near.path, at, at, f"{member},{document.text[opening + 1 : at]}")


def renaming_file(node: Node, name: str, meant: str | None) -> Iterator[Fix]:
    """For the last step of a path."""
    at = node.text.rfind(name)
    if meant and at >= 0 and not set(meant) & set('"\\$%'):
        yield Fix(f"Read `{meant}`", [replace(node.part(at, at + len(name)), meant)])
