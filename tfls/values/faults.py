"""How an operation on values says that Terraform would refuse it."""

from collections.abc import Callable

from tfls.syntax.tree import Node
from tfls.values.join import join_all
from tfls.values.marks import ValuePath
from tfls.values.model import Value
from tfls.values.problems import Problem, Refused


class FaultError(Exception):
    """`unless_empty` means that the fault is in an element of a collection that may have none."""

    def __init__(
        self, problem: Problem, path: ValuePath = (), place: Node | None = None, unless_empty: bool = False
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.path = path
        self.place = place
        self.unless_empty = unless_empty


def refusal(reason: str, is_blank: bool = False) -> FaultError:
    return FaultError(Refused(reason, is_blank))


def for_each_member(value: Value, operation: Callable[[Value], Value], note_risk: Callable[[Problem], None]) -> Value:
    """Applies an operation to whatever a value may be. It raises `FaultError` only if it does so for all of them."""
    if value.kind != "union":
        return operation(value)
    results, faults = [], []
    for member in value.items:
        try:
            results.append(operation(member))
        except FaultError as fault:
            faults.append(fault)
            note_risk(fault.problem)
    if result := join_all(results):
        return result
    faults[0].unless_empty = any(fault.unless_empty for fault in faults)
    raise faults[0]
