"""Parses expressions with python-hcl2, the only module that does.

The scanner reduces what stands in one pair of brackets to a skeleton: one character for each token, with strings,
names and inner brackets as placeholders. python-hcl2 parses each distinct skeleton once, and its tree is lowered to a
plan that builds our nodes from any tokens of that shape.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

from tfls.cache import cache_folder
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

# Operators of one precedence share a character. Every other character stands for itself.
_SPELLINGS = {
    ".": ".x",
    "0": ".0",
    "i": "[x]",
    "S": "[*]",
    "s": ".*",
    "f": "x(",
    "|": "||",
    "&": "&&",
    "=": "==",
    "A": "=>",
    "E": "...",
    "F": "for",
    "N": "in",
    "I": "if",
}
_POSTFIX_TERMS = {"get_attr_expr_term", "index_expr_term", "attr_splat_expr_term", "full_splat_expr_term"}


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


@functools.cache
def load_grammar() -> Callable[[str], Any]:
    import hcl2.parser

    # By default the grammar is cached beside python-hcl2's source, where a read-only install can never write it.
    if (folder := cache_folder("grammar")).is_dir():
        hcl2.parser.PARSER_FILE = folder / f"python-{sys.version_info.major}.{sys.version_info.minor}.bin"
    hcl2.parser.parser()
    return hcl2.parses_to_tree


@functools.lru_cache(maxsize=20_000)
def _plan(skeleton: str) -> Plan | int:
    """The plan, or the index of the token that the grammar refuses."""
    parse = load_grammar()
    from lark import UnexpectedInput

    # The parentheses stop the grammar from reading `x x` as the start of another attribute or block.
    text = "a=("
    token_at: dict[int, int] = {}
    for index, character in enumerate(skeleton):
        spelling = _SPELLINGS.get(character, character) + " "
        token_at |= dict.fromkeys(range(len(text), len(text) + len(spelling)), index)
        text += spelling
    try:
        tree = parse(text + ")")
    except UnexpectedInput as error:
        return token_at.get(error.pos_in_stream or 0, len(skeleton))
    attribute = tree.children[0].children[0]
    return _Lowering(skeleton, token_at).plan(attribute.children[-1].children[1])


class _Lowering:
    def __init__(self, skeleton: str, token_at: dict[int, int]) -> None:
        self.skeleton = skeleton
        self.token_at = token_at

    def plan(self, tree: Any) -> Plan:
        first, last = self._first(tree), self._last(tree)
        parts = [child for child in tree.children if not isinstance(child, str)]
        match tree.data:
            case "identifier":
                return lambda tokens: tokens[first]
            case "expr_term" if len(tree.children) == 1:
                return self.plan(parts[0])
            case "expr_term":
                inner = self.plan(parts[0])
                return lambda tokens: Parentheses(*_span(tokens[first], tokens[last]), inner(tokens))
            case "conditional":
                condition, then, otherwise = map(self.plan, parts)
                return functools.partial(_conditional, condition, then, otherwise)
            case "binary_op":
                operator, right = parts[1].children
                return functools.partial(_binary, self._first(operator), self.plan(parts[0]), self.plan(right))
            case "unary_op":
                return functools.partial(_unary, first, self.plan(parts[0]))
            case "function_call":
                arguments = [child for part in parts[1:] for child in part.children if not isinstance(child, str)]
                return functools.partial(_call, [*map(self.plan, arguments)], self.skeleton[last - 1] == "E")
            case "for_tuple_expr" | "for_object_expr":
                return self._for(parts)
            case "tuple" | "object":
                # Only a loop's brackets reach the grammar, which took `for` for an element or a key.
                return _broken_loop
        while tree.data in _POSTFIX_TERMS or (tree.data == "expr_term" and len(tree.children) == 1):
            tree = tree.children[0]
        # python-hcl2 binds splats differently from Terraform, so the steps are grouped again from their flat order.
        base, steps = self.plan(tree), self._last(tree) + 1
        shapes = self.skeleton[steps : last + 1]
        return lambda tokens: _traverse(base(tokens), shapes, tokens[steps : last + 1])

    def _for(self, parts: list[Any]) -> Plan:
        *names, collection = [self.plan(child) for child in parts[0].children if not isinstance(child, str)]
        condition = self.plan(parts.pop().children[1]) if parts[-1].data == "for_cond" else None
        *key, value = map(self.plan, parts[1:])
        groups = "E" in self.skeleton

        def build(tokens: Sequence[Node]) -> Node:
            words = [_loop_name(name(tokens)) for name in names]
            return For(
                *_span(tokens[0], tokens[-1]),
                words[0] if len(words) == 2 else None,
                words[-1],
                collection(tokens),
                key[0](tokens) if key else None,
                value(tokens),
                condition(tokens) if condition else None,
                groups,
            )

        return build

    def _first(self, tree: Any) -> int:
        return self.token_at[tree.meta.start_pos]

    def _last(self, tree: Any) -> int:
        return self.token_at[tree.meta.end_pos - 1]


def _span(first: Node, last: Node) -> tuple[Any, int, int]:
    return first.anchor, first.low, last.high


def _conditional(condition: Plan, then: Plan, otherwise: Plan, tokens: Sequence[Node]) -> Node:
    first, last = condition(tokens), otherwise(tokens)
    return Conditional(first.anchor, first.low, last.high, first, then(tokens), last)


def _binary(operator: int, left: Plan, right: Plan, tokens: Sequence[Node]) -> Node:
    first, last = left(tokens), right(tokens)
    return Binary(first.anchor, first.low, last.high, cast(Word, tokens[operator]).name, first, last)


def _unary(operator: int, operand: Plan, tokens: Sequence[Node]) -> Node:
    node, run = operand(tokens), cast(Word, tokens[operator])
    for sign in reversed(run.name):
        node = Unary(node.anchor, run.low, node.high, sign, node)
    return node


def _call(arguments: list[Plan], expands: bool, tokens: Sequence[Node]) -> Node:
    name = cast(Word, tokens[0])
    return Call(name.anchor, name.low, tokens[-1].high, name.name, tuple([plan(tokens) for plan in arguments]), expands)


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
