"""The state of inferring one named value or one block."""

import functools
import itertools
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from tfls import limits
from tfls.inference.facts import Changed, Check, CutShort, Fact, Reached, Sink, Withheld
from tfls.inference.failures import EXPRESSION, Failure, FailureKind, Reach, Risk, Use, legacy_refuses
from tfls.inference.flow import tainting
from tfls.inference.flow.assumptions import NOTHING_ASSUMED, Assumptions
from tfls.inference.host import EnclosingModule
from tfls.inference.reuse import Circumstances, Inferred, Reusable
from tfls.language import features
from tfls.syntax.tree import Node
from tfls.types.model import Type
from tfls.values import formulas, secrets, terms
from tfls.values.conditions import FALSE, TRUE, UNDECIDED, Condition, all_of, any_of
from tfls.values.convert import Converter
from tfls.values.faults import FaultError, for_each_member
from tfls.values.join import join
from tfls.values.marks import (
    Bypassed,
    Cause,
    Dropped,
    JsonText,
    LegacyBool,
    Mark,
    Reordered,
    Respelled,
    Retyped,
    SetKey,
    ValuePath,
)
from tfls.values.model import ALWAYS, DYNAMIC, MAYBE, Formula, Value, marks_in, object_of
from tfls.values.problems import Null, Problem, Tainted
from tfls.values.taints import Taint
from tfls.versions import Versions

_Answer = TypeVar("_Answer")
Handler = Callable[["Context", Any], Value]

_MARKS_HARMED: dict[Sink, tuple[type[Mark], ...]] = {
    "encoding": (Retyped, Respelled, Reordered, Bypassed, LegacyBool),
    "comparison": (Retyped, LegacyBool),
    "output": (Retyped, Respelled, Reordered, Bypassed, LegacyBool, JsonText),
    "argument": (Retyped, Bypassed, JsonText),
    "untyped-argument": (Retyped, Reordered, Bypassed, JsonText),
    "required": (Bypassed,),
    "text": (Respelled, LegacyBool),
    "order": (Reordered,),
    "count": (Reordered,),
    "number": (SetKey, LegacyBool),
    "read": (Retyped,),
    "fallback": (Retyped,),
}
# A shorter expression is inferred about as fast as it is looked up.
_CHARACTERS_WORTH_REUSE = 100
# Beside the values of a failure, only a key or an index can matter, and that is among the last operands.
_MOST_OPERANDS = 4
_NONE_BOUND: Mapping[str, Value] = {}
_SHALLOW_SINKS = ("required", "order", "count", "number")


@dataclass(slots=True)
class Outcome:
    """An expression inferred in isolation, whose facts and risks count only if the caller keeps them."""

    value: Value
    fails: bool
    facts: list[Fact]
    risks: list[Risk]
    assumptions: Assumptions

    @property
    def fails_when(self) -> Condition:
        """Given that it is evaluated."""
        if not self.risks:
            return FALSE
        return any_of(*[all_of(risk.assumptions.since(self.assumptions), risk.when) for risk in self.risks])


class Context:
    """`names` holds the module's values that may be read, and is None in a template file, which sees only `scope`.

    Every failure is among the `risks` too, so an expression with no risks cannot fail. In a scenario, variables hold
    the very values that Terraform would be given.
    """

    def __init__(
        self, handlers: Mapping[type[Node], Handler], module: EnclosingModule, names: Mapping[str, Value]
    ) -> None:
        self._handlers = handlers
        self.module = module
        self.environment = module.environment
        self.host = module.host
        self.names: Mapping[str, Value] | None = names
        self.versions = module.environment.versions
        self.is_legacy, self.before_0_15, self.short_circuits = _traits_of(self.versions)
        self.is_exact = False
        self.keeps_formulas = False
        self.watch: Callable[[Node, Value], None] | None = None
        self.circumstances: Circumstances = {}
        self.asked: dict[str, object] = {}
        self.reusable: Reusable | None = None
        self.scope: dict[str, Value] = {}
        self.assumptions = NOTHING_ASSUMED
        self.facts: list[Fact] = []
        self.risks: list[Risk] = []
        self.checks: list[Check] = []
        self.arguments: dict[str | int | None, Value] = {}
        self.fails = False
        self.trace: dict[Node, Value] | None = None
        self.observations: list[tuple[Callable[[], object], object]] = []
        self.templates: list[Path] = []
        self.template_depth = 0
        self.steps = 0
        self._tainted: list[tainting.TaintedOperand] = []
        self._declared_read: dict[str, Value] = {}
        self._bound_read: list[tuple[str, Value]] = []

    @property
    def is_scenario(self) -> bool:
        """Ask last, since a result for which nobody asked is shared with other kinds of instance."""
        return bool(self._ask("is_scenario"))

    @property
    def working_folder(self) -> Path:
        """Where Terraform runs."""
        return cast(Path, self._ask("working_folder"))

    @property
    def reads_state(self) -> bool:
        """Whether the outputs of other root modules are looked up."""
        return bool(self._ask("reads_state"))

    def keep_formulas(self, handlers: Mapping[type[Node], Handler]) -> None:
        self.keeps_formulas, self._handlers, self.reusable = True, handlers, None

    def labelled(self, value: Value, how: str, *operands: object, shown: str = "") -> Value:
        """For a value that no expression gives."""
        return formulas.labelled(value, Formula(how, operands, shown)) if self.keeps_formulas else value

    def declared(self, address: str) -> Value | None:
        if value := self.names and self.names.get(address):
            self._declared_read[address] = value
        return value or None

    def bound(self, name: str) -> Value | None:
        if value := self.scope.get(name):
            self._bound_read.append((name, value))
        return value

    def infer(self, node: Node, may_reuse: bool = True) -> Value:
        tainted = self._tainted
        earlier = len(tainted)
        if node.high - node.low > _CHARACTERS_WORTH_REUSE and may_reuse and self.reusable:
            value = self.reused(node, functools.partial(self.infer, node, False))
            del tainted[earlier:]
        else:
            self.steps += 1
            value = self._handlers[type(node)](self, node)
            if len(tainted) > earlier:
                value = tainting.spread(node, value, tainted[earlier:], self.assumptions)
                del tainted[earlier:]
            if value.unknowable:
                self.note_if_cut(node, value)
        if value.is_tainted:
            tainted.append(tainting.TaintedOperand(node, value, self.assumptions))
        if self.trace is not None or self.watch:
            self.show(node, value)
        return value

    def reused(self, place: Node, compute: Callable[[], Value], given: Hashable = None) -> Value:
        """What `compute` gives and notes. It may read only the place, what it is `given`, and this context."""
        if not self.reusable or self.names is None:
            return compute()
        premises = given, self.assumptions, self.short_circuits, *self.scope
        for inferred in self.reusable.results_at(place):
            may_fit = inferred.premises == premises and self.steps + inferred.steps <= limits.STEPS
            if may_fit and inferred.holds_for(self.names, self.scope, self.circumstances):
                self.steps += inferred.steps
                self.facts += inferred.facts
                self.risks += inferred.risks
                for name in inferred.bound:
                    self._bound_read.append((name, self.scope[name]))
                break
        else:
            observations = len(self.observations)
            inferred = self._recorded(premises, compute)
            # Past the most steps, loops are summed up, so the result depends on all that came before.
            if len(self.observations) == observations and self.steps <= limits.STEPS:
                self.reusable.add(place, inferred)
        self.fails |= inferred.fails
        self.asked |= inferred.asked
        self._declared_read |= inferred.declared
        return inferred.value

    def _recorded(self, premises: Hashable, compute: Callable[[], Value]) -> Inferred:
        outer = self.fails, self.asked, self._declared_read
        facts, risks, steps, reads = len(self.facts), len(self.risks), self.steps, len(self._bound_read)
        self.fails, self.asked, self._declared_read = False, {}, {}
        value, scope = compute(), self.scope
        bound: Mapping[str, Value] = _NONE_BOUND
        if len(self._bound_read) > reads:
            bound = {name: read for name, read in self._bound_read[reads:] if scope.get(name) is read}
            self._bound_read[reads:] = bound.items()
        noted = self.facts[facts:] or (), self.risks[risks:] or ()
        inferred = Inferred(
            premises, value, self.fails, *noted, self.steps - steps, self._declared_read, bound, self.asked
        )
        self.fails, self.asked, self._declared_read = outer
        return inferred

    def _ask(self, question: str) -> object:
        self.asked[question] = answer = self.circumstances[question]
        return answer

    def show(self, node: Node, value: Value) -> None:
        """Notes what hover shows for a node. One in a loop's body gets a value for each round."""
        if self.watch:
            self.watch(node, value)
        if self.trace is not None:
            self.trace[node] = join(self.trace[node], value) if node in self.trace else value

    def attempt(self, node: Node, assuming: Condition = TRUE) -> Outcome:
        return self.isolated(functools.partial(self.infer, node), assuming)

    def isolated(
        self, compute: Callable[[], Value], assuming: Condition = TRUE, needs_short_circuit: bool = False
    ) -> Outcome:
        outer = self.fails, self.facts, self.risks, self.assumptions
        self.fails, self.facts, self.risks = False, [], []
        if assuming is not TRUE:
            self.assumptions = self.assumptions.assume(assuming, True, needs_short_circuit)
        assumptions, value = self.assumptions, compute()
        outcome = Outcome(value, self.fails, self.facts, self.risks, assumptions)
        self.fails, self.facts, self.risks, self.assumptions = outer
        return outcome

    def keep(self, outcome: Outcome, is_sure: bool = True) -> Value:
        """Takes over what was inferred in isolation. `is_sure` says that Terraform does evaluate it."""
        self.risks += outcome.risks
        self.fails |= outcome.fails and is_sure
        for fact in outcome.facts:
            self.facts.append(fact if is_sure else _reached(fact, Reach.IN_BRANCH))
        return outcome.value

    def keep_block(self, outcome: Outcome, is_sure: bool, checked_anyway: Collection[FailureKind] = ()) -> Value:
        """As `keep`, for the body of a block that may have no instances."""
        if not is_sure:
            outcome.facts = [
                fact if isinstance(fact, Failure) and fact.kind in checked_anyway else _reached(fact, Reach.IN_INSTANCE)
                for fact in outcome.facts
            ]
        return self.keep(outcome, is_sure)

    def fail(
        self, node: Node, fault: Problem | FaultError, use: Use = EXPRESSION, *values: Value, **details: Any
    ) -> Value:
        """Notes that Terraform refuses `node`, and gives the unknown that keeps one cause from raising two findings."""
        if isinstance(fault, FaultError):
            details = {"path": fault.path, "reach": Reach.IN_BRANCH if fault.unless_empty else Reach.ALWAYS, **details}
            fault = fault.problem
        details["is_withheld"] = details.get("is_withheld") or self._meets_a_secret(
            details.get("subject") or node, values
        )
        failure = Failure(node, fault, use, values, self.assumptions, **details)
        self.fails |= failure.reach is Reach.ALWAYS
        self.risks.append(
            Risk(fault, TRUE if failure.reach is Reach.ALWAYS else UNDECIDED, self.assumptions, failure.site)
        )
        if not self.is_legacy or legacy_refuses(failure):
            self.facts.append(failure)
        return DYNAMIC

    def note_arguments(self, instance: str | int | None, arguments: Mapping[str, Value]) -> None:
        """What a block hands to its provider or its child. Only an exact evaluation keeps that."""
        if self.is_exact:
            self.arguments[instance] = object_of(arguments)

    def cut_short(self, node: Node, limit: limits.Limit) -> None:
        self.facts.append(CutShort(node, limit))

    def note_if_cut(self, node: Node, value: Value) -> None:
        if value.unknowable and value.unknowable.why == "limit":
            self.facts.append(CutShort(node, value.unknowable.detail))

    def _meets_a_secret(self, place: Node, given: Sequence[Value]) -> bool:
        def is_inside(operand: tainting.TaintedOperand) -> bool:
            return operand.node.anchor is place.anchor and place.low <= operand.node.low < place.high

        inside = itertools.takewhile(is_inside, reversed(self._tainted[-_MOST_OPERANDS:]))
        return any(map(secrets.holds_withheld, (*given, *(one.value for one in inside))))

    def as_secret(self, value: Value, taints: Sequence[Taint], declared: Type | None = None) -> Value:
        """The value with these taints, of which any may make it a secret."""
        is_secret = any(taint.kind != "unknown" for taint in taints) and not self.host.shows_secrets
        return (secrets.withheld(value, declared) if is_secret else value).tainted(*taints)

    def spread_secrets(self, operand: Node, outcome: Outcome, *values: Value) -> None:
        """For values that make the result a secret although they are not taken, unless evaluating them fails."""
        for value in values if not outcome.risks else ():
            if marks := [taint for taint in value.taints if taint.kind in ("sensitive", "ephemeral")]:
                self._tainted.append(tainting.TaintedOperand(operand, DYNAMIC.tainted(*marks), self.assumptions))

    def may_fail(self, problem: Problem, when: Condition = UNDECIDED, site: Node | None = None) -> None:
        self.risks.append(Risk(problem, when, self.assumptions, site))

    def fail_when(self, when: Condition, node: Node, problem: Problem, use: Use, value: Value) -> None:
        """Notes a failure that only some inputs cause, unless they are all that lead here."""
        if when is FALSE:
            return
        assumptions = self.assumptions
        if assumptions.outer and not self.is_legacy and when is not TRUE and assumptions.holds(when):
            is_withheld = self._meets_a_secret(node, [value])
            self.facts.append(
                Failure(node, problem, use, (value,), assumptions, Reach.IN_BRANCH, is_withheld=is_withheld)
            )
        self.risks.append(Risk(problem, when, assumptions, node, value))

    def refuse_taint(self, taint: Taint, node: Node, use: Use, value: Value) -> None:
        """The value itself is sound, so inference goes on with it."""
        if taint.when is TRUE and not self.is_legacy:
            self.facts.append(Failure(node, Tainted(taint), use, (value,), self.assumptions))
        else:
            self.risks.append(Risk(Tainted(taint), taint.when, self.assumptions, node, value))

    def require(self, value: Value, node: Node, use: Use, is_element: bool = False) -> None:
        """Raises `FaultError` if a value that must not be null is."""
        if value.null is ALWAYS:
            raise FaultError(Null(node, is_element))
        if value.null is MAYBE:
            self.fail_when(terms.is_null(value.described), node, Null(node, is_element), use, value)
            self.use(value, "required", node)

    def for_each_member(self, value: Value, operation: Callable[[Value], Value]) -> Value:
        return for_each_member(value, operation, self.may_fail)

    def use(self, value: Value, sink: Sink, node: Node, by: str = "") -> None:
        if value.is_marked:
            found = [((), mark) for mark in value.marks] if sink in _SHALLOW_SINKS else marks_in(value)
            harmed = _MARKS_HARMED[sink]
            reached = [Reached(mark, sink, node, path, by) for path, mark in found if isinstance(mark, harmed)]
            self.facts += reached
            if value.is_tainted and any(_tells_a_secret(value, fact.path, fact.mark) for fact in reached):
                self.facts.append(Withheld(node))

    def convert(
        self, value: Value, target: Type, cause: Cause | None = None, implicit: bool = False, operand: int = 0
    ) -> Value:
        """Raises `FaultError`. With a `cause`, what changes is noted as a fact and marked on the result."""
        if value.type is target and target.is_concrete and not value.is_marked:
            return value
        converter = Converter(None if self.is_legacy else cause, self.before_0_15)
        converter.operand = operand
        result = converter.convert(value, target, implicit)
        if converter.risks:
            self.may_fail(converter.risks[0])
        self.facts += map(Changed, converter.changes)
        if cause and value.is_tainted and any(_tells_a_secret(value, one.path, one) for one in converter.changes):
            self.facts.append(Withheld(cause.site))
        return formulas.inherited(result, value) if self.keeps_formulas else result

    def observe(self, ask: Callable[[], _Answer]) -> _Answer:
        """Asks for something outside the module's own text. The value being inferred is stale once that changes."""
        answer = ask()
        self.observations.append((ask, answer))
        return answer


@functools.lru_cache(maxsize=64)
def _traits_of(versions: Versions) -> tuple[bool, bool, bool]:
    return versions.in_use.is_legacy, versions.in_use < (0, 15), versions.may_have(features.SHORT_CIRCUITS)


def _tells_a_secret(value: Value, path: ValuePath, mark: Mark) -> bool:
    path = (*path, mark.name) if isinstance(mark, Dropped) else path
    return secrets.is_withheld_at(value, path, counts_content=isinstance(mark, Respelled | JsonText))


def _reached(fact: Fact, reach: Reach) -> Fact:
    return replace(fact, reach=reach) if isinstance(fact, Failure) and fact.reach < reach else fact
