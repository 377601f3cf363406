"""Words for where a value that is not known comes from. They quote no constant that might be a secret."""

from collections.abc import Iterator
from typing import cast

from tfls.plan import showing
from tfls.reachability import reachable
from tfls.types import model as types
from tfls.types.printing import format_key, quote
from tfls.values.constants import as_text
from tfls.values.formulas import is_open
from tfls.values.model import Formula, Value

_MOST_NAMED = 3
_WIDTH = 100


def sources_of(value: Value) -> list[str]:
    """The data sources, resources and variables that it hangs on."""
    found = reachable([cast(object, value)], _behind)
    return list(dict.fromkeys(one.shown for one in found if isinstance(one, Formula) and one.shown))


def described(value: Value) -> str:
    """An expression that would give it, where a short one does."""
    formula = value.formula
    if formula and (text := _as_expression(formula)) and len(text) <= _WIDTH:
        return text
    sources = sources_of(value)
    more = ", …" * (len(sources) > _MOST_NAMED)
    return f"(worked out from {', '.join(sources[:_MOST_NAMED])}{more})" if sources else showing.NOT_KNOWN


def _behind(one: object) -> list[object]:
    if isinstance(one, Value):
        return [one.formula] if is_open(one) and one.formula else list(one.parts)
    operands = one.operands if isinstance(one, Formula) and not one.shown else ()
    return [operand for operand in operands if isinstance(operand, Value | Formula)]


def _as_expression(one: object) -> str | None:
    match one:
        case Value() if showing.is_marked_secret(one):
            return None
        case Value() if is_open(one):
            return _as_expression(one.formula)
        case Value() if one.kind in types.ORDERED:
            items = list(map(_as_expression, one.items))
            return None if None in items else f"[{', '.join(filter(None, items))}]"
        case Value() if not one.depth:
            return showing.as_line(one, _WIDTH + 2)
        case Formula(shown=str(shown)) if shown:
            return None if shown == "each" else shown
        case Formula(how="set" | "value", operands=[source]):
            return _as_expression(source)
        case Formula(how="part", operands=[base, step]) if start := _as_expression(base):
            return (step_text := _as_step(step)) and start + step_text
        case Formula(how="text"):
            pieces = list(_pieces(one))
            return None if None in pieces else f'"{"".join(filter(None, pieces))}"'
    return None


def _as_step(step: object) -> str | None:
    if isinstance(step, Value):
        return None if step.is_tainted or as_text(step) is None else _as_step(step.string or step.number or 0)
    return f"[{step}]" if not isinstance(step, str) else f".{step}" if format_key(step) == step else f"[{quote(step)}]"


def _pieces(text: Formula) -> Iterator[str | None]:
    for piece in text.operands:
        spelling = _as_expression(piece)
        is_text = isinstance(piece, Value) and (not is_open(piece) or (piece.formula and piece.formula.how == "text"))
        yield spelling and (spelling[1:-1] if is_text else f"${{{spelling}}}")
