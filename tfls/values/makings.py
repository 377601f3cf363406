"""Which strings remember what they were made of: those that may be JSON, or an action or an ARN in a policy.

Any other forgets, so that equal strings stay the same value and spare their readers.
"""

import re
from collections.abc import Sequence

from tfls.syntax.tree import Node
from tfls.values.model import Making, Value

_MOST_PIECES = 20_000
_MOST_CHOICES = 256
_DEEPEST = 12
_TELLING_START = re.compile(r'\s*[\[{",]|arn:|aws:')
_ACTION_OR_DOCUMENT = re.compile(r"\s*[\[{]|[\w-]+:[\w*]")


def pieces_of(node: Node, pieces: Sequence[Value]) -> Making | None:
    if not pieces:
        return None
    is_telling = _TELLING_START.match(pieces[0].string or "") or (pieces[-1].string or "").endswith("*")
    inner = [piece.making for piece in pieces if piece.making]
    if not is_telling and not inner:
        return None
    size, depth = len(pieces) + sum(one.size for one in inner), 1 + max((one.depth for one in inner), default=0)
    return (
        Making("pieces", node, tuple(pieces), "", size, depth) if size <= _MOST_PIECES and depth <= _DEEPEST else None
    )


def choice_of(first: Value, second: Value) -> Making | None:
    if not (first.making or second.making or _is_telling(first.constant) or _is_telling(second.constant)):
        return None
    choices = (*_choices(first), *_choices(second))
    makings = [one.making for one in (first, second) if one.making]
    size = 2 + sum(one.size for one in makings)
    depth = max((one.depth + (one.how != "choice") for one in makings), default=1)
    is_small = len(choices) <= _MOST_CHOICES and size <= _MOST_PIECES and depth <= _DEEPEST
    return Making("choice", None, choices, "", size, depth) if is_small else None


def _is_telling(constant: object) -> bool:
    return isinstance(constant, str) and bool(_ACTION_OR_DOCUMENT.match(constant))


def _choices(value: Value) -> tuple[Value, ...]:
    """One with taints stays whole, as its choices may lack them."""
    return value.making.parts if value.making and value.making.how == "choice" and not value.taints else (value,)
