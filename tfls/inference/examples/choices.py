"""Chooses a value for each part of a module's variables, from the answers that its tests must get."""

import enum
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from tfls.inference.examples import strings
from tfls.inference.expressions.constraints import Constraint
from tfls.inference.functions.patterns import matches
from tfls.inference.modules.variables import Input
from tfls.types import model as types
from tfls.values import terms
from tfls.values.conditions import Question
from tfls.values.constants import NotConstantError, to_python
from tfls.values.model import NULL, Value
from tfls.values.terms import Given

_MOST_ELEMENTS = 8
# Each element has a variant of its own, so that no two are equal unless the module makes them so.
_VARIANTS_APART = 3
_LONGEST_STRING = 300


class Demand(NamedTuple):
    """A test of one part, and the answer that it must get."""

    question: Question
    argument: Any
    truth: bool


Demands = Mapping[Given, tuple[Demand, ...]]

IS_SET = Demand("null", None, False)
IS_FILLED = Demand("filled", None, True)


class Choice(enum.Enum):
    UNSET = enum.auto()
    IMPOSSIBLE = enum.auto()


class _Part(NamedTuple):
    """`default` is what it is when it is left out, and None if it is required."""

    constraint: Constraint
    default: Value | None

    @property
    def kind(self) -> str:
        """Where the type is open, the default shows what the module expects."""
        kind = self.constraint.type.kind
        if kind not in ("any", "dynamic"):
            return kind
        kind = self.default.kind if self.default else "null"
        return {"tuple": "list", "object": "map", "null": "string", "dynamic": "string"}.get(kind, kind)


class Chooser:
    """It leaves things unset, flips bools and picks constants that the module names. It never passes null."""

    def __init__(self, folder: Path, inputs: Mapping[str, Input]) -> None:
        self._roots = {terms.given(folder, name): variable for name, variable in inputs.items()}
        self._folder = folder
        self._inputs = inputs
        self._required: dict[str, Any] | None = None
        self._parts: dict[Given, _Part | None] = {}
        self._choices: dict[tuple[Given, tuple[Demand, ...]], Any] = {}

    def knows(self, given: Given) -> bool:
        return self._part(given) is not None

    def choose(self, given: Given, demands: tuple[Demand, ...]) -> Any:
        """A `Choice` or a value. Only the keys and the length of a collection are meant."""
        if (given, demands) not in self._choices:
            part = self._part(given)
            self._choices[given, demands] = _choose(part, demands, 0) if part else Choice.IMPOSSIBLE
        return self._choices[given, demands]

    def variables(self, demands: Demands) -> dict[str, Any]:
        """A whole tfvars file."""
        parents = {given.owner for given in demands}
        if self._required is None:
            required = (given for given, variable in self._roots.items() if not variable.default)
            self._required = {given.variable: self._build(given, {}, set(), 0) for given in required}
        asked = [given for given in demands if given in self._roots]
        chosen = self._required | {given.variable: self._build(given, demands, parents, 0) for given in asked}
        names = filter(chosen.__contains__, self._inputs)
        return {name: chosen[name] for name in names if not isinstance(chosen[name], Choice)}

    def is_optional(self, path: Sequence[str | int]) -> bool:
        """Whether the part of a tfvars file at this path may be left out."""
        given = terms.given(self._folder, path[0])
        for step in path[1:]:
            part = self._part(given)
            given = terms.given(given, step if part and step in part.constraint.parts else None)
        return bool((part := self._part(given)) and part.default)

    def _part(self, given: Given) -> _Part | None:
        if given not in self._parts:
            self._parts[given] = self._find(given)
        return self._parts[given]

    def _find(self, given: Given) -> _Part | None:
        if not isinstance(given.owner, Given):
            variable = self._roots.get(given)
            return _Part(variable.constraint, variable.default) if variable else None
        owner = self._part(given.owner)
        if not owner:
            return None
        inner = owner.constraint.parts.get(given.step) or (Constraint(types.ANY) if given.step is None else None)
        return _Part(inner, (inner.default or NULL) if inner.entry else None) if inner else None

    def _build(self, given: Given, demands: Demands, parents: set[Given | Path], variant: int) -> Any:
        part, own = self._part(given), demands.get(given, ())
        if not part or (part.default and not own):
            return Choice.UNSET
        chosen = _choose(part._replace(default=None) if given in parents else part, own, variant)
        if isinstance(chosen, Choice) or part.kind in types.PRIMITIVE:
            return chosen

        def inner(step: str | int | None, variant: int = variant) -> Any:
            return self._build(terms.given(given, step), demands, parents, variant)

        if part.kind == "object":
            attributes = {str(name): inner(name) for name in part.constraint.parts}
            return {name: value for name, value in attributes.items() if not isinstance(value, Choice)}
        if part.kind == "tuple":
            return [inner(position) for position in part.constraint.parts]
        if isinstance(chosen, dict):
            return {key: inner(None, _VARIANTS_APART * variant + position) for position, key in enumerate(chosen)}
        return [
            inner(None, _VARIANTS_APART * variant + position) if item is ... else item
            for position, item in enumerate(chosen)
        ]


def _choose(part: _Part, demands: Sequence[Demand], variant: int) -> Any:
    try:
        if part.default and _meets(to_python(part.default), demands):
            return Choice.UNSET
    except NotConstantError:
        pass
    return next((value for value in _candidates(part, demands, variant) if _meets(value, demands)), Choice.IMPOSSIBLE)


def _candidates(part: _Part, demands: Sequence[Demand], variant: int) -> Iterator[Any]:
    def arguments(question: Question, truth: bool = True) -> list[Any]:
        return [demand.argument for demand in demands if (demand.question, demand.truth) == (question, truth)]

    least = int(max([-1, *arguments("above"), *(0 for _ in arguments("filled"))])) + 1
    if part.kind in types.PRIMITIVE:
        is_open = part.constraint.type.kind not in types.PRIMITIVE
        yield from (value for value in arguments("equals") if is_open or _kind_of(value) == part.kind)
    if part.kind == "bool":
        yield from (False, True)
    elif part.kind == "number":
        yield from (max(least, 1) + variant, least, 0, 2, *(int(bound) for bound in arguments("above", False)))
    elif part.kind == "string":
        letter = ascii_lowercase[variant % len(ascii_lowercase)]
        for text in (*map(strings.matching, arguments("matches")), letter, "z"):
            yield from (text + letter * (min(max(least, shortest), _LONGEST_STRING) - len(text)) for shortest in (1, 3))
        # Only a module that tells an empty string from null has named it.
        yield from [""] if IS_SET in demands else ()
    elif part.kind in ("object", "tuple"):
        yield dict.fromkeys(part.constraint.parts)
    elif least <= _MOST_ELEMENTS:
        yield from _collections(part, arguments("has"), arguments("has", False), least, variant)


def _collections(part: _Part, wanted: list[Any], unwanted: list[Any], least: int, variant: int) -> Iterator[Any]:
    """In a list, `...` stands for an element that is still to be chosen."""
    members = list(dict.fromkeys(wanted))
    missing = max(least - len(members), 0)
    if part.kind == "map":
        spare = [
            letter
            for letter in (ascii_lowercase * 2)[_VARIANTS_APART * variant % 26 :]
            if letter not in (*members, *unwanted)
        ]
        yield dict.fromkeys([*map(str, members), *spare[:missing]])
    else:
        yield [*members, *[...] * missing]


def _meets(value: Any, demands: Sequence[Demand]) -> bool:
    return all(_answer(value, demand) is demand.truth for demand in demands)


def _answer(value: Any, demand: Demand) -> bool | None:
    if demand.question == "null" or value is None:
        return demand.question == "null" and value is None
    amount = len(value) if isinstance(value, str | list | dict) else value
    match demand.question:
        case "filled" | "above":
            return bool(amount > (demand.argument or 0))
        case "equals":
            return bool(_kind_of(value) == _kind_of(demand.argument) and value == demand.argument)
        case "has":
            return isinstance(value, list | dict) and demand.argument in value
    return matches(demand.argument, value) if isinstance(value, str) else None


def _kind_of(value: Any) -> str:
    return "bool" if isinstance(value, bool) else "number" if isinstance(value, int | Fraction) else "string"
