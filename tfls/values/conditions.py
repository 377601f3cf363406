"""Conditions: tests of values, combined with and, or and not. Equal ones are the same object."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from tfls.cache import recent
from tfls.interning import Interner

# `filled` is true for a bool, above zero for a number, and not empty for a string or a collection. `above` compares a
# number, or else a length. `has` asks for a key of a map or an element of a list. `refused` is a call that fails.
Question = Literal["null", "filled", "equals", "above", "has", "matches", "refused"]

_Made = TypeVar("_Made", bound="Interned")
_interned = Interner[Any]()


@dataclass(eq=False, slots=True, weakref_slot=True)
class Interned:
    """It `is_exact` if two places that have it are sure to mean the same, and `is_fixed` if no loop changes it."""

    size: int = field(init=False)
    is_exact: bool = field(init=False)
    is_fixed: bool = field(init=False)

    def settle(self, fields: tuple[object, ...]) -> None:
        """Works out the three fields above from the others."""
        size, is_exact, is_fixed = 1, True, True
        for given in fields:
            for part in given if type(given) is tuple else (given,):
                if isinstance(part, Interned):
                    size, is_exact, is_fixed = size + part.size, is_exact and part.is_exact, is_fixed and part.is_fixed
        self.size, self.is_exact, self.is_fixed = size, is_exact, is_fixed


@recent
def interned(kind: type[_Made], *fields: Any) -> _Made:
    made: _Made | None = _interned.find(key := (kind, *fields))
    if made is None:
        made = kind(*fields)
        made.settle(fields)
        made = _interned.add(key, made)
    return made


@dataclass(eq=False, slots=True)
class Term(Interned):
    """Which value something is, as opposed to what it may hold. `terms.py` has the kinds."""


@dataclass(eq=False, slots=True)
class Test(Interned):
    """`meaning` is the same test of what the subject stands for.

    Unless it `is_equivalent`, that is only so where every element of a collection is alike, as in an example.
    """

    question: Question
    subject: Term
    argument: Term | None
    meaning: "Condition | None"
    is_equivalent: bool

    def settle(self, fields: tuple[object, ...]) -> None:
        self.is_exact = self.subject.is_exact and (self.argument is None or self.argument.is_exact)
        self.is_fixed = self.subject.is_fixed and (self.argument is None or self.argument.is_fixed)
        self.size = 1 + (self.meaning.size if self.meaning else 0)


@dataclass(eq=False, slots=True)
class Not(Interned):
    inner: "Condition"


@dataclass(eq=False, slots=True)
class AllOf(Interned):
    parts: tuple["Condition", ...]


@dataclass(eq=False, slots=True)
class AnyOf(Interned):
    parts: tuple["Condition", ...]


@dataclass(eq=False, slots=True)
class Undecided(Interned):
    """It may hold or not, whatever else does. It `is_a_choice` if it picks among a collection's elements."""

    is_a_choice: bool

    def settle(self, fields: tuple[object, ...]) -> None:
        self.size, self.is_exact, self.is_fixed = 1, False, True


Condition = Test | Not | AllOf | AnyOf | Undecided

TRUE: Condition = interned(AllOf, ())
FALSE: Condition = interned(AnyOf, ())
UNDECIDED: Condition = interned(Undecided, False)
WHICHEVER: Condition = interned(Undecided, True)

# Counted as a tree, so that no walk of a condition takes longer than this.
LARGEST = 1500


def decided(truth: bool | None) -> Condition:
    return UNDECIDED if truth is None else TRUE if truth else FALSE


def not_(condition: Condition) -> Condition:
    if isinstance(condition, Not):
        return condition.inner
    if condition is TRUE or condition is FALSE:
        return FALSE if condition is TRUE else TRUE
    return condition if isinstance(condition, Undecided) else interned(Not, condition)


@recent
def all_of(*conditions: Condition) -> Condition:
    return _combined(AllOf, conditions, FALSE)


@recent
def any_of(*conditions: Condition) -> Condition:
    return _combined(AnyOf, conditions, TRUE)


def either(condition: Condition, then: Condition, otherwise: Condition) -> Condition:
    if then is otherwise:
        return then
    if then is TRUE or otherwise is TRUE:
        return any_of(condition, otherwise) if then is TRUE else any_of(not_(condition), then)
    return any_of(all_of(condition, then), all_of(not_(condition), otherwise))


def tests_in(condition: Condition) -> Iterator[Test]:
    """With the tests that those stand for."""
    if isinstance(condition, Test):
        yield condition
        yield from tests_in(condition.meaning) if condition.meaning else ()
    elif isinstance(condition, Not):
        yield from tests_in(condition.inner)
    elif isinstance(condition, AllOf | AnyOf):
        for part in condition.parts:
            yield from tests_in(part)


def _combined(kind: type[AllOf] | type[AnyOf], conditions: Iterable[Condition], deciding: Condition) -> Condition:
    parts: dict[Condition, None] = {}
    for condition in conditions:
        if condition is deciding:
            return deciding
        if isinstance(condition, kind):
            parts |= dict.fromkeys(condition.parts)
        else:
            parts[condition] = None
    if len(parts) == 1:
        return next(iter(parts))
    for part in parts:
        if type(part) is Not and part.is_exact and part.inner in parts:
            return deciding
    combined = interned(AllOf, tuple(parts)) if kind is AllOf else interned(AnyOf, tuple(parts))
    return combined if combined.size <= LARGEST else UNDECIDED
