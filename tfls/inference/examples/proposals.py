"""Finds what to demand of a module's variables so that some conditions hold.

It takes all the elements of a collection to be alike, and hopes for the best of what it cannot decide. A proposal is
therefore a guess, which only a scenario can confirm.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.inference.examples.choices import IS_FILLED, IS_SET, Choice, Chooser, Demand, Demands
from tfls.inference.examples.strings import ACCEPTED
from tfls.inference.failures import Risk
from tfls.values import terms
from tfls.values.conditions import WHICHEVER, AllOf, AnyOf, Condition, Not, Test
from tfls.values.problems import AllBlank, DuplicateKey, Empty, MissingKey, NoMatch
from tfls.values.terms import Constant, Given, Named

_MOST_STEPS = 3000


class Goal(NamedTuple):
    """One that `needs_evidence` is not met by hoping: the variables must bring it about."""

    condition: Condition
    truth: bool = True
    needs_evidence: bool = False


def goals_of(risk: Risk, short_circuits: bool = True) -> list[Goal]:
    """What it takes to come to a risk, and to make it fail. Any key might be missing, so hope is no reason there."""
    needs_evidence = isinstance(risk.problem, Empty | MissingKey | NoMatch | AllBlank | DuplicateKey)
    return [Goal(risk.when, True, needs_evidence), Goal(risk.assumptions.since(short_circuits=short_circuits))]


class _State(NamedTuple):
    demands: dict[Given, tuple[Demand, ...]]
    answers: dict[Test, bool]


class Proposer:
    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self._efforts: dict[tuple[Condition, bool], int] = {}
        self._steps = 0

    def proposals(self, goals: Sequence[Goal]) -> Iterator[Demands]:
        """Those that leave the most unset come first."""
        self._steps = 0
        return self._solve(list(reversed(goals)), [], _State({}, {}))

    def _solve(self, pending: list[Goal], choices: list[Goal], state: _State) -> Iterator[Demands]:
        """Meets every goal that leaves no choice, and then tries each way to meet the first that does."""
        while pending:
            self._steps += 1
            if self._steps > _MOST_STEPS or not self._take(pending.pop(), pending, choices, state):
                return
        if not choices:
            yield state.demands
            return
        goal, *later = choices
        assert isinstance(goal.condition, AllOf | AnyOf)
        for part in sorted(goal.condition.parts, key=lambda part: self._effort(part, goal.truth)):
            copy = _State(dict(state.demands), dict(state.answers))
            yield from self._solve([goal._replace(condition=part)], list(later), copy)

    def _take(self, goal: Goal, pending: list[Goal], choices: list[Goal], state: _State) -> bool:
        condition = goal.condition
        if isinstance(condition, Not):
            pending.append(Goal(condition.inner, not goal.truth, goal.needs_evidence))
        elif isinstance(condition, Test):
            return self._answer(condition, goal, pending, state)
        elif not isinstance(condition, AllOf | AnyOf):
            return condition.is_a_choice or not goal.needs_evidence
        elif isinstance(condition, AllOf) == goal.truth:
            pending += [goal._replace(condition=part) for part in reversed(condition.parts)]
        else:
            choices.append(goal)
        return True

    def _answer(self, test: Test, goal: Goal, pending: list[Goal], state: _State) -> bool:
        if state.answers.setdefault(test, goal.truth) is not goal.truth:
            return False
        if test.meaning:
            pending.append(goal._replace(condition=test.meaning))
            return True
        if acceptable := _acceptable_argument(test):
            pending += [] if goal.truth else [Goal(terms.test("equals", *acceptable))]
            return True
        if not (asked := self._asked(test, goal.truth)):
            return not goal.needs_evidence
        return self._demand(*asked, state)

    def _asked(self, test: Test, truth: bool) -> tuple[Given, Demand] | None:
        subject, argument = test.subject, test.argument
        if isinstance(subject, Given) and self._chooser.knows(subject) and isinstance(argument, Constant | None):
            return subject, Demand(test.question, argument.value if argument else None, truth)
        return None

    def _demand(self, given: Given, demand: Demand, state: _State) -> bool:
        """A part can be tested only where all that holds it is there."""
        earlier = state.demands.get(given, ())
        if demand in earlier:
            return True
        state.demands[given] = demands = (*earlier, demand)
        if self._chooser.choose(given, demands) is Choice.IMPOSSIBLE:
            return False
        owner = given.owner
        return not isinstance(owner, Given) or self._demand(owner, IS_FILLED if given.step is None else IS_SET, state)

    def _effort(self, condition: Condition, truth: bool) -> int:
        """Roughly how many inputs it takes to give a condition this truth."""
        if (condition, truth) not in self._efforts:
            self._efforts[condition, truth] = self._estimate(condition, truth)
        return self._efforts[condition, truth]

    def _estimate(self, condition: Condition, truth: bool) -> int:
        if isinstance(condition, Not):
            return self._effort(condition.inner, not truth)
        if isinstance(condition, AllOf | AnyOf):
            efforts = [self._effort(part, truth) for part in condition.parts]
            return sum(efforts) if isinstance(condition, AllOf) == truth else min(efforts, default=_MOST_STEPS)
        if isinstance(condition, Test) and condition.meaning:
            return self._effort(condition.meaning, truth)
        state = _State({}, {})
        if not isinstance(condition, Test) or not (asked := self._asked(condition, truth)):
            return 0 if condition is WHICHEVER else 10
        if not self._demand(*asked, state):
            return _MOST_STEPS
        return sum(self._chooser.choose(*demanded) is not Choice.UNSET for demanded in state.demands.items())


def _acceptable_argument(test: Test) -> tuple[Given, Constant] | None:
    """For a call that may refuse a variable, a value that it takes."""
    call = test.subject
    if test.question != "refused" or not isinstance(call, Named) or not isinstance(call.owner, tuple):
        return None
    argument = call.owner[0]
    while isinstance(argument, Named | terms.LikeAny):
        argument = argument.meaning
    accepted = terms.constant(ACCEPTED.get(str(call.step)))
    assert isinstance(accepted, Constant)
    return (argument, accepted) if isinstance(argument, Given) and accepted.value else None
