"""Evaluates a proposal as a scenario, and says whether Terraform would take it and come to the failure."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tfls.inference.examples.excerpts import excerpt_at, excerpt_of_checks
from tfls.inference.examples.proposals import Goal, goals_of
from tfls.inference.facts import Check
from tfls.inference.failures import Failure, Reach, Risk
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import Key, Unit
from tfls.inference.modules.variables import value_given
from tfls.reachability import reachable
from tfls.syntax import tree
from tfls.values import problems, terms
from tfls.values.conditions import FALSE, TRUE, UNDECIDED, Condition, all_of, any_of, not_
from tfls.values.constants import from_python
from tfls.values.faults import FaultError
from tfls.values.model import Value


class Confirmation(NamedTuple):
    """Without a `failure`, the `obstacles` are what a better proposal must meet too."""

    failure: Failure | None = None
    obstacles: tuple[Goal, ...] = ()


class Confirmer:
    """Holds until the module changes."""

    def __init__(self, module: Module, short_circuits: bool) -> None:
        self._module = module
        self._short_circuits = short_circuits
        self._inputs = module.inputs()
        self._unset = {name: variable.default or variable.value for name, variable in self._inputs.items()}
        self._values: dict[tuple[str, str], Value] = {}
        self._last_given: dict[str, tuple[object, Value]] = {}
        self._passed: set[Memo] = set()
        self._general_preconditions: dict[Unit, list[Check]] = {}
        self._scenario = Evaluation(module, module.generic, Mode(True, short_circuits))
        self._scenario.allowance = 0
        self._with_children = Evaluation(module, module.generic, Mode(True, short_circuits))
        self._with_children.allowance = 1
        self._upstream = module.graph.upstream_of
        self._checked = module.graph.in_order({key for key, memo in module.generic.memos().items() if memo.checks})

    def fails_when(self, risk: Risk) -> list[Goal]:
        return goals_of(risk, self._short_circuits)

    def confirmation(self, variables: Mapping[str, Any], unit: Unit, risk: Risk) -> Confirmation:
        is_argument = isinstance(risk.site, tree.Attribute)
        scenario = self._with_children if is_argument else self._scenario
        excerpt = excerpt_at(unit, risk.site) if risk.site and not is_argument else unit
        try:
            scenario.bind(self._unset | {name: self._value(name, given) for name, given in variables.items()})
        except FaultError:
            return Confirmation()
        failure = next((found for found in _candidates(scenario, excerpt, risk) if _is_the_one(found, risk)), None)
        if failure:
            obstacles = [*self._failures_in(scenario, self._upstream(unit.key)), *self._unmet_checks(scenario, unit)]
            obstacles = obstacles or list(self._unmet_in_children(scenario))
        else:
            # A failure gives an unknown, which hides whatever would fail on its value.
            obstacles = list(self._failures_in(scenario, self._read_by(excerpt)))
            obstacles += self._avoiding_all(scenario.memo_of_excerpt(excerpt))
        if obstacles:
            return Confirmation(None, tuple(Goal(obstacle) for obstacle in obstacles if obstacle is not UNDECIDED))
        return Confirmation(failure)

    def _value(self, name: str, given: Any) -> Value:
        """Most required variables are the very same object in each proposal."""
        if name not in self._last_given or self._last_given[name][0] is not given:
            if (key := (name, json.dumps(given, default=str))) not in self._values:
                self._values[key] = value_given(self._inputs[name], from_python(given))
            self._last_given[name] = given, self._values[key]
        return self._last_given[name][1]

    def _failures_in(self, scenario: Evaluation, keys: list[Key]) -> Iterator[Condition]:
        """Terraform evaluates nothing that depends on a failure."""
        for key in keys:
            yield from self._avoiding_all(scenario.memo(key))

    def _read_by(self, excerpt: Unit) -> list[Key]:
        units = self._module.graph.units
        read = reachable(excerpt.reads, lambda key: units[key].reads if key in units else ())
        return [key for key in read if key in units and key != excerpt.key]

    def _avoiding_all(self, memo: Memo) -> Iterator[Condition]:
        return (self._avoiding(memo.unit.key, failure) for failure in _sure_failures(memo) if failure.kind != "check")

    def _avoiding(self, key: Key, failure: Failure) -> Condition:
        risks = [risk for risk in self._module.generic.memo(key).risks if risk.site is failure.site]
        reaching = (all_of(*(goal.condition for goal in self.fails_when(risk))) for risk in risks)
        return not_(any_of(*reaching)) if risks else UNDECIDED

    def _unmet_checks(self, scenario: Evaluation, failing: Unit) -> Iterator[Condition]:
        for key in self._checked:
            if (memo := self._checks_in(scenario, key)) in self._passed:
                continue
            if not memo.facts and all(check.holds is TRUE for check in memo.checks):
                self._passed.add(memo)
            general = self._module.generic.memo(key).checks
            crashes = [failure for failure in _sure_failures(memo) if failure.kind != "check"]
            is_validation = key.part == "validation"
            if is_validation and key != failing.key:
                yield from (self._avoiding(key, failure) for failure in crashes)
            for check in memo.checks:
                # A precondition that cannot be decided waits for the apply.
                if check.holds is FALSE or (check.holds is not TRUE and is_validation and not crashes):
                    yield _passing(check, general)

    def _unmet_in_children(self, scenario: Evaluation) -> Iterator[Condition]:
        for call in self._module.graph.of_kind("call"):
            for check in (check for check in self._preconditions_below(scenario, call) if check.holds is FALSE):
                if call not in self._general_preconditions:
                    self._general_preconditions[call] = self._preconditions_below(self._module.generic, call)
                yield _passing(check, self._general_preconditions[call])

    def _preconditions_below(self, caller: Evaluation, call: Unit) -> list[Check]:
        """Those of the module that is called, in terms of the caller's variables."""
        child = self._module.child(call)
        if not isinstance(child, Module) or _has_no_instance(caller, call):
            return []
        keys = [key for key in child.graph.with_preconditions if child.generic.memo(key).checks]
        if not keys:
            return []
        trace, inputs = caller.trace(call), child.inputs()
        passed = {
            item.name: trace[item.key] for item in call.items if isinstance(item, tree.Attribute) and item.key in trace
        }
        instance = Evaluation(child, child.generic, caller.mode)
        instance.allowance = 0
        instance.bind({name: value for name, value in (child.defaults() | passed).items() if name in inputs})
        return [check for key in keys for check in self._checks_in(instance, key).checks]

    def _checks_in(self, evaluation: Evaluation, key: Key) -> Memo:
        return evaluation.memo_of_excerpt(excerpt_of_checks(evaluation.module.graph.units[key]))


def _has_no_instance(caller: Evaluation, call: Unit) -> bool:
    if call.instances_key not in caller.module.graph.units:
        return False
    return terms.is_filled(caller.result(call.instances_key).value.described) is FALSE


def _passing(check: Check, general: Sequence[Check]) -> Condition:
    """What it takes to pass a check, from how it reads for any input."""
    same = (own for own in general if own.block is check.block)
    return all_of(*(any_of(not_(own.assumptions.since()), own.holds) for own in same))


def units_that_need(generic: Evaluation, variable: str) -> list[Key]:
    """Those that may fail if a variable is null."""
    graph = generic.module.graph
    readers = graph.readers_of([Key(f"var.{variable}")]) & graph.units.keys()
    return graph.in_order({key for key in readers if variable in generic.memo(key).needed_variables})


def _sure_failures(memo: Memo) -> list[Failure]:
    return [fact for fact in memo.facts if isinstance(fact, Failure) and fact.reach is Reach.ALWAYS]


def _candidates(scenario: Evaluation, unit: Unit, risk: Risk) -> Iterator[Failure]:
    if not isinstance(risk.site, tree.Attribute):
        yield from _sure_failures(scenario.memo_of_excerpt(unit))
        return
    for child in scenario.children(unit.key):
        for key in units_that_need(child.module.generic, risk.site.name):
            yield from _sure_failures(child.memo(key))


def _is_the_one(failure: Failure, risk: Risk) -> bool:
    """For an argument of a module call, that is any failure of the child on the null that it was given."""
    if isinstance(risk.site, tree.Attribute):
        causes = (value.null_cause for value in failure.values)
        return isinstance(failure.problem, problems.Null) and any(
            cause and cause.passed_by is risk.site for cause in causes
        )
    is_same_kind = isinstance(failure.problem, problems.Null) == isinstance(risk.problem, problems.Null)
    return failure.site is risk.site and is_same_kind
