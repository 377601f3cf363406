"""Arithmetic, comparison and logic."""

import functools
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
    # Terraform has a negative zero, which reads "-0" in a string, and Python's fractions have none.
    amount = operand(context, node.operand, types.NUMBER, "the operand of `-`").number
    return values.number(-amount if amount else None)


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
    result = _ARITHMETIC[node.operator](left, right)
    is_negative_zero = not result and node.operator in "*/" and min(left, right) < 0
    return values.NUMBER if is_negative_zero else carried(result, left, right)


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
    is_possible = can_share_type(sides[0].type, sides[1].type) and not any(map(_lacks_the_type_of, sides, sides[::-1]))
    if is_possible or any(side.kind == "null" for side in sides):
        return
    for side, other in (sides, sides[::-1]):
        if any(isinstance(mark, Retyped) and _holds(other.type, mark.before) for _, mark in marks_in(side)):
            context.use(side, "comparison", node)
            return
    context.facts.append(Mismatched(node, operands, sides))


def _lacks_the_type_of(empty: Value, other: Value) -> bool:
    """`tolist([])` has no element type, so it does not equal even an empty `list(string)`."""
    is_untyped = empty.kind in ("list", "set", "map") and empty.length == 0 and empty.type.element is types.NULL
    return is_untyped and other.declared is not None and other.type.is_concrete and other.type is not empty.type


def _holds(type_: Type, primitive: Type) -> bool:
    return type_ is primitive or any(_holds(part, primitive) for part in type_.parts)


def _logic(context: Context, node: tree.Binary) -> Value:
    deciding = node.operator == "||"
    role = f"an operand of `{node.operator}`"
    nodes = node.left, node.right
    sides = context.attempt(node.left), context.attempt(node.right, guard=node.left)
    if context.version < _SHORT_CIRCUITS_FROM:
        truths = [
            operand(context, at, types.BOOL, role, context.keep(side)).truth
            for at, side in zip(nodes, sides, strict=True)
        ]
        return values.boolean(deciding if deciding in truths else None if None in truths else not deciding)
    # Either side may decide, and then the other may fail or be null. It must still have a type that converts.
    truths = [_truth(side) for side in sides]
    decider = truths.index(deciding) if deciding in truths else None
    for position, side in enumerate(sides):
        is_needed = position == decider or sides[1 - position].fails or truths[1 - position] is (not deciding)
        if decider in (None, position):
            context.keep(side, is_sure=is_needed)
        if side.value.kind == "null" and (decider is not None or not deciding):
            continue
        value = side.value if decider is None and side.value.null != ALWAYS else side.value.with_null(values.NEVER)
        value = side.value if deciding and decider is None else value
        checked = context.aside(functools.partial(operand, context, nodes[position], types.BOOL, role, value))
        context.keep(checked, is_sure=is_needed or not (side.may_fail or side.value.null))
    return values.boolean(deciding if decider is not None else None if None in truths else not deciding)


def _truth(outcome: Outcome) -> bool | None:
    known = {"true": True, "false": False}.get(outcome.value.string or "", outcome.value.truth)
    return None if outcome.fails else False if outcome.value.null == ALWAYS else known
