"""What fails, why, and under which condition."""

import enum
from dataclasses import dataclass
from typing import Literal, NamedTuple, assert_never

from tfls.inference.flow.assumptions import NOTHING_ASSUMED, Assumptions
from tfls.syntax.tree import GetAttr, Node, dotted_name
from tfls.values import problems
from tfls.values.conditions import Condition
from tfls.values.marks import ValuePath
from tfls.values.model import Value
from tfls.values.problems import Problem

Role = Literal[
    "expression", "operand", "condition", "key", "interpolation", "collection", "attribute", "indexed", "index",
    "splat", "expansion", "argument", "call", "branches", "branch", "count", "for_each", "variable", "default",
    "resource-argument", "output", "check", "enabled",
]  # fmt: skip

FailureKind = Literal[
    "type", "attribute", "conditional", "set-index", "repetition", "value", "name", "reference",
    "removed-function", "module", "taint", "check",
]  # fmt: skip


class Use(NamedTuple):
    """What a value was needed for. `name` is the operator, function, attribute or address that needed it."""

    role: Role
    name: str = ""
    parameter: str = ""


EXPRESSION = Use("expression")
CONDITION = Use("condition")
KEY = Use("key")
COLLECTION = Use("collection")


class Reach(enum.IntEnum):
    """When Terraform comes to a failure: always, unless a condition or an empty collection avoids it, or only in a
    block that some inputs give an instance."""

    ALWAYS = 0
    IN_BRANCH = 1
    IN_INSTANCE = 2


@dataclass(frozen=True, slots=True, eq=False)
class Failure:
    """Terraform refuses `node` wherever the `assumptions` hold.

    `path` is where in the value the problem lies, and `subject` the wider expression that a fix would edit.
    It `is_withheld` if the problem or the path may hold part of a secret.
    """

    node: Node
    problem: Problem
    use: Use = EXPRESSION
    values: tuple[Value, ...] = ()
    assumptions: Assumptions = NOTHING_ASSUMED
    reach: Reach = Reach.ALWAYS
    path: ValuePath = ()
    subject: Node | None = None
    declaration: Node | None = None
    is_by_bundled_schema: bool = False
    is_withheld: bool = False

    @property
    def is_blank(self) -> bool:
        return problems.is_blank(self.problem)

    @property
    def is_about_presence(self) -> bool:
        """Whether it says nothing of any value but that it is null, empty or tainted."""
        return not self.path and isinstance(
            self.problem, problems.Null | problems.Empty | problems.AllBlank | problems.Tainted
        )

    @property
    def site(self) -> Node:
        """The node by which a `Risk` knows this failure."""
        return self.problem.expression if isinstance(self.problem, problems.Null) else self.subject or self.node

    @property
    def kind(self) -> FailureKind:
        problem = self.problem
        if isinstance(problem, problems.Misnaming):
            return _kind_of_misnaming(problem)
        if isinstance(problem, problems.Tainted | problems.Unmet):
            return "taint" if isinstance(problem, problems.Tainted) else "check"
        if kind := _KINDS_BY_ROLE.get(self.use.role):
            return kind
        if isinstance(problem, problems.WrongKind) and problem.value.kind == "set" and "list" in problem.wanted:
            return "set-index"
        return "attribute" if isinstance(problem, problems.MissingKey) else "type"


class Risk(NamedTuple):
    """Terraform fails `when` a condition holds too. One with a `site` is worth the search for an example."""

    problem: Problem
    when: Condition
    assumptions: Assumptions
    site: Node | None = None
    value: Value | None = None


_KINDS_BY_ROLE: dict[Role, FailureKind] = {
    "branches": "conditional",
    "branch": "conditional",
    "count": "repetition",
    "for_each": "repetition",
    "variable": "value",
    "default": "value",
    "resource-argument": "value",
    "output": "value",
}


def legacy_refuses(failure: Failure) -> bool:
    """Terraform 0.11 converts far more freely, and has attributes that later versions lack. Only names are sure."""
    node = failure.node
    if isinstance(failure.problem, problems.MissingKey) and isinstance(node, GetAttr):
        return (dotted_name(node.base) or "").rpartition(".")[0] == "module"
    return failure.kind in ("module", "reference") or isinstance(failure.problem, problems.UnknownFunction)


def _kind_of_misnaming(problem: problems.Misnaming) -> FailureKind:
    match problem:
        case problems.Undeclared() | problems.UnknownVariable():
            return "reference"
        case problems.UnknownName():
            return "name"
        case problems.UnknownFunction():
            return "type"
        case problems.RemovedFunction():
            return "removed-function"
        case problems.MissingModule():
            return "module"
    assert_never(problem)
