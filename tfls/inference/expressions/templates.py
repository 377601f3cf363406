"""Strings with interpolations and directives."""

from collections.abc import Sequence

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions import loops
from tfls.inference.facts import Interpolated, SeveralLines
from tfls.inference.failures import COLLECTION, CONDITION, Use
from tfls.inference.operations.reading import condition_of, operand
from tfls.inference.operations.strings import STARTS_LIKE_JSON, concatenated
from tfls.language import features
from tfls.language.name_heuristics import holds_several_lines
from tfls.syntax import tree
from tfls.syntax.queries import key_read_by
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.conditions import Condition, not_
from tfls.values.faults import FaultError
from tfls.values.marks import JsonText
from tfls.values.model import Encoded, Making, Value


def template(context: Context, node: tree.Template) -> Value:
    match node.parts:
        case [tree.Interpolation(expression=expression)]:
            # Terraform unwraps a lone interpolation, so "${var.ports}" is still a list.
            value = context.infer(expression)
            return legacy.interpolated(value) if context.is_legacy else value
    interpolated: dict[tree.Node, Value] = {}
    pieces = _render(context, node.parts, interpolated)
    result = concatenated(pieces, node)
    for part, value in interpolated.items() if node.form != "quoted" else ():
        if isinstance(part, tree.Interpolation) and _has_several_lines(part.expression, value):
            context.facts.append(SeveralLines(part, node, value.string))
    if STARTS_LIKE_JSON.match(tree.string_of(node.parts[0]) or ""):
        context.facts.append(Interpolated(node, interpolated, result.string))
        if (tree.string_of(node.parts[-1]) or "").rstrip().endswith(("}", "]")):
            return result.marked(JsonText(node))
    return result


def _has_several_lines(expression: tree.Node, value: Value) -> bool:
    if value.string is not None:
        return "\n" in value.string.rstrip()
    if isinstance(value.constant, Encoded):
        source = value.constant.source
        return value.constant.language == "yaml" and (source.size > 2 or bool(source.rest))
    return holds_several_lines(key_read_by(expression) or getattr(expression, "name", ""))


def _render(context: Context, parts: Sequence[tree.Node], interpolated: dict[tree.Node, Value]) -> list[Value]:
    pieces = []
    for part in parts:
        match part:
            case tree.Literal(value=str(written)):
                pieces.append(values.string(written, part))
            case tree.Interpolation(expression=expression):
                interpolated[part] = value = context.infer(expression)
                context.use(value, "text", expression)
                text = operand(context, expression, types.STRING, Use("interpolation"), value)
                pieces.append(_as_json(part, value, text, pieces) if value.kind in ("number", "bool") else text)
            case tree.TemplateIf():
                pieces.append(_choose(context, part, interpolated))
            case tree.TemplateFor():
                pieces.append(_repeat(context, part, interpolated))
    return pieces


def _as_json(part: tree.Node, value: Value, text: Value, earlier: Sequence[Value]) -> Value:
    """After a key of JSON, a number or a bool that is not known still has its type."""
    follows_a_key = earlier and (earlier[-1].string or "").rstrip().endswith('":')
    return text.made_by(Making("encoding", part, (value,))) if follows_a_key and text.string is None else text


def _choose(context: Context, node: tree.TemplateIf, interpolated: dict[tree.Node, Value]) -> Value:
    condition = operand(context, node.condition, types.BOOL, CONDITION)
    truth, holds = condition.truth, condition_of(condition)

    def branch(parts: Sequence[tree.Node], assuming: Condition, is_taken: bool) -> Value:
        outcome = context.isolated(lambda: concatenated(_render(context, parts, interpolated), node), assuming)
        if context.versions.has(features.SECRETS_OF_BOTH_BRANCHES):
            context.spread_secrets(node, outcome, *filter(None, map(interpolated.get, parts)))
        return context.keep(outcome, is_sure=truth is not None) if is_taken else outcome.value

    then, otherwise = (
        branch(node.then, holds, truth is not False),
        branch(node.otherwise, not_(holds), truth is not True),
    )
    return values.STRING if truth is None else then if truth else otherwise


def _repeat(context: Context, node: tree.TemplateFor, interpolated: dict[tree.Node, Value]) -> Value:
    collection = context.infer(node.collection)
    pieces: list[Value] = []

    def body(round_: loops.Round) -> bool:
        text = concatenated(_render(context, node.body, interpolated), node)
        pieces.append(text if round_.is_sure else values.STRING)
        return True

    try:
        context.require(collection, node.collection, COLLECTION)
        context.use(collection, "order", node, "for")
        loops.iterate(context, node, collection, body)
    except FaultError as fault:
        context.fail(node.collection, fault, COLLECTION, collection)
        return values.STRING
    return concatenated(pieces, node)
