"""How an operation on values says that Terraform would refuse it."""

from collections.abc import Callable
from typing import Protocol

from tfls.syntax.tree import Node
from tfls.types.printing import brief_type
from tfls.values.join import join_all, plain_type
from tfls.values.marks import ValuePath, format_path
from tfls.values.model import ALWAYS, Value


class FaultError(Exception):
    """`of_blank` means that null or emptiness is to blame, which a module's defaults may only stand in for.

    `unless_empty` means that the fault is in an element of a collection that may have none.
    """

    def __init__(self, message: str, path: ValuePath = (), of_blank: bool = False, place: Node | None = None) -> None:
        super().__init__(message)
        self.path = path
        self.of_blank = of_blank
        self.place = place
        self.unless_empty = False

    @property
    def message(self) -> str:
        return f"at `{format_path(self.path)}`, {self}" if self.path else str(self)


class MissingAttributeError(FaultError):
    pass


class SetIndexError(FaultError):
    """A set is used where elements need positions."""


class Fallible(Protocol):
    may_fail: bool


def for_each_member(work: Fallible, value: Value, operation: Callable[[Value], Value]) -> Value:
    """Applies an operation to whatever a value may be. It raises `FaultError` only if it does so for all of them."""
    if value.kind != "union":
        return operation(value)
    results, faults = [], []
    for member in value.items:
        try:
            results.append(operation(member))
        except FaultError as fault:
            faults.append(fault)
            work.may_fail = True
    if result := join_all(results):
        return result
    raise faults[0]


def describe(value: Value) -> str:
    return "null" if value.null == ALWAYS and value.kind == "null" else f"`{brief_type(plain_type(value.type))}`"


def excerpt(text: str, width: int = 50) -> str:
    """Users' text, cut to fit in a message."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"
