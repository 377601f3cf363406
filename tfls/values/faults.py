"""How an operation on values says that Terraform would refuse it."""

from tfls.syntax.tree import Node
from tfls.types.printing import brief_type
from tfls.values.join import plain_type
from tfls.values.marks import Path, format_path
from tfls.values.model import ALWAYS, Value


class FaultError(Exception):
    """`of_blank` means that null or emptiness is to blame, which a module's defaults may only stand in for.

    `unless_empty` means that the fault is in an element of a collection that may have none.
    """

    def __init__(self, message: str, path: Path = (), of_blank: bool = False, place: Node | None = None) -> None:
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


def describe(value: Value) -> str:
    return "null" if value.null == ALWAYS and value.kind == "null" else f"`{brief_type(plain_type(value.type))}`"


def excerpt(text: str, width: int = 50) -> str:
    """Users' text, cut to fit in a message."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"
