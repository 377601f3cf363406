"""The records that a value carries with it. Hover, rules and fixes all read these."""

from typing import NamedTuple

from tfls.syntax.tree import Node
from tfls.types.model import Type
from tfls.types.printing import format_key, quote

# A step is an attribute name, an index, or None for any element.
ValuePath = tuple[str | int | None, ...]


class Operand(NamedTuple):
    node: Node
    type: Type


class Cause(NamedTuple):
    """A place that converts. `by` is a function's name, `conditional`, `variable` or `argument`."""

    by: str
    site: Node
    operands: tuple[Operand, ...] = ()
    declaration: Node | None = None
    name: str = ""


class Retyped(NamedTuple):
    """A number or bool became a string, or the reverse, without anyone asking."""

    cause: Cause
    path: ValuePath
    before: Type
    after: Type
    operand: int


class Respelled(NamedTuple):
    """A constant lost zeros on its way between string and number."""

    cause: Cause
    path: ValuePath
    before: str
    after: str
    literal: Node | None
    to_number: bool


class Dropped(NamedTuple):
    """The object lost an attribute. `unset` holds the optional attributes that it did not give."""

    cause: Cause
    path: ValuePath
    name: str
    key: Node | None
    unset: tuple[str, ...]


class Reordered(NamedTuple):
    """Known elements became a set, which sorted them or merged some."""

    cause: Cause
    path: ValuePath
    changed_order: bool
    lost_duplicates: bool


class Bypassed(NamedTuple):
    """`try` or `lookup` may give null, not its fallback, as `read` names something that is null when unset."""

    call: Node
    read: Node
    fallback: Node
    declaration: Node
    fallback_is_blank: bool


class JsonText(NamedTuple):
    """The string is a JSON document, and `placeholder` a `<name>` in it that `jsonencode` escaped."""

    producer: Node
    placeholder: str = ""


class SetKey(NamedTuple):
    """The key of a `for` over a set of strings, which is the element and no index."""

    loop: Node


class LegacyBool(NamedTuple):
    """A bare `true` or `false` that Terraform 0.11 turned into "1" or "0"."""

    literal: Node


Change = Retyped | Respelled | Dropped | Reordered
Mark = Change | Bypassed | JsonText | SetKey | LegacyBool
MarkKind = type[Mark]


def format_path(path: ValuePath) -> str:
    steps = []
    for step in path:
        if isinstance(step, str):
            steps.append(f".{step}" if format_key(step) == step else f"[{quote(step)}]")
        else:
            steps.append("[*]" if step is None else f"[{step}]")
    return "".join(steps).removeprefix(".")


def last_name(path: ValuePath) -> str | None:
    return next((step for step in reversed(path) if isinstance(step, str)), None)
