"""What inference noticed on its way. Only what may matter to a rule is kept, so a module has few facts."""

from dataclasses import dataclass
from typing import Literal

from tfls.syntax.tree import Call, Entry, Node, Template
from tfls.values.faults import FaultError, MissingAttributeError, SetIndexError
from tfls.values.marks import Change, Mark, ValuePath
from tfls.values.model import Value

FailureKind = Literal[
    "type", "attribute", "conditional", "set-index", "repetition", "value", "name", "reference",
    "removed-function", "module",
]  # fmt: skip

# `required` is any use that fails on null; `read` is an expression that gives a marked primitive.
Sink = Literal[
    "encoding", "comparison", "output", "argument", "untyped-argument", "required",
    "text", "order", "count", "number", "read", "fallback",
]  # fmt: skip


@dataclass(slots=True)
class Failure:
    """Terraform refuses `node`.

    It is `guarded` if a condition or an empty collection may avoid it, and `dormant` if it is in a block that only
    some inputs switch on. It is `of_blank` if null or emptiness is to blame, and `hearsay` if it rests on a bundled
    provider schema. `subject` is the wider expression that a fix would edit.
    """

    kind: FailureKind
    node: Node
    message: str
    values: tuple[Value, ...] = ()
    subject: Node | None = None
    path: ValuePath = ()
    declaration: Node | None = None
    of_blank: bool = False
    guarded: bool = False
    dormant: bool = False
    hearsay: bool = False


def kind_of(fault: FaultError) -> FailureKind:
    if isinstance(fault, SetIndexError):
        return "set-index"
    return "attribute" if isinstance(fault, MissingAttributeError) else "type"


@dataclass(slots=True)
class Changed:
    change: Change


@dataclass(slots=True)
class Reached:
    """A marked value is used at `node`. `path` is where in that value the mark sits."""

    mark: Mark
    sink: Sink
    node: Node
    path: ValuePath = ()
    by: str = ""


@dataclass(slots=True)
class Mismatched:
    """`==`, `!=` or `contains` compares values whose types always differ."""

    node: Node
    operands: tuple[Node, Node]
    values: tuple[Value, Value]


@dataclass(slots=True)
class DeadRead:
    """`try`, `can` or `lookup` reads an attribute that the declared type of `owner` does not have."""

    node: Node
    name: str
    owner: Value
    fallback: Node | None


@dataclass(slots=True)
class Interpolated:
    """A template that looks like JSON, with the value of each interpolation, and its `text` but for white space."""

    node: Template
    values: dict[Node, Value]
    text: str | None


@dataclass(slots=True)
class Matched:
    """A regular expression that holds a backslash is used, on a `subject` that may be known."""

    node: Node
    pattern: str
    subject: str | None


@dataclass(slots=True)
class EncodedAgain:
    """`jsonencode` is given text that is JSON already, at `path` in its argument. `paths` has all such places."""

    node: Call
    path: ValuePath
    producer: Node | None
    paths: list[ValuePath]


@dataclass(slots=True)
class WrappedInList:
    """Terraform 0.11 puts a list around these nested maps of a root module's output."""

    node: Node
    entries: tuple[Entry, ...]


Fact = Failure | Changed | Reached | Mismatched | DeadRead | Interpolated | Matched | EncodedAgain | WrappedInList
