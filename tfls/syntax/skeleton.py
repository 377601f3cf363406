"""Builds the nodes of an expression.

The scanner reduces what stands in one pair of brackets to a skeleton: one character for each token, with strings,
names and inner brackets as placeholders. python-hcl2 parses each distinct skeleton once, and its outline becomes a
plan that builds our nodes from any tokens of that shape.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, cast

from tfls.syntax.grammar import Outline
from tfls.syntax.outlines import outline_of
from tfls.syntax.tree import (
    Binary,
    Call,
    Conditional,
    For,
    GetAttr,
    Index,
    Literal,
    Node,
    Parentheses,
    ParseError,
    Splat,
    SplatItem,
    Unary,
    Variable,
    Word,
)

Plan = Callable[[Sequence[Node]], Node]


def parse_skeleton(skeleton: str, tokens: Sequence[Node]) -> Node:
    plan = _plan(skeleton)
    if not isinstance(plan, int):
        return plan(tokens)
    if plan < len(tokens):
        token = tokens[plan]
        raise ParseError(f"unexpected `{token.text.splitlines()[0][:40]}`", token.low, token.high)
    last = tokens[-1]
    if "?" in skeleton and skeleton[-1] in "x.0iSs":
        raise ParseError("this conditional needs a `:` and a second result", last.low, last.high)
    raise ParseError(f"an expression must follow `{last.text[-40:]}`", last.low, last.high)


@functools.lru_cache(maxsize=20_000)
def _plan(skeleton: str) -> Plan | int:
    """The plan, or the index of the token that the grammar refuses."""
    outline = outline_of(skeleton)
    return outline if isinstance(outline, int) else _plan_for(outline, skeleton)


def _plan_for(outline: Outline, skeleton: str) -> Plan:
    kind, first, last, *inner = outline
    parts = [part and _plan_for(part, skeleton) for part in inner]
    match kind:
        case "term":
            return operator.itemgetter(first)
        case "parentheses":
            return lambda tokens: Parentheses(*_span(tokens[first], tokens[last]), parts[0](tokens))
        case "conditional":
            return functools.partial(_conditional, parts[0], parts[1], parts[2])
        case "binary":
            return functools.partial(_binary, inner[0][2] + 1, parts[0], parts[1])
        case "unary":
            return functools.partial(_unary, first, parts[0])
        case "call":
            return functools.partial(_call, parts, skeleton[last - 1] == "E")
        case "for":
            return functools.partial(_for, parts, "E" in skeleton)
        case "steps":
            steps = slice(inner[0][2] + 1, last + 1)
            return lambda tokens: _traverse(parts[0](tokens), skeleton[steps], tokens[steps])
    return _broken_loop


def _span(first: Node, last: Node) -> tuple[Any, int, int]:
    return first.anchor, first.low, last.high


def _conditional(condition: Plan, then: Plan, otherwise: Plan, tokens: Sequence[Node]) -> Node:
    first, last = condition(tokens), otherwise(tokens)
    return Conditional(first.anchor, first.low, last.high, first, then(tokens), last)


def _binary(at: int, left: Plan, right: Plan, tokens: Sequence[Node]) -> Node:
    first, last = left(tokens), right(tokens)
    return Binary(first.anchor, first.low, last.high, cast(Word, tokens[at]).name, first, last)


def _unary(at: int, operand: Plan, tokens: Sequence[Node]) -> Node:
    node, run = operand(tokens), cast(Word, tokens[at])
    for sign in reversed(run.name):
        node = Unary(node.anchor, run.low, node.high, sign, node)
    return node


def _call(arguments: list[Plan], expands: bool, tokens: Sequence[Node]) -> Node:
    name = cast(Word, tokens[0])
    return Call(name.anchor, name.low, tokens[-1].high, name.name, tuple([plan(tokens) for plan in arguments]), expands)


def _for(parts: list[Any], groups: bool, tokens: Sequence[Node]) -> Node:
    key_name, value_name, collection, key, value, condition = (part and part(tokens) for part in parts)
    names = key_name and _loop_name(key_name), _loop_name(value_name)
    return For(*_span(tokens[0], tokens[-1]), *names, collection, key, value, condition, groups)


def _broken_loop(tokens: Sequence[Node]) -> Node:
    raise ParseError("expected `for NAME in COLLECTION :`", tokens[1].low, tokens[1].high)


def _loop_name(node: Node) -> Word:
    if not isinstance(node, Variable):
        raise ParseError("`for` needs a plain name here", node.low, node.high)
    return Word(node.anchor, node.low, node.high, node.name)


def _traverse(node: Node, shapes: str, steps: Sequence[Node]) -> Node:
    index = 0
    while index < len(steps):
        shape, step = shapes[index], steps[index]
        index += 1
        if shape == ".":
            node = GetAttr(node.anchor, node.low, step.high, node, cast(Word, step).name)
        elif shape in "i0":
            key = step if isinstance(step, Literal) else cast(Parentheses, step).inner
            node = Index(node.anchor, node.low, step.high, node, key)
        else:
            # `[*]` takes every later step with it, while `.*` takes only those written with a dot.
            end = len(steps) if shape == "S" else len(steps) - len(shapes[index:].lstrip(".0"))
            each = _traverse(SplatItem(step.anchor, step.low, step.high), shapes[index:end], steps[index:end])
            node = Splat(node.anchor, node.low, each.high, node, each)
            index = end
    return node
