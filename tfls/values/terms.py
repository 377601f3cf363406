"""Terms say which value something is, so that a condition on it means the same wherever it is read."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from tfls.cache import recent
from tfls.syntax.numbers import Number
from tfls.values.conditions import (
    FALSE,
    LARGEST,
    TRUE,
    UNDECIDED,
    WHICHEVER,
    Condition,
    Question,
    Term,
    Test,
    all_of,
    any_of,
    decided,
    either,
    interned,
    not_,
    tests_in,
)


@dataclass(eq=False, slots=True)
class Given(Term):
    """A variable of the module in a folder, or a part of one. A `step` of None is any element."""

    owner: "Given | Path"
    step: str | int | None

    @property
    def variable(self) -> str:
        return self.owner.variable if isinstance(self.owner, Given) else str(self.step)

    def settle(self, fields: tuple[object, ...]) -> None:
        is_one_value = self.step is not None and (not isinstance(self.owner, Given) or self.owner.is_exact)
        self.size, self.is_exact, self.is_fixed = 1, is_one_value, is_one_value


@dataclass(eq=False, slots=True)
class Named(Term):
    """What is reached by a `step` from its `owner`: an attribute, an element, a call of a function, an address.

    Its `meaning` is what it was made from. Unless it `is_equivalent`, that stands for any element of a collection.
    """

    owner: Hashable
    step: Hashable
    meaning: Term | None
    is_equivalent: bool
    is_in_loop: bool

    def settle(self, fields: tuple[object, ...]) -> None:
        self.size = 1 + (self.meaning.size if self.meaning else 0)
        self.is_exact, self.is_fixed = True, not self.is_in_loop


@dataclass(eq=False, slots=True)
class Constant(Term):
    """`kind` keeps `true` and `1` apart, which Python takes for equal."""

    value: str | Number | bool | None
    kind: type


@dataclass(eq=False, slots=True)
class Truth(Term):
    """A bool."""

    condition: Condition


@dataclass(eq=False, slots=True)
class Choice(Term):
    condition: Condition
    then: Term
    otherwise: Term


@dataclass(eq=False, slots=True)
class Length(Term):
    collection: Term


@dataclass(eq=False, slots=True)
class Description(Term):
    """Says something of a value, but not enough to tell it from another."""

    def settle(self, fields: tuple[object, ...]) -> None:
        Term.settle(self, fields)
        self.is_exact = False


@dataclass(eq=False, slots=True)
class Filled(Description):
    """It is not null. It is filled under `condition`, and has several elements at least under `several`."""

    condition: Condition
    several: Condition


@dataclass(eq=False, slots=True)
class Listed(Description):
    """A collection of a known length. `members` are its keys or strings, where all are known."""

    length: int
    members: frozenset[str] | None


@dataclass(eq=False, slots=True)
class Like(Description):
    """It has an element for each of the other's keys or elements, unless it `merges` equal ones."""

    other: Term
    merges: bool


@dataclass(eq=False, slots=True)
class LikeAny(Description):
    """One of the values that a term stands for, though not which."""

    meaning: Term

    def settle(self, fields: tuple[object, ...]) -> None:
        self.size, self.is_exact, self.is_fixed = 1 + self.meaning.size, False, True


ANYTHING: Term = interned(Description)


def given(owner: Given | Path, step: str | int | None) -> Given:
    return interned(Given, owner, step)


def named(owner: Hashable, step: Hashable, meaning: Term | None, is_equivalent: bool, is_in_loop: bool) -> Term:
    meaning = meaning if meaning and meaning is not ANYTHING and meaning.size <= LARGEST else None
    return interned(Named, owner, step, meaning, is_equivalent, is_in_loop)


def constant(value: str | Number | bool | None) -> Term:
    return interned(Constant, value, type(value))


def truth(condition: Condition) -> Term:
    return interned(Truth, condition)


def filled(condition: Condition, several: Condition = FALSE) -> Term:
    return interned(Filled, condition, several)


def listed(length: int, members: frozenset[str] | None) -> Term:
    return interned(Listed, length, members)


def like(other: Term, merges: bool = False) -> Term:
    return interned(Like, other, merges)


def like_any(meaning: Term) -> Term:
    return (
        meaning
        if meaning is ANYTHING or meaning is PRESENT or isinstance(meaning, LikeAny)
        else interned(LikeAny, meaning)
    )


def length(collection: Term) -> Term:
    return interned(Length, collection)


def choice(condition: Condition, then: Term, otherwise: Term) -> Term:
    if condition is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    made = interned(Choice, condition, then, otherwise)
    return made if made.size <= LARGEST else ANYTHING


NULL = constant(None)
PRESENT = filled(UNDECIDED)
_ONE = constant(1)


def is_null(term: Term) -> Condition:
    return test("null", term)


def is_filled(term: Term) -> Condition:
    return test("filled", term)


def has_several(term: Term) -> Condition:
    return test("above", term, _ONE)


def is_above(term: Term, bound: Number) -> Condition:
    return is_filled(term) if bound == 0 else test("above", term, constant(bound))


def variables_in(condition: Condition) -> set[str]:
    return {part.variable for part in parts_in(condition)}


def parts_in(condition: Condition) -> set[Given]:
    return {test.subject for test in tests_in(condition) if isinstance(test.subject, Given)}


def only_nullness(term: Term) -> Term:
    """What is left of a term once its value has become another type."""
    return choice(is_null(term), NULL, PRESENT)


@recent
def test(question: Question, subject: Term, argument: Term | None = None) -> Condition:
    """The condition under which the answer is yes, as tests of variables and of what has only a name."""
    match subject:
        case Given() | Named():
            return _of_a_name(question, subject, argument)
        case Choice():
            sides = test(question, subject.then, argument), test(question, subject.otherwise, argument)
            return either(WHICHEVER if subject.condition is UNDECIDED else subject.condition, *sides)
        case LikeAny():
            answer = test(question, subject.meaning, argument)
            return (
                answer
                if answer in (TRUE, FALSE, UNDECIDED)
                else interned(Test, question, subject, argument, answer, False)
            )
        case Constant():
            return _of_a_constant(question, subject, argument)
        case Like():
            answer = test(question, subject.other, argument) if question != "equals" else UNDECIDED
            return all_of(answer, UNDECIDED) if subject.merges and question == "above" else answer
        case Truth() if question == "filled":
            return subject.condition
        case Truth() | Length() | Filled() | Listed():
            return FALSE if question == "null" else _of_an_amount(question, subject, argument)
    return UNDECIDED


def _of_a_name(question: Question, subject: Given | Named, argument: Term | None) -> Condition:
    if isinstance(subject, Given) or subject.meaning is None or question == "refused":
        # An example spells all its keys and strings alike, so there a collection has any key unless it is empty.
        is_any_key = question == "has" and not isinstance(argument, Constant)
        return interned(Test, question, subject, argument, is_filled(subject) if is_any_key else None, False)
    meaning = test(question, subject.meaning, argument)
    if meaning is TRUE or meaning is FALSE or (subject.is_equivalent and meaning.is_exact):
        return meaning
    return interned(Test, question, subject, argument, None if meaning is UNDECIDED else meaning, subject.is_equivalent)


def _of_a_constant(question: Question, subject: Constant, argument: Term | None) -> Condition:
    value = subject.value
    if question == "null" or value is None:
        return decided(question == "null" and value is None)
    amount = len(value) if isinstance(value, str) else value
    if question == "filled":
        return decided(amount > 0)
    if question == "equals" and argument:
        return decided(argument is subject) if isinstance(argument, Constant) else test(question, argument, subject)
    bound = _number_in(argument)
    return decided(amount > bound) if question == "above" and bound is not None else UNDECIDED


def _of_an_amount(question: Question, subject: Term, argument: Term | None) -> Condition:
    """For a term that says only how much there is."""
    if question == "has":
        members = subject.members if isinstance(subject, Listed) else None
        if members is not None and isinstance(argument, Constant):
            return decided(argument.value in members)
        if members and argument:
            return any_of(*(test("equals", argument, constant(member)) for member in sorted(members)))
        return all_of(is_filled(subject), UNDECIDED)
    bound = 0 if question == "filled" else _number_in(argument)
    if not isinstance(bound, int) or question not in ("filled", "above", "equals"):
        return UNDECIDED
    if question == "equals":
        return all_of(_exceeds(subject, bound - 1), not_(_exceeds(subject, bound)))
    return _exceeds(subject, bound)


def _exceeds(subject: Term, bound: int) -> Condition:
    match subject:
        case Length():
            return TRUE if bound < 0 else is_above(subject.collection, bound)
        case Listed():
            return decided(subject.length > bound)
        case Filled() if bound == 0:
            return subject.condition
        case Filled() if bound > 0:
            return any_of(subject.several if bound == 1 else FALSE, all_of(subject.condition, UNDECIDED))
    return UNDECIDED


def _number_in(term: Term | None) -> Number | None:
    value = term.value if isinstance(term, Constant) else None
    return None if isinstance(value, str | bool) else value
