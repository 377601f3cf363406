"""Arithmetic, comparison and logic."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from tfls.inference.context import Context, Outcome
from tfls.inference.facts import Mismatched
from tfls.syntax import tree
from tfls.syntax.numbers import Number, simplified
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.constants import can_share_type, equals
from tfls.values.faults import FaultError
from tfls.values.marks import LegacyBool, Retyped
from tfls.values.model import ALWAYS, Value, marks_in

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: Fraction(left) / right,
    "%": lambda left, right: left - right * math.trunc(Fraction(left) / right),
}
_LARGEST_CARRIED = 2**256
_SHORT_CIRCUITS_FROM = (1, 12)


def unary(context: Context, node: tree.Unary) -> Value:
    if node.operator == "!":
        truth = operand(context, node.operand, types.BOOL, "the operand of `!`").truth
        return values.boolean(None if truth is None else not truth)
    amount = operand(context, node.operand, types.NUMBER, "the operand of `-`").number
    return values.number(None if amount is None else -amount)


def binary(context: Context, node: tree.Binary) -> Value:
    if node.operator in ("&&", "||"):
        return _logic(context, node)
    if node.operator in ("==", "!="):
        sides = context.infer(node.left), context.infer(node.right)
        note_comparison(context, node, (node.left, node.right), sides)
        equal = None if context.is_legacy else equals(*sides)
        return values.boolean(None if equal is None else equal == (node.operator == "=="))
    role = f"an operand of `{node.operator}`"
    left, right = (operand(context, side, types.NUMBER, role).number for side in (node.left, node.right))
    if node.operator in _ORDERINGS:
        return values.boolean(None if left is None or right is None else _ORDERINGS[node.operator](left, right))
    if node.operator == "/" and left == right == 0:
        context.fail("type", node, FaultError("zero cannot be divided by zero", of_blank=True))
    context.may_fail |= node.operator == "/" and not right and not left
    if left is None or right is None or (node.operator in "/%" and (right == 0 or context.is_legacy)):
        return values.NUMBER
    return carried(_ARITHMETIC[node.operator](left, right), left, right)


def carried(result: Number, *inputs: Number) -> Value:
    """A computed number, known only where Terraform's binary floating point gives exactly the same."""
    is_exact = all(amount.denominator.bit_count() == 1 for amount in (result, *inputs))
    is_small = abs(result.numerator) < _LARGEST_CARRIED and result.denominator < _LARGEST_CARRIED
    return values.number(simplified(result) if is_exact and is_small else None)


def operand(context: Context, node: tree.Node, wanted: Type, role: str, value: Value | None = None) -> Value:
    """The value of `node` as a primitive that is not null. Where it cannot be one, that is noted as a failure."""
    value = value or context.infer(node)
    try:
        context.require(value, node, role)
        if wanted is types.NUMBER:
            context.use(value, "number", node)
        return context.convert(value, wanted)
    except FaultError as fault:
        message = fault.message if value.null == ALWAYS else f"{role} must be a {wanted.kind}, but {fault.message}"
        context.fail("type", node, message, value, of_blank=fault.of_blank)
        return values.present(wanted)


def note_comparison(
    context: Context, node: tree.Node, operands: tuple[tree.Node, tree.Node], sides: tuple[Value, Value]
) -> None:
    """Notes a comparison that types defeat. If a conversion is why, it is the conversion that did harm."""
    if context.is_legacy:
        for side, other in (sides, sides[::-1]):
            if other.kind == "bool" or other.string in ("true", "false"):
                context.use(side.with_marks([m for m in side.marks if isinstance(m, LegacyBool)]), "comparison", node)
        return
    if any(side.kind == "null" for side in sides) or can_share_type(sides[0].type, sides[1].type):
        return
    for side, other in (sides, sides[::-1]):
        if any(isinstance(mark, Retyped) and _holds(other.type, mark.before) for _, mark in marks_in(side)):
            context.use(side, "comparison", node)
            return
    context.facts.append(Mismatched(node, operands, sides))


def _holds(type_: Type, primitive: Type) -> bool:
    return type_ is primitive or any(_holds(part, primitive) for part in type_.parts)


def _logic(context: Context, node: tree.Binary) -> Value:
    deciding = node.operator == "||"
    left, right = context.attempt(node.left), context.attempt(node.right, guard=node.left)
    short_circuits = context.version >= _SHORT_CIRCUITS_FROM
    truths = [_truth(side) for side in (left, right)]
    decider = next((side for side, truth in zip((left, right), truths, strict=True) if truth is deciding), None)
    for side, side_node in ((left, node.left), (right, node.right)):
        if not short_circuits or side is decider:
            context.keep(side)
        elif not decider:
            other = right if side is left else left
            context.keep(side, is_sure=other.fails or (not deciding) in truths)
        value = side.value.with_null(values.NEVER) if decider and short_circuits and side.value.null else side.value
        if side.value.kind != "null" or value is side.value:
            operand(context, side_node, types.BOOL, f"an operand of `{node.operator}`", value)
    return values.boolean(deciding if decider else None if None in truths else not deciding)


def _truth(outcome: Outcome) -> bool | None:
    known = {"true": True, "false": False}.get(outcome.value.string or "", outcome.value.truth)
    return None if outcome.fails else known
