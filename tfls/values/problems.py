"""Why Terraform refuses something, as records. `inference/wording.py` puts them into words."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from tfls.syntax.numbers import Number
from tfls.syntax.tree import Node
from tfls.types.model import Type
from tfls.values.model import Value
from tfls.values.taints import Taint

# Something is not there.


@dataclass(frozen=True)
class Null:
    """`expression` gives the null, or a collection that holds it."""

    expression: Node
    is_element: bool = False


@dataclass(frozen=True)
class Empty:
    kind: str = "list"


@dataclass(frozen=True)
class AllBlank:
    """Every argument is null or empty."""


@dataclass(frozen=True)
class MissingKey:
    owner: Value
    name: str


@dataclass(frozen=True)
class OutOfRange:
    index: Number
    length: int
    kind: str


@dataclass(frozen=True)
class NoMatch:
    subject: str


@dataclass(frozen=True)
class DuplicateKey:
    key: str


# Something has the wrong type.


@dataclass(frozen=True)
class WrongKind:
    """`wanted` names the kinds that would do."""

    value: Value
    wanted: tuple[str, ...]


@dataclass(frozen=True)
class NotConvertible:
    value: Value
    target: Type


@dataclass(frozen=True)
class Unparsable:
    text: str
    target: Type


@dataclass(frozen=True)
class MissingRequired:
    name: str


@dataclass(frozen=True)
class NoCommonType:
    among: Literal["elements", "arguments", "results", "sets", "keys"]
    first: Type
    second: Type


# Something has the right type, but not a value that will do.


@dataclass(frozen=True)
class Refused:
    """One function's or operator's own objection. It `is_blank` if an empty string, a zero or an empty list is why."""

    reason: str
    is_blank: bool = False


@dataclass(frozen=True)
class Tainted:
    taint: Taint


@dataclass(frozen=True)
class Unmet:
    """A validation or a precondition is false. `message` is its own, where that is known."""

    message: str | None


@dataclass(frozen=True)
class Uncertain:
    """Too little is known of a type, a value or a length to rule a failure out."""

    about: Literal["type", "value", "length"]


# A name stands for nothing.


@dataclass(frozen=True)
class Undeclared:
    address: str


@dataclass(frozen=True)
class UnknownName:
    name: str
    known: Collection[str] = field(compare=False)
    is_in_template: bool


@dataclass(frozen=True)
class UnknownVariable:
    """A module call sets a variable that the child does not have."""

    call: str
    name: str
    known: Collection[str]


@dataclass(frozen=True)
class UnknownFunction:
    name: str
    known: Collection[str]


@dataclass(frozen=True)
class RemovedFunction:
    name: str


@dataclass(frozen=True)
class MissingModule:
    reason: str


Absence = Null | Empty | AllBlank | MissingKey | OutOfRange | NoMatch | DuplicateKey
Mistyping = WrongKind | NotConvertible | Unparsable | MissingRequired | NoCommonType
Refusal = Refused | Tainted | Unmet | Uncertain
Misnaming = Undeclared | UnknownName | UnknownVariable | UnknownFunction | RemovedFunction | MissingModule
Problem = Absence | Mistyping | Refusal | Misnaming

UNCERTAIN_TYPE = Uncertain("type")
UNCERTAIN_VALUE = Uncertain("value")
UNCERTAIN_LENGTH = Uncertain("length")


def is_blank(problem: Problem) -> bool:
    """Whether null or emptiness is to blame, which a module's defaults may only stand in for."""
    match problem:
        case Null() | Empty() | AllBlank() | NoMatch(subject="") | Unparsable(text="") | OutOfRange(length=0):
            return True
        case MissingKey():
            return not problem.owner.attributes or not problem.name
    return isinstance(problem, Refused) and problem.is_blank
