"""The state of inferring one named value or one block."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tfls.inference.facts import Changed, Fact, Failure, FailureKind, Reached, Sink
from tfls.inference.host import Surroundings
from tfls.syntax.tree import Node
from tfls.types.model import Type
from tfls.values.convert import Converter
from tfls.values.faults import FaultError
from tfls.values.join import join
from tfls.values.marks import Bypassed, Cause, JsonText, LegacyBool, Mark, Reordered, Respelled, Retyped, SetKey
from tfls.values.model import ALWAYS, DYNAMIC, NEVER, Value, marks_in

_Answer = TypeVar("_Answer")
Handler = Callable[["Context", Any], Value]

_MARKS_HARMED: dict[Sink, tuple[type[Mark], ...]] = {
    "encoding": (Retyped, Respelled, Reordered, Bypassed, LegacyBool),
    "comparison": (Retyped, LegacyBool),
    "output": (Retyped, Respelled, Reordered, Bypassed, LegacyBool, JsonText),
    "argument": (Bypassed, JsonText),
    "untyped-argument": (Retyped, Reordered, Bypassed, JsonText),
    "required": (Bypassed,),
    "text": (Respelled, LegacyBool),
    "order": (Reordered,),
    "count": (Reordered,),
    "number": (SetKey, LegacyBool),
    "read": (Retyped,),
    "fallback": (Retyped,),
}
_SHALLOW_SINKS = ("required", "order", "count", "number")


@dataclass(slots=True)
class Outcome:
    """An expression inferred on the side, whose facts count only if the caller keeps them."""

    value: Value
    fails: bool
    may_fail: bool
    facts: list[Fact]


class Context:
    """`names` holds the module's values that may be read, and is None in a template file, which sees only `scope`."""

    def __init__(
        self, handlers: Mapping[type[Node], Handler], module: Surroundings, names: Mapping[str, Value]
    ) -> None:
        self._handlers = handlers
        self.module = module
        self.environment = module.environment
        self.host = module.host
        self.names: Mapping[str, Value] | None = names
        self.version = module.environment.versions.in_use
        self.is_legacy = self.version.is_legacy
        self.before_0_15 = self.version < (0, 15)
        self.scope: dict[str, Value] = {}
        self.guards: list[Node] = []
        self.facts: list[Fact] = []
        self.trace: dict[Node, Value] | None = None
        self.observations: list[tuple[Callable[[], object], object]] = []
        self.templates: list[Path] = []
        self.template_depth = 0
        self.steps = 0
        self.fails = False
        self.may_fail = False

    def infer(self, node: Node) -> Value:
        self.steps += 1
        value = self._handlers[type(node)](self, node)
        if self.trace is not None:
            self.show(node, value)
        return value

    def show(self, node: Node, value: Value) -> None:
        """Notes what hover shows for a node. One in a loop's body gets a value for each round."""
        if self.trace is not None:
            self.trace[node] = join(self.trace[node], value) if node in self.trace else value

    def attempt(self, node: Node, guard: Node | None = None) -> Outcome:
        return self.aside(lambda: self.infer(node), guard)

    def aside(self, compute: Callable[[], Value], guard: Node | None = None) -> Outcome:
        outer = self.fails, self.may_fail, self.facts, self.guards
        self.fails, self.may_fail, self.facts = False, False, []
        if guard:
            self.guards = [*self.guards, guard]
        value = compute()
        outcome = Outcome(value, self.fails, self.may_fail or self.fails, self.facts)
        self.fails, self.may_fail, self.facts, self.guards = outer
        return outcome

    def keep(self, outcome: Outcome, is_sure: bool = True) -> Value:
        """Takes over what was inferred aside. Unless Terraform `is_sure` to evaluate it, its failures are guarded."""
        self.may_fail |= outcome.may_fail
        self.fails |= outcome.fails and is_sure
        for fact in outcome.facts if not is_sure else ():
            if isinstance(fact, Failure):
                fact.guarded = True
        self.facts += outcome.facts
        return outcome.value

    def keep_block(self, outcome: Outcome, is_sure: bool, checked_anyway: Collection[FailureKind] = ()) -> Value:
        """As `keep`, for the body of a block that may have no instances."""
        for fact in outcome.facts if not is_sure else ():
            if isinstance(fact, Failure) and fact.kind not in checked_anyway:
                fact.dormant = True
        return self.keep(outcome, is_sure)

    def fail(self, kind: FailureKind, node: Node, fault: str | FaultError, *values: Value, **details: Any) -> Value:
        """Notes that Terraform refuses `node`, and gives the unknown that keeps one cause from raising two findings."""
        if isinstance(fault, FaultError):
            details = {"of_blank": fault.of_blank, "guarded": fault.unless_empty, **details}
        failure = Failure(kind, node, fault if isinstance(fault, str) else fault.message, values, **details)
        self.may_fail = True
        self.fails |= not failure.guarded
        # Terraform 0.11 converts far more freely, and has names that later versions lack.
        if not self.is_legacy or kind == "module":
            self.facts.append(failure)
        return DYNAMIC

    def use(self, value: Value, sink: Sink, node: Node, by: str = "") -> None:
        if value.is_marked:
            found = [((), mark) for mark in value.marks] if sink in _SHALLOW_SINKS else marks_in(value)
            harmed = _MARKS_HARMED[sink]
            self.facts += [Reached(mark, sink, node, path, by) for path, mark in found if isinstance(mark, harmed)]

    def require(self, value: Value, node: Node, role: str) -> None:
        """Raises `FaultError` if a value that must not be null is."""
        if value.null == ALWAYS:
            raise FaultError(f"{role} is null", of_blank=True)
        if value.null != NEVER:
            self.may_fail = True
            self.use(value, "required", node)

    def convert(
        self, value: Value, target: Type, cause: Cause | None = None, implicit: bool = False, operand: int = 0
    ) -> Value:
        """Raises `FaultError`. With a `cause`, what changes is noted as a fact and marked on the result."""
        if value.type is target and target.is_concrete and not value.is_marked:
            return value
        converter = Converter(None if self.is_legacy else cause, self.before_0_15)
        converter.operand = operand
        result = converter.convert(value, target, implicit)
        self.may_fail |= converter.may_fail
        self.facts += map(Changed, converter.changes)
        return result

    def is_tested(self, node: Node) -> bool:
        """Whether a condition that leads here mentions the expression, and so presumably rules null out."""
        return any(mentions(guard, node) for guard in self.guards)

    def observe(self, ask: Callable[[], _Answer]) -> _Answer:
        """Asks for something outside the module's own text. The value being inferred is stale once that changes."""
        answer = ask()
        self.observations.append((ask, answer))
        return answer


def mentions(condition: Node, expression: Node) -> bool:
    text, wanted = condition.text, expression.text
    at = text.find(wanted)
    while at >= 0:
        edges = text[max(at - 1, 0) : at] + text[at + len(wanted) : at + len(wanted) + 1]
        if text[at - 1 : at] != "." and not any(edge.isalnum() or edge in "_-" for edge in edges):
            return True
        at = text.find(wanted, at + 1)
    return False
