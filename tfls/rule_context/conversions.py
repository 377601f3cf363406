"""Why a conversion happens. Rules, hover and inlay hints all say it alike."""

from tfls.syntax.queries import blank_literal
from tfls.types import model as types
from tfls.types.printing import brief_type
from tfls.values.describing import excerpt
from tfls.values.join import plain_type
from tfls.values.marks import Retyped


def explain(change: Retyped) -> str:
    """Why the conversion happens, in one clause."""
    cause = change.cause
    if cause.by in ("variable", "argument"):
        where = f"`{cause.name}`" if cause.by == "argument" else f"the type of `{cause.name}`"
        return f"`any` in {where} stands for one type that all the elements share"
    others = [operand for position, operand in enumerate(cause.operands) if position != change.operand]
    if cause.by == "lookup":
        return "`lookup` converts its default to the type of the map's elements"
    if not others:
        return f"`{cause.by}` gives all the elements one type"
    other = next((operand for operand in others if operand.type is not cause.operands[change.operand].type), others[0])
    shown = f"`{brief_type(plain_type(other.type))}`"
    if cause.by == "conditional":
        shown = f"`{excerpt(other.node.text)}`" if blank_literal(other.node) else shown
        return f"the other branch is {shown}, and both branches must have one type"
    return f"`{cause.by}` gives its arguments one type, and `{excerpt(other.node.text)}` is {shown}"


def is_numeric_sort(change: Retyped) -> bool:
    return change.cause.by == "sort" and change.before is types.NUMBER
