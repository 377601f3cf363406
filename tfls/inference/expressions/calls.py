"""Function calls: checks the arguments against the table, and runs the function on each case that they allow."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from tfls.inference.context import Context
from tfls.inference.expressions import fallbacks
from tfls.inference.expressions.constraints import read_constraint
from tfls.inference.failures import EXPRESSION, Failure, Use
from tfls.inference.flow import access
from tfls.inference.functions.meanings import meaning_of
from tfls.inference.functions.signatures import Function, Invocation, Parameter
from tfls.inference.functions.table import FUNCTIONS, REMOVED_IN_0_15
from tfls.inference.functions.terragrunt import TERRAGRUNT_FUNCTIONS
from tfls.inference.operations.reading import count_walks
from tfls.limits import LimitError
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import NotConstantError, from_python, to_python
from tfls.values.convert import without_optionals
from tfls.values.faults import FaultError, refusal
from tfls.values.join import bounded, element_of, join_all
from tfls.values.marks import Mark
from tfls.values.model import ALWAYS, DYNAMIC, NEVER, Value
from tfls.values.problems import (
    UNCERTAIN_TYPE,
    UNCERTAIN_VALUE,
    Null,
    Refused,
    RemovedFunction,
    UnknownFunction,
    WrongKind,
)
from tfls.values.secrets import taken_from

_MOST_CASES = 16
_READ_ONE_ELEMENT = frozenset({"element", "length", "lookup"})
_EXPANSION = Use("expansion")
_WITH_TERRAGRUNTS = FUNCTIONS | TERRAGRUNT_FUNCTIONS


def call(context: Context, node: tree.Call) -> Value:
    name = node.function
    if name in ("try", "can") and node.arguments and not node.expands and (name == "try" or len(node.arguments) == 1):
        return (fallbacks.try_ if name == "try" else fallbacks.can)(context, node)
    if name == "convert" and len(node.arguments) == 2:
        return _convert(context, node)
    failed_before, context.fails = context.fails, False
    arguments = [context.infer(argument) for argument in node.arguments]
    arguments_fail, context.fails = context.fails, context.fails or failed_before
    if name not in FUNCTIONS and "::" in name:
        return _provider_function(context, node, arguments)
    if name in REMOVED_IN_0_15 and not context.before_0_15:
        return context.fail(node, RemovedFunction(name))
    functions = _WITH_TERRAGRUNTS if context.environment.terragrunt else FUNCTIONS
    if not (function := functions.get(name)):
        return context.fail(node.name_place, UnknownFunction(name, functions.keys()))
    return DYNAMIC if arguments_fail else _apply(context, node, function, arguments)


def _provider_function(context: Context, node: tree.Call, arguments: list[Value]) -> Value:
    name, host, folder = node.function.removeprefix("provider::"), context.host, context.environment.folder
    schema = context.observe(lambda: host.provider_function(name, folder))
    context.may_fail(UNCERTAIN_VALUE)
    if not schema:
        return DYNAMIC
    result = values.unknown(without_optionals(schema.result, types.DYNAMIC))
    function = Function(schema.signature, lambda _: result, takes_unions=True)
    outcome = context.isolated(lambda: _apply(context, node, function, arguments))
    outcome.facts = [
        replace(fact, is_by_bundled_schema=schema.is_bundled) if isinstance(fact, Failure) else fact
        for fact in outcome.facts
    ]
    return context.keep(outcome)


def _convert(context: Context, node: tree.Call) -> Value:
    value, constraint = context.infer(node.arguments[0]), read_constraint(context, node.arguments[1])
    if not value.type.is_concrete:
        context.may_fail(UNCERTAIN_TYPE)
    try:
        return constraint.applied_to(context, value)
    except FaultError as fault:
        return context.fail(node.arguments[0], fault, EXPRESSION, value)


def _apply(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> Value:
    try:
        cases = _cases(function, _expanded(context, node, function, arguments) if node.expands else [arguments])
    except FaultError as fault:
        return context.fail(node.arguments[-1], fault, _EXPANSION, arguments[-1])
    if function.name not in _READ_ONE_ELEMENT:
        count_walks(context, cases[0])
    if len(cases) == 1:
        failed_before, context.fails = context.fails, False
        result = bounded(_invoke(context, node, function, cases[0]))
        fails, context.fails = context.fails, context.fails or failed_before
        return result if fails else _traced_to(arguments, node, function, result)
    outcomes = [context.isolated(functools.partial(_invoke, context, node, function, case)) for case in cases]
    working = [outcome for outcome in outcomes if not outcome.fails]
    if len(working) < len(outcomes) > 1:
        context.may_fail(UNCERTAIN_TYPE)
    result = bounded(join_all(map(context.keep, working or outcomes[-1:])) or values.present(function.result))
    return _traced_to(arguments, node, function, result) if working else result


def _traced_to(arguments: list[Value], node: tree.Call, function: Function, result: Value) -> Value:
    """The result, with what it carries on from the arguments."""
    if result.null is NEVER and result.constant is not None:
        return result
    if function.result is types.ANY and result.depth:
        result = result.by_bundled_schema(any(argument.is_from_bundled_schema for argument in arguments))
    if result.length is None and (meaning := meaning_of(function.name, arguments, node.expands)):
        result = result.with_term(meaning)
    return result if node.expands else access.result_of(function.name, arguments, result)


def _expanded(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> list[list[Value]]:
    """The argument lists that a call with `...` may have."""
    *fixed, last = arguments
    context.require(last, node.arguments[-1], _EXPANSION)
    members = [member for member in last.members if member.kind in types.ORDERED or member.kind == "dynamic"]
    if not members:
        raise FaultError(WrongKind(last, ("list", "set", "tuple")))
    if last.length is not None:
        return [[*fixed, *(taken_from(last, item) for item in last.items)]]
    context.may_fail(UNCERTAIN_VALUE)
    # Past two, more copies of the element change no function's result type.
    element = join_all(element_of(member) or member for member in members if member.length != 0) or DYNAMIC
    element = access.any_element(element)
    counts = range(max(len(function.parameters) - len(fixed), 0) + 3)
    lists = [[*fixed, *[element] * count] for count in counts if function.accepts(len(fixed) + count)]
    return lists or [[*fixed, element]]


def _cases(function: Function, lists: list[list[Value]]) -> list[list[Value]]:
    """The argument lists with their unions taken apart."""
    if not function.compute or function.takes_unions or "union" not in [one.kind for case in lists for one in case]:
        return lists
    if sum(math.prod(len(argument.members) for argument in case) for case in lists) > _MOST_CASES:
        return [[DYNAMIC if argument.kind == "union" else argument for argument in case] for case in lists]
    return [list(choice) for case in lists for choice in itertools.product(*(argument.members for argument in case))]


def _invoke(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> Value:
    if not function.accepts(len(arguments)):
        return context.fail(node, Refused(f"`{node.function}` takes {function.arity}, not {len(arguments)}"))
    invocation = Invocation(context, node, arguments)
    converted = list(arguments)
    for position, argument in enumerate(arguments):
        if _fits_as_it_is(argument, parameter := function.parameter_at(position)):
            continue
        use = Use("argument", node.function, parameter.name)
        try:
            converted[position] = _pass(invocation, function, position, use)
        except FaultError as fault:
            fault.unless_empty |= _may_pass_null(function, arguments)
            return context.fail(invocation.place(position), fault, use, argument, subject=node)
    try:
        result = _result(function, Invocation(context, node, converted, arguments))
    except LimitError as error:
        invocation.may_fail()
        return values.present(function.result).past(error.limit)
    except FaultError as fault:
        fault.unless_empty |= _may_pass_null(function, arguments)
        return context.fail(fault.place or node, fault, invocation.use, *arguments, subject=node)
    return result.marked(*_kept_marks(function, converted)) if function.keeps_marks else result


def _kept_marks(function: Function, arguments: list[Value]) -> list[Mark]:
    sources = arguments[:1] if function.name in ("setsubtract", "setintersection") else arguments
    sources = [*sources, *(sources[0].parts if function.name == "flatten" else ())]
    return [mark for source in sources for mark in source.marks if isinstance(mark, function.keeps_marks)]


def _may_pass_null(function: Function, arguments: list[Value]) -> bool:
    return any(given.may_be_unset and function.parameter_at(at).is_nullable for at, given in enumerate(arguments))


def _fits_as_it_is(argument: Value, parameter: Parameter) -> bool:
    if not parameter.is_nullable and (argument.null is not NEVER or argument.null_cause):
        return False
    if parameter.type is types.ANY:
        return argument.kind != "dynamic"
    return argument.kind == parameter.type.kind and argument.kind in types.PRIMITIVE and not argument.is_marked


def _pass(invocation: Invocation, function: Function, position: int, use: Use) -> Value:
    context, argument, parameter = invocation.context, invocation.arguments[position], function.parameter_at(position)
    if not parameter.is_nullable:
        context.require(argument, invocation.place(position), use)
        argument = argument.with_null(NEVER)
    if parameter.type is types.ANY:
        if argument.kind == "dynamic":
            context.may_fail(UNCERTAIN_TYPE)
        return argument
    if parameter.type is types.NUMBER:
        context.use(argument, "number", invocation.place(position))
    if parameter.type.has_any or function.converts_silently:
        return context.convert(argument, parameter.type, invocation.cause, function.converts_silently, position)
    return context.convert(argument, parameter.type)


def _result(function: Function, invocation: Invocation) -> Value:
    if function.compute:
        return function.compute(invocation)
    if function.fold and (folded := _fold(function, invocation)) is not None:
        if function.notice:
            function.notice(invocation)
        return invocation.context.convert(from_python(folded), function.result)
    if function.stand_in:
        position, text = function.stand_in
        arguments = [values.string(text) if at == position else given for at, given in enumerate(invocation.arguments)]
        _fold(function, Invocation(invocation.context, invocation.node, arguments))
    if function.is_partial:
        invocation.may_fail()
    return values.present(function.result)


def _fold(function: Function, invocation: Invocation) -> object:
    arguments: Sequence[Value] = invocation.arguments
    for position, given in enumerate(arguments) if function.is_partial else ():
        if given.length and any(part.null is ALWAYS for part in given.parts):
            raise FaultError(Null(invocation.place(position), is_element=True))
    try:
        return function.fold(*map(to_python, arguments)) if function.fold else None
    except NotConstantError:
        return None
    except ValueError as error:
        raise refusal(str(error), is_blank=any(argument.string == "" for argument in arguments)) from None
