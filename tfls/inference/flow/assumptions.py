"""The conditions that lead to a place, and what follows from them."""

from tfls.interning import Interner
from tfls.values import terms
from tfls.values.conditions import TRUE, AllOf, AnyOf, Condition, Not, Term, Test, Undecided, all_of, not_
from tfls.values.terms import Constant, Given, Named

Steps = tuple[str, ...]
_MOST_WORKED_OUT = 200


class Assumptions:
    """One condition on top of the `outer` ones. What follows from them is worked out only when it is asked for.

    The left side of `&&` or `||` `needs_short_circuit`: elsewhere, the right side is evaluated whatever it gives.
    Equal ones are the same object.
    """

    __slots__ = ("__weakref__", "_knowledge", "condition", "has_short_circuit", "needs_short_circuit", "outer")

    def __init__(
        self, outer: "Assumptions | None" = None, condition: Condition = TRUE, needs_short_circuit: bool = False
    ) -> None:
        self.outer = outer
        self.condition = condition
        self.needs_short_circuit = needs_short_circuit
        self.has_short_circuit: bool = needs_short_circuit or bool(outer and outer.has_short_circuit)
        self._knowledge: _Knowledge | None = None

    def assume(self, condition: Condition, truth: bool = True, needs_short_circuit: bool = False) -> "Assumptions":
        condition = condition if truth else not_(condition)
        if condition is TRUE:
            return self
        key = self, condition, needs_short_circuit
        return _interned.find(key) or _interned.add(key, Assumptions(*key))

    def since(self, outer: "Assumptions | None" = None, short_circuits: bool = True) -> Condition:
        """All that was assumed on the way from `outer` to here."""
        if self is outer:
            return TRUE
        conditions: list[Condition] = []
        link: Assumptions | None = self
        while link and link is not outer:
            conditions += [link.condition] if short_circuits or not link.needs_short_circuit else []
            link = link.outer
        return all_of(*reversed(conditions))

    def holds(self, condition: Condition) -> bool | None:
        """None where it may hold or not."""
        return self._known().holds(condition)

    @property
    def is_contradictory(self) -> bool:
        return self._known().is_contradictory

    def present_within(self, term: Term | None) -> list[Steps]:
        """The ways from a value to those of its attributes that are not null here. An empty one is the value itself."""
        return self._known().present.get(term, []) if term and self.outer else []

    def _known(self) -> "_Knowledge":
        if self._knowledge is None:
            knowledge = _Knowledge(self.outer._known() if self.outer else None)
            knowledge.learn_with_consequences(self.condition)
            self._knowledge = knowledge
        return self._knowledge


NOTHING_ASSUMED = Assumptions()
_interned = Interner[Assumptions]()


class _Knowledge:
    """The tests whose answers are known. `open` has conditions of which one part holds, though not yet which."""

    def __init__(self, outer: "_Knowledge | None") -> None:
        self.answers: dict[Test, bool] = dict(outer.answers) if outer else {}
        self.constants: dict[Term, Term] = dict(outer.constants) if outer else {}
        self.present: dict[Term, list[Steps]] = dict(outer.present) if outer else {}
        self.open: list[tuple[Condition, bool]] = list(outer.open) if outer else []
        self.is_contradictory: bool = bool(outer and outer.is_contradictory)
        self._worked_out: dict[Condition, bool | None] = {}

    def holds(self, condition: Condition) -> bool | None:
        worked_out = self._worked_out
        if condition not in worked_out:
            if len(worked_out) > _MOST_WORKED_OUT:
                worked_out = self._worked_out = {}
            worked_out[condition] = self._work_out(condition)
        return worked_out[condition]

    def _work_out(self, condition: Condition) -> bool | None:
        if isinstance(condition, Test):
            return self._answer(condition)
        if isinstance(condition, Not):
            inner = self.holds(condition.inner)
            return None if inner is None else not inner
        if isinstance(condition, Undecided):
            return None
        deciding = isinstance(condition, AnyOf)
        result: bool | None = not deciding
        for part in condition.parts:
            if (answer := self.holds(part)) is deciding:
                return deciding
            result = None if answer is None else result
        return result

    def learn_with_consequences(self, condition: Condition) -> None:
        self._learn(condition, True)
        known = -1
        while self.open and known < len(self.answers):
            known, waiting, self.open = len(self.answers), self.open, []
            for undecided, truth in waiting:
                self._learn(undecided, truth)

    def _learn(self, condition: Condition, truth: bool) -> None:
        if isinstance(condition, Test):
            self._learn_answer(condition, truth)
        elif isinstance(condition, Not):
            self._learn(condition.inner, not truth)
        elif not isinstance(condition, Undecided):
            self._learn_parts(condition, truth)

    def _learn_parts(self, condition: AllOf | AnyOf, truth: bool) -> None:
        parts = list(condition.parts)
        if isinstance(condition, AnyOf) == truth:
            parts = [part for part in parts if self.holds(part) is not (not truth)]
            self.is_contradictory |= not parts
            if len(parts) > 1:
                self.open.append((condition, truth))
                return
        for part in parts:
            self._learn(part, truth)

    def _learn_answer(self, test: Test, truth: bool) -> None:
        if not test.is_exact or self.answers.get(test) is truth:
            return
        if self._answer(test) is (not truth):
            self.is_contradictory = True
            return
        self.answers[test], self._worked_out = truth, {}
        if test.meaning and test.is_equivalent:
            self._learn(test.meaning, truth)
        if test.question == "null":
            if not truth:
                self._note_present(test.subject)
        elif truth:
            self._learn_from_a_yes(test)

    def _learn_from_a_yes(self, test: Test) -> None:
        is_constant = isinstance(test.argument, Constant)
        if test.question == "equals" and test.argument and is_constant:
            self.constants[test.subject], self._worked_out = test.argument, {}
        if test.question == "has":
            self._learn(terms.is_filled(test.subject), True)
        if test.question != "refused" and (test.question != "equals" or is_constant):
            self._learn(terms.is_null(test.subject), False)

    def _note_present(self, subject: Term) -> None:
        steps: Steps = ()
        while True:
            self.present[subject] = [*self.present.get(subject, ()), steps]
            if not isinstance(subject, Given | Named) or not isinstance(subject.owner, Term):
                return
            if not isinstance(subject.step, str):
                return
            steps = (subject.step, *steps)
            subject = subject.owner

    def _answer(self, test: Test) -> bool | None:
        if (answer := self.answers.get(test)) is not None or not self.answers:
            return answer
        if (constant := self.constants.get(test.subject)) and isinstance(test.argument, Constant | None):
            return self.holds(terms.test(test.question, constant, test.argument))
        if test.question == "has" and self.holds(terms.is_filled(test.subject)) is False:
            return False
        return self.holds(test.meaning) if test.meaning and test.is_equivalent else None
