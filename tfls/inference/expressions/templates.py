"""Strings with interpolations and directives."""

import re
from collections.abc import Sequence

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions import loops
from tfls.inference.expressions.operators import operand
from tfls.inference.facts import Interpolated
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import normalized
from tfls.values.faults import FaultError
from tfls.values.marks import JsonText
from tfls.values.model import FilePath, Value

STARTS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|\[\s*")')


def template(context: Context, node: tree.Template) -> Value:
    match node.parts:
        case [tree.Interpolation(expression=expression)]:
            # Terraform unwraps a lone interpolation, so "${var.ports}" is still a list.
            value = context.infer(expression)
            return legacy.interpolated(value) if context.is_legacy else value
    interpolated: dict[tree.Node, Value] = {}
    pieces = _render(context, node.parts, interpolated)
    result = values.STRING if _has_unread_space(node) else concatenated(pieces)
    if STARTS_LIKE_JSON.match(tree.string_of(node.parts[0]) or ""):
        context.facts.append(Interpolated(node, interpolated, concatenated(pieces).string))
        if (tree.string_of(node.parts[-1]) or "").rstrip().endswith(("}", "]")):
            return result.marked(JsonText(node))
    return result


def _has_unread_space(node: tree.Template) -> bool:
    """The tree keeps the space that `~` strips, and the indentation inside a directive that `<<-` removes."""
    has_directive = any(isinstance(part, tree.TemplateIf | tree.TemplateFor) for part in node.parts)
    return node.strips_space or (has_directive and node.text.startswith("<<-"))


def concatenated(pieces: Sequence[Value]) -> Value:
    first, *texts = [piece.constant if piece.null == values.NEVER else None for piece in pieces] or [""]
    if not all(isinstance(text, str) for text in texts):
        return values.STRING
    tail = "".join(map(str, texts))
    if isinstance(first, FilePath):
        return values.string(FilePath(first.text + tail))
    return values.string(normalized(first + tail)) if isinstance(first, str) else values.STRING


def _render(context: Context, parts: Sequence[tree.Node], interpolated: dict[tree.Node, Value]) -> list[Value]:
    pieces = []
    for part in parts:
        match part:
            case tree.Literal(value=str(text)):
                pieces.append(values.string(text))
            case tree.Interpolation(expression=expression):
                interpolated[part] = value = context.infer(expression)
                context.use(value, "text", expression)
                pieces.append(operand(context, expression, types.STRING, "a value in a string", value))
            case tree.TemplateIf():
                pieces.append(_choose(context, part, interpolated))
            case tree.TemplateFor():
                pieces.append(_repeat(context, part, interpolated))
    return pieces


def _choose(context: Context, node: tree.TemplateIf, interpolated: dict[tree.Node, Value]) -> Value:
    truth = operand(context, node.condition, types.BOOL, "the condition").truth

    def branch(parts: Sequence[tree.Node], is_taken: bool) -> Value:
        outcome = context.aside(lambda: concatenated(_render(context, parts, interpolated)), guard=node.condition)
        return context.keep(outcome, is_sure=truth is not None) if is_taken else outcome.value

    then, otherwise = branch(node.then, truth is not False), branch(node.otherwise, truth is not True)
    return values.STRING if truth is None else then if truth else otherwise


def _repeat(context: Context, node: tree.TemplateFor, interpolated: dict[tree.Node, Value]) -> Value:
    collection = context.infer(node.collection)
    pieces: list[Value] = []

    def body(round_: loops.Round) -> bool:
        text = concatenated(_render(context, node.body, interpolated))
        pieces.append(text if round_.is_sure else values.STRING)
        return True

    try:
        context.require(collection, node.collection, "the collection of this `for`")
        context.use(collection, "order", node, "for")
        loops.iterate(context, node, collection, body)
    except FaultError as fault:
        context.fail("type", node.collection, fault, collection)
        return values.STRING
    return concatenated(pieces)
