"""How the table of functions is written, and what the code of one function is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from tfls.inference.context import Context
from tfls.inference.facts import Fact, Withheld
from tfls.inference.failures import Use
from tfls.inference.flow.access import any_element, call_of
from tfls.syntax.tree import Call, Node
from tfls.types.encoding import constraint_from_json
from tfls.types.model import Type
from tfls.values import terms
from tfls.values.conditions import UNDECIDED, Condition, all_of
from tfls.values.constants import NotConstantError, to_python
from tfls.values.faults import FaultError, refusal
from tfls.values.marks import Cause, MarkKind, Operand
from tfls.values.model import Value
from tfls.values.problems import UNCERTAIN_VALUE, Null, Problem, WrongKind
from tfls.values.secrets import is_withheld, public

_Folded = TypeVar("_Folded")
_FAMILIES = {"sequence": "tuple", "mapping": "object"}


class Parameter(NamedTuple):
    name: str
    type: Type
    is_nullable: bool
    is_optional: bool
    is_variadic: bool


class Invocation:
    """One call. `arguments` are converted to the parameters' types, and `given` are as they were written."""

    def __init__(self, context: Context, node: Call, arguments: Sequence[Value], given: Sequence[Value] = ()) -> None:
        self.context = context
        self.node = node
        self.arguments = arguments
        self.given = given or arguments

    @cached_property
    def cause(self) -> Cause:
        operands = tuple(Operand(self.place(position), public(value).type) for position, value in enumerate(self.given))
        return Cause(self.node.function, self.node, operands)

    @property
    def use(self) -> Use:
        return Use("call", self.node.function)

    def place(self, position: int) -> Node:
        return self.node.arguments[min(position, len(self.node.arguments) - 1)]

    def note(self, fact: Fact, *sources: Value) -> None:
        """For a fact that holds text or keys of the `sources`."""
        self.context.facts += [fact, Withheld(self.node)] if any(map(is_withheld, sources)) else [fact]

    def unified(self, position: int, common: Type) -> Value:
        return self.context.convert(self.arguments[position], common, self.cause, implicit=True, operand=position)

    def expect(self, position: int, *kinds: str) -> Value:
        """The argument, which is unknown or of one of these kinds."""
        value = self.arguments[position]
        if value.kind in kinds:
            return value
        families = {_FAMILIES.get(member.kind, member.kind) for member in value.members}
        if value.kind != "dynamic" and families.isdisjoint(kinds):
            raise FaultError(WrongKind(value, kinds), place=self.place(position))
        return value

    def require_element(self, element: Value, position: int = 0) -> None:
        self.context.require(element, self.place(position), self.use, is_element=True)

    def require_any_element(self, collection: Value, position: int) -> None:
        """For a collection of unknown length, which may have none."""
        if collection.rest and collection.rest.may_be_unset:
            is_null = terms.is_null(any_element(collection.rest).described)
            when, place = all_of(terms.is_filled(collection.described), is_null), self.place(position)
            self.context.fail_when(when, place, Null(place, is_element=True), self.use, collection.rest)

    def may_fail(self, problem: Problem = UNCERTAIN_VALUE) -> None:
        """Notes that the function may refuse these arguments, as it would wherever else it gets them."""
        call = call_of(self.node.function, self.arguments)
        self.context.may_fail(problem, terms.test("refused", call) if call else UNDECIDED, self.node if call else None)

    def folded(self, fold: Callable[..., _Folded | None]) -> _Folded | None:
        """What `fold` makes of the arguments as Python constants, or None, with a risk noted, if that is not known."""
        try:
            result = fold(*map(to_python, self.arguments))
        except NotConstantError:
            result = None
        except ValueError as error:
            raise refusal(str(error), is_blank=any(given.string == "" for given in self.arguments)) from None
        if result is None:
            self.may_fail()
        return result

    def fail_when(self, when: Condition, problem: Problem, value: Value) -> None:
        self.context.fail_when(when, self.node, problem, self.use, value)


@dataclass(frozen=True)
class Function:
    """A row of the table.

    In a `signature`, `?` after a type allows null, `[name]` is optional and `name...` repeats. `!` at the end says
    that arguments of the right types may still be refused. `compute` gives the result from what is known of the
    arguments; `fold` gives it from Python constants, and raises `ValueError` where Terraform fails. The result
    gets those marks of the arguments that it `keeps_marks` of. What `fold` refuses with a `stand_in`, a position
    and the most forgiving value for it, is refused whatever that argument is. `notice` notes facts about
    a call that is folded.
    """

    signature: str
    compute: Callable[[Invocation], Value] | None = None
    fold: Callable[..., object] | None = None
    takes_unions: bool = False
    converts_silently: bool = False
    keeps_marks: tuple[MarkKind, ...] = ()
    stand_in: tuple[int, str] | None = None
    notice: Callable[[Invocation], None] | None = None

    @cached_property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @cached_property
    def is_partial(self) -> bool:
        return self.signature.endswith("!")

    @cached_property
    def result(self) -> Type:
        return _read_type(self.signature.rpartition(" -> ")[2].removesuffix("!"))

    @cached_property
    def parameters(self) -> list[Parameter]:
        listed = self.signature.partition("(")[2].rpartition(") -> ")[0]
        return [
            Parameter(name.strip("[]."), _read_type(type_.removesuffix("?")), "?" in type_, "[" in name, "..." in name)
            for name, _, type_ in (parameter.partition(": ") for parameter in listed.split(", ") if parameter)
        ]

    @cached_property
    def _counts(self) -> range:
        least = sum(not parameter.is_optional for parameter in self.parameters)
        return range(least, 10**9 if any(p.is_variadic for p in self.parameters) else len(self.parameters) + 1)

    @property
    def arity(self) -> str:
        least, most = self._counts[0], self._counts[-1]
        count = str(least) if least == most else f"at least {least}" if most > 99 else f"{least} to {most}"
        return f"{count} argument{'' if count.endswith('1') else 's'}"

    def accepts(self, count: int) -> bool:
        return count in self._counts

    def parameter_at(self, position: int) -> Parameter:
        parameters = self.parameters
        return parameters[position if position < len(parameters) else -1]


def _read_type(text: str) -> Type:
    *kinds, leaf = text.rstrip(")").split("(")
    encoded: object = "dynamic" if leaf == "any" else leaf
    for kind in reversed(kinds):
        encoded = [kind, encoded]
    return constraint_from_json(encoded)
