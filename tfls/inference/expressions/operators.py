"""Arithmetic, comparison and logic."""

import functools
import operator

from tfls.inference.context import Context, Outcome
from tfls.inference.failures import Risk, Use
from tfls.inference.operations.arithmetic import calculated, negated
from tfls.inference.operations.comparing import equality, note_comparison
from tfls.inference.operations.reading import bool_that, condition_of, count_walks, is_operand, operand
from tfls.language import features
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import FALSE, UNDECIDED, Condition, all_of, any_of, not_
from tfls.values.constants import equals
from tfls.values.model import ALWAYS, MAYBE, NEVER, Value
from tfls.values.problems import UNCERTAIN_VALUE, Null, Refused

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def unary(context: Context, node: tree.Unary) -> Value:
    use = Use("operand", node.operator)
    if node.operator == "!":
        given = operand(context, node.operand, types.BOOL, use)
        return bool_that(not_(condition_of(given))) if given.truth is None else values.boolean(not given.truth)
    amount = operand(context, node.operand, types.NUMBER, use).number
    return values.number(None if amount is None else negated(amount))


def binary(context: Context, node: tree.Binary) -> Value:
    if node.operator in ("&&", "||"):
        return _logic(context, node)
    if node.operator in ("==", "!="):
        return _equality(context, node)
    use = Use("operand", node.operator)
    left, right = (operand(context, side, types.NUMBER, use) for side in (node.left, node.right))
    if node.operator not in _ORDERINGS:
        return _arithmetic(context, node, left, right)
    if left.number is None or right.number is None:
        return bool_that(_ordering(node.operator, left, right))
    return values.boolean(_ORDERINGS[node.operator](left.number, right.number))


def _equality(context: Context, node: tree.Binary) -> Value:
    sides = context.infer(node.left), context.infer(node.right)
    count_walks(context, () if ALWAYS in (sides[0].null, sides[1].null) else sides)
    note_comparison(context, node, (node.left, node.right), sides)
    if context.is_legacy:
        return values.BOOL
    is_unknown = any(taint.kind == "unknown" for side in sides for taint in side.taints)
    equal = None if is_unknown and not context.versions.has(features.REFINED_UNKNOWNS) else equals(*sides)
    if equal is not None:
        return values.boolean(equal == (node.operator == "=="))
    return bool_that(equality(*sides) if node.operator == "==" else not_(equality(*sides)))


def _ordering(sign: str, left: Value, right: Value) -> Condition:
    if right.number is None:
        sign, left, right = _MIRRORED[sign], right, left
    subject, bound = left.described, right.described
    if not bound.is_exact:
        return UNDECIDED
    above = terms.test("above", subject, bound) if right.number is None else terms.is_above(subject, right.number)
    if sign in (">", "<="):
        return above if sign == ">" else not_(above)
    if isinstance(subject, terms.Length | terms.Filled) and isinstance(right.number, int):
        at_least = terms.is_above(subject, right.number - 1)
    else:
        at_least = any_of(above, terms.test("equals", subject, bound))
    return at_least if sign == ">=" else not_(at_least)


def _arithmetic(context: Context, node: tree.Binary, first: Value, second: Value) -> Value:
    sign, left, right = node.operator, first.number, second.number
    if sign == "/" and left == right == 0:
        context.fail(node, Refused("zero cannot be divided by zero", is_blank=True))
    elif sign == "/" and not right and not left:
        context.may_fail(UNCERTAIN_VALUE)
    if left is None or right is None or (sign in "/%" and (right == 0 or context.is_legacy)):
        return _amount(sign, first, second)
    return values.number(calculated(sign, left, right))


def _amount(sign: str, first: Value, second: Value) -> Value:
    """A sum or a product is mostly one of counts, so an example may go by whether those are zero."""
    if sign not in "+*" or min(first.number or 0, second.number or 0) < 0:
        return values.NUMBER
    combined = (any_of if sign == "+" else all_of)(terms.is_filled(first.described), terms.is_filled(second.described))
    return values.NUMBER.with_term(terms.like_any(terms.filled(combined)))


def _logic(context: Context, node: tree.Binary) -> Value:
    deciding, use = node.operator == "||", Use("operand", node.operator)
    left = context.attempt(node.left)
    goes_on = not_(_condition(left)) if deciding else _condition(left)
    right = context.isolated(lambda: context.infer(node.right), goes_on, needs_short_circuit=True)
    context.spread_secrets(node.right, right, right.value)
    if context.short_circuits:
        truths = _keep_what_is_needed(context, node, left, right)
    else:
        sides = (node.left, left), (node.right, right)
        truths = [_evaluated_anyway(context, at, use, context.keep(side)) for at, side in sides]
    is_unknown = any(taint.kind == "unknown" for side in (left, right) for taint in side.value.taints)
    if deciding in truths and (context.short_circuits or not is_unknown):
        return values.boolean(deciding)
    if None not in truths:
        return values.boolean(not deciding)
    return bool_that((any_of if deciding else all_of)(_condition(left), _condition(right)))


def _evaluated_anyway(context: Context, node: tree.Node, use: Use, value: Value) -> bool | None:
    """Its risks rest on the want of a short circuit, so that an example knows which versions it is for."""
    return context.keep(
        context.isolated(functools.partial(operand, context, node, types.BOOL, use, value), UNDECIDED, True)
    ).truth


def _keep_what_is_needed(context: Context, node: tree.Binary, *sides: Outcome) -> list[bool | None]:
    """Either side may decide, and then the other may fail or be null. It must still have a type that converts."""
    deciding, use = node.operator == "||", Use("operand", node.operator)
    truths = [_truth(side) for side in sides]
    decider = truths.index(deciding) if deciding in truths else None
    for position, (at, side) in enumerate(zip((node.left, node.right), sides, strict=True)):
        is_needed = position == decider or sides[1 - position].fails or truths[1 - position] is (not deciding)
        if decider in (None, position):
            context.keep(side, is_sure=is_needed)
        if side.value.kind == "null" and (decider is not None or not deciding):
            continue
        # For `&&`, null counts as false, though not on the versions without short circuits.
        if not deciding and side.value.may_be_unset and not context.versions.all_have(features.SHORT_CIRCUITS):
            only_on_those = side.assumptions.assume(FALSE, needs_short_circuit=True)
            context.risks.append(Risk(Null(at), terms.is_null(side.value.described), only_on_those, at, side.value))
        value = side.value if deciding and decider is None else side.value.with_null(NEVER)
        if is_operand(value, types.BOOL):
            continue
        other_decides = _condition(sides[1 - position]) if deciding else not_(_condition(sides[1 - position]))
        checked = context.isolated(
            functools.partial(operand, context, at, types.BOOL, use, value), not_(other_decides), True
        )
        context.keep(checked, is_sure=is_needed or not (side.risks or side.value.null in (MAYBE, ALWAYS)))
    return truths


def _condition(outcome: Outcome) -> Condition:
    truth = _truth(outcome)
    if truth is None:
        return condition_of(outcome.value) if outcome.value.kind in ("bool", "dynamic") else UNDECIDED
    return condition_of(values.boolean(truth))


def _truth(outcome: Outcome) -> bool | None:
    known = {"true": True, "false": False}.get(outcome.value.string or "", outcome.value.truth)
    return None if outcome.fails else False if outcome.value.null is ALWAYS else known
