"""What inference noticed on its way. Only what may matter to a rule is kept, so a module has few facts."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from tfls.documents.flaws import Flaw
from tfls.inference.failures import Failure
from tfls.inference.flow.assumptions import Assumptions
from tfls.syntax.tree import Block, Call, Entry, Index, Interpolation, Node, Template
from tfls.values.conditions import Condition
from tfls.values.marks import Change, Mark, ValuePath
from tfls.values.model import Value

# `required` is any use that fails on null; `read` is an expression that gives a marked primitive.
Sink = Literal[
    "encoding", "comparison", "output", "argument", "untyped-argument", "required",
    "text", "order", "count", "number", "read", "fallback",
]  # fmt: skip


@dataclass(frozen=True, slots=True, eq=False)
class Changed:
    change: Change


@dataclass(frozen=True, slots=True, eq=False)
class Reached:
    """A marked value is used at `node`. `path` is where in that value the mark sits."""

    mark: Mark
    sink: Sink
    node: Node
    path: ValuePath = ()
    by: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Mismatched:
    """`==`, `!=` or `contains` compares values whose types always differ."""

    node: Node
    operands: tuple[Node, Node]
    values: tuple[Value, Value]


@dataclass(frozen=True, slots=True, eq=False)
class DeadRead:
    """`try`, `can` or `lookup` reads an attribute that `owner` lacks. With no `name`, it is of the wrong kind."""

    node: Node
    name: str
    owner: Value
    fallback: Node | None


@dataclass(frozen=True, slots=True, eq=False)
class Interpolated:
    """A template that looks like JSON, with the value of each interpolation, and its `text` but for white space."""

    node: Template
    values: dict[Node, Value]
    text: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Matched:
    """A regular expression that holds a backslash is used, on a `subject` that may be known."""

    node: Node
    pattern: str
    subject: str | None


@dataclass(frozen=True, slots=True, eq=False)
class EncodedAgain:
    """`jsonencode` is given text that is JSON already, at `path` in its argument. `paths` has all such places."""

    node: Call
    path: ValuePath
    producer: Node | None
    paths: list[ValuePath]


@dataclass(frozen=True, slots=True, eq=False)
class WrappedInList:
    """Terraform 0.11 puts a list around these nested maps of a root module's output."""

    node: Node
    entries: tuple[Entry, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Guarded:
    """A branch that must not be evaluated or used unless it is taken. Only a fix asks, so only a trace notes it."""

    node: Node


@dataclass(frozen=True, slots=True, eq=False)
class EncodedNull:
    """An argument of a `try` encodes what is null when it is unset, which does not fail."""

    node: Call
    fallback: Node
    declaration: Node | None


@dataclass(frozen=True, slots=True, eq=False)
class AlwaysSet:
    """`try` or `lookup` has a fallback for an optional attribute whose `declaration` gives it a default."""

    node: Call
    read: Node
    fallback: Node
    declaration: Entry


@dataclass(frozen=True, slots=True, eq=False)
class SplitOfNothing:
    """`split` is given the empty string, and makes one element of it."""

    node: Call


@dataclass(frozen=True, slots=True, eq=False)
class NumberAsKey:
    """A map or an object is indexed with a number that is not known."""

    node: Index


@dataclass(frozen=True, slots=True, eq=False)
class FileRead:
    node: Call
    path: Path
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class YamlDecoded:
    """`literal` is the string that gave the text, if one did."""

    node: Call
    text: str
    literal: Node | None


@dataclass(frozen=True, slots=True, eq=False)
class SeveralLines:
    """A template is given text of several lines, which may be known."""

    node: Interpolation
    template: Template
    text: str | None


@dataclass(frozen=True, slots=True, eq=False)
class GivenAsText:
    """Terragrunt hands a collection to a variable that takes its JSON text for a string."""

    node: Node
    kind: str
    variable: Block


@dataclass(frozen=True, slots=True, eq=False)
class Flawed:
    """A document that a resource is given differs from its shape."""

    node: Node
    flaw: Flaw

    @property
    def cause(self) -> Hashable:
        """A place inside a text is a new node each time."""
        return self.node.path, self.node.start, self.node.end, self.flaw.problem


@dataclass(frozen=True, slots=True, eq=False)
class Withheld:
    """Another fact that was noted here holds part of a secret, so no finding about this place may go into detail."""

    node: Node


@dataclass(frozen=True, slots=True, eq=False)
class CutShort:
    """Less is known here than could be, because of a limit."""

    node: Node
    limit: str


Fact = (
    CutShort
    | GivenAsText
    | Withheld
    | EncodedNull
    | AlwaysSet
    | SplitOfNothing
    | NumberAsKey
    | Guarded
    | Failure
    | Changed
    | Reached
    | Mismatched
    | DeadRead
    | Interpolated
    | Matched
    | EncodedAgain
    | WrappedInList
    | FileRead
    | Flawed
    | YamlDecoded
    | SeveralLines
)


class Check(NamedTuple):
    """A validation or a precondition, which an example must pass wherever the `assumptions` hold."""

    block: Block
    holds: Condition
    assumptions: Assumptions
