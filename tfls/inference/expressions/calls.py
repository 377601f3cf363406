"""Function calls: checks the arguments against the table, and runs the function on each case that they allow."""

import itertools
import math
from collections.abc import Sequence

from tfls.inference import fallbacks
from tfls.inference.context import Context, Outcome
from tfls.inference.expressions.constraints import read_constraint
from tfls.inference.facts import Failure, kind_of
from tfls.inference.functions.signatures import Function, Invocation, Parameter
from tfls.inference.functions.table import FUNCTIONS, REMOVED_IN_0_15
from tfls.language.spelling import did_you_mean
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import NotConstantError, from_python, to_python
from tfls.values.convert import without_optionals
from tfls.values.faults import FaultError, describe
from tfls.values.join import bounded, element_of, join_all
from tfls.values.model import ALWAYS, DYNAMIC, LIKELY, Value

_MOST_CASES = 16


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
    function = FUNCTIONS.get(name)
    if not function or (name in REMOVED_IN_0_15 and not context.before_0_15):
        return _unknown_function(context, node)
    return DYNAMIC if arguments_fail else _apply(context, node, function, arguments)


def _provider_function(context: Context, node: tree.Call, arguments: list[Value]) -> Value:
    name, host, folder = node.function.removeprefix("provider::"), context.host, context.environment.folder
    schema = context.observe(lambda: host.provider_function(name, folder))
    context.may_fail = True
    if not schema:
        return DYNAMIC
    function = Function(
        schema.signature, lambda _: values.unknown(without_optionals(schema.result, types.DYNAMIC)), takes_unions=True
    )
    outcome = context.aside(lambda: _apply(context, node, function, arguments))
    for fact in outcome.facts:
        if isinstance(fact, Failure):
            fact.hearsay = schema.is_bundled
    return context.keep(outcome)


def _apply(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> Value:
    try:
        cases = _cases(context, node, function, arguments)
    except FaultError as fault:
        return context.fail("type", node.arguments[-1], fault)
    if len(cases) == 1:
        return bounded(_invoke(context, node, function, cases[0]))
    context.may_fail = True
    outcomes = [_attempt(context, node, function, case) for case in cases]
    working = [outcome for outcome in outcomes if not outcome.fails] or outcomes[-1:]
    return bounded(join_all(map(context.keep, working)) or values.present(function.result))


def _attempt(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> Outcome:
    return context.aside(lambda: _invoke(context, node, function, arguments))


def _unknown_function(context: Context, node: tree.Call) -> Value:
    name = node.function
    if name in REMOVED_IN_0_15:
        return context.fail("removed-function", node, f"`{name}()` was removed in Terraform 0.15")
    return context.fail("type", node.name_place, f"there is no function `{name}`{did_you_mean(name, FUNCTIONS)}")


def _convert(context: Context, node: tree.Call) -> Value:
    value, constraint = context.infer(node.arguments[0]), read_constraint(context, node.arguments[1])
    try:
        return context.convert(constraint.with_defaults(value), constraint.type)
    except FaultError as fault:
        return context.fail("type", node.arguments[0], fault, value)


def _cases(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> list[list[Value]]:
    """The argument lists that the call may have, with `...` expanded and unions taken apart."""
    lists = [arguments]
    if node.expands:
        *fixed, last = arguments
        context.require(last, node.arguments[-1], "the argument before `...`")
        members = [member for member in last.members if member.kind in types.ORDERED or member.kind == "dynamic"]
        if not members:
            raise FaultError(f"`...` needs a list, a set or a tuple, not {describe(last)}")
        if last.length is not None:
            lists = [[*fixed, *last.items]]
        else:
            # Past two, more copies of the element change no function's result type.
            element = join_all(element_of(member) or member for member in members if member.length != 0) or DYNAMIC
            counts = range(max(len(function.parameters) - len(fixed), 0) + 3)
            lists = [[*fixed, *[element] * count] for count in counts if function.accepts(len(fixed) + count)]
            lists = lists or [[*fixed, element]]
    if not function.compute or function.takes_unions or all(a.kind != "union" for case in lists for a in case):
        return lists
    if sum(math.prod(len(argument.members) for argument in case) for case in lists) > _MOST_CASES:
        return [[DYNAMIC if argument.kind == "union" else argument for argument in case] for case in lists]
    return [list(choice) for case in lists for choice in itertools.product(*(argument.members for argument in case))]


def _invoke(context: Context, node: tree.Call, function: Function, arguments: list[Value]) -> Value:
    if not function.accepts(len(arguments)):
        return context.fail("type", node, f"`{node.function}` takes {function.arity}, not {len(arguments)}")
    invocation = Invocation(context, node, arguments)
    converted = []
    for position, argument in enumerate(arguments):
        parameter = function.parameter_at(position)
        try:
            converted.append(_pass(invocation, function, parameter, position))
        except FaultError as fault:
            message = f"invalid `{parameter.name}` for `{node.function}`: {fault.message}"
            details = _details(fault, node, function, arguments)
            return context.fail("type", invocation.place(position), message, argument, **details)
    try:
        return _result(context, function, Invocation(context, node, converted, arguments))
    except FaultError as fault:
        message = f"`{node.function}` fails: {fault.message}"
        details = _details(fault, node, function, arguments)
        return context.fail(kind_of(fault), fault.place or node, message, *arguments, **details)


def _details(fault: FaultError, node: tree.Call, function: Function, arguments: list[Value]) -> dict[str, object]:
    null_may_pass = any(
        argument.null == LIKELY and function.parameter_at(position).is_nullable
        for position, argument in enumerate(arguments)
    )
    return {"of_blank": fault.of_blank, "guarded": fault.unless_empty or null_may_pass, "subject": node}


def _pass(invocation: Invocation, function: Function, parameter: Parameter, position: int) -> Value:
    context, argument = invocation.context, invocation.arguments[position]
    if not parameter.is_nullable:
        context.require(argument, invocation.place(position), "it")
        argument = argument.with_null(values.NEVER) if argument.kind != "dynamic" else argument
    if parameter.type is types.ANY:
        context.may_fail |= argument.kind == "dynamic"
        return argument
    if parameter.type is types.NUMBER:
        context.use(argument, "number", invocation.place(position))
    if parameter.type.has_any or function.converts_silently:
        return context.convert(argument, parameter.type, invocation.cause, function.converts_silently, position)
    return context.convert(argument, parameter.type)


def _result(context: Context, function: Function, invocation: Invocation) -> Value:
    arguments = invocation.arguments
    if function.compute:
        return function.compute(invocation)
    if function.fold and (folded := _fold(function, arguments)) is not None:
        return context.convert(from_python(folded), function.result)
    context.may_fail |= function.is_partial
    return values.present(function.result)


def _fold(function: Function, arguments: Sequence[Value]) -> object:
    if function.is_partial and any(part.null == ALWAYS for given in arguments if given.length for part in given.parts):
        raise FaultError("an element is null", of_blank=True)
    try:
        return function.fold(*map(to_python, arguments)) if function.fold else None
    except NotConstantError:
        return None
    except ValueError as error:
        raise FaultError(str(error), of_blank=any(argument.string == "" for argument in arguments)) from None
