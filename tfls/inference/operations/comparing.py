"""Equality: what it gives, and comparisons that types defeat."""

from tfls.inference.context import Context
from tfls.inference.facts import Mismatched
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import terms
from tfls.values.conditions import UNDECIDED, Condition, all_of, either, not_
from tfls.values.constants import can_share_type
from tfls.values.marks import LegacyBool, Retyped
from tfls.values.model import ALWAYS, NEVER, Value, marks_in


def equality(first: Value, second: Value) -> Condition:
    """When two values are equal."""
    if first.null is ALWAYS or isinstance(first.described, terms.Constant):
        first, second = second, first
    subject, other = first.described, second.described
    if second.null is ALWAYS:
        return terms.is_null(subject)
    if first.kind == second.kind and (second.truth is not None or second.string == "" or second.length == 0):
        is_blank = all_of(not_(terms.is_null(subject)), not_(terms.is_filled(subject)))
        return terms.is_filled(subject) if second.truth else is_blank
    if first.kind == second.kind == "bool" and first.null is second.null is NEVER:
        return either(terms.is_filled(subject), terms.is_filled(other), not_(terms.is_filled(other)))
    return terms.test("equals", subject, other) if other.is_exact else UNDECIDED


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
