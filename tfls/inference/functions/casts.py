"""Functions whose work is a conversion."""

import functools
from collections.abc import Sequence

from tfls.inference import legacy
from tfls.inference.functions.signatures import Invocation
from tfls.types import model as types
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values import terms
from tfls.values.bare_nulls import unified_with_bare_nulls
from tfls.values.conditions import TRUE, UNDECIDED, Condition, all_of, any_of, not_
from tfls.values.constants import identity
from tfls.values.convert import no_common_type
from tfls.values.faults import FaultError, refusal
from tfls.values.join import first_of, join_all
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, MAYBE, NEVER, Value
from tfls.values.problems import (
    UNCERTAIN_TYPE,
    AllBlank,
    NoCommonType,
)
from tfls.values.secrets import revealed
from tfls.values.taints import Taint

_PRIMITIVES = {"tobool": types.BOOL, "tonumber": types.NUMBER, "tostring": types.STRING}


def unchanged(call: Invocation) -> Value:
    return call.arguments[0]


def sensitive(call: Invocation) -> Value:
    return call.context.as_secret(
        call.arguments[0], [Taint("sensitive", "sensitive()", call.context.environment.folder)]
    )


def nonsensitive(call: Invocation) -> Value:
    given = call.arguments[0]
    return revealed(given.with_taints([taint for taint in given.taints if taint.kind != "sensitive"]))


def at_apply(call: Invocation) -> Value:
    """A string that is new at each run, and so is not made until the apply."""
    if call.arguments:
        call.may_fail()
    return values.STRING.tainted(Taint("unknown", f"{call.node.function}()", call.context.environment.folder))


def ephemeralasnull(call: Invocation) -> Value:
    return _without_ephemerals(call.arguments[0])


def _without_ephemerals(value: Value) -> Value:
    ephemeral = [taint for taint in value.taints if taint.kind == "ephemeral"]
    if ephemeral or value.kind in ("dynamic", "union"):
        is_sure = any(taint.when is TRUE for taint in ephemeral)
        return values.null_of(value.type) if is_sure else values.unknown(value.type)
    if value.rest or value.optional or (not value.depth and value.null is not ALWAYS and value.constant is None):
        return values.unknown(value.type)
    return value.with_parts(_without_ephemerals) if value.depth else value


def issensitive(call: Invocation) -> Value:
    """Only a scenario knows that no caller passes a secret."""
    given = call.arguments[0]
    secrets = [taint for taint in given.taints if taint.kind == "sensitive"]
    if any(taint.when is TRUE for taint in secrets):
        return values.TRUE
    return values.FALSE if call.context.is_scenario and not secrets and identity(given) else values.BOOL


def to_primitive(call: Invocation) -> Value:
    return call.context.convert(call.arguments[0], _PRIMITIVES[call.node.function])


def coalesce(call: Invocation) -> Value:
    given = [argument.type for argument in call.arguments]
    common = unify(given, call.context.before_0_15)
    if common is None:
        odd = next((type_ for type_ in given if unify([given[0], type_]) is None), given[-1])
        raise no_common_type(NoCommonType("arguments", given[0], odd), call.arguments)
    is_mixed = len(set(given)) > 1
    if is_mixed and any(type_.parts and not type_.is_concrete for type_ in given):
        call.context.may_fail(UNCERTAIN_TYPE)
    besides = unified_with_bare_nulls(call.arguments, call.context.before_0_15) if is_mixed else []
    candidates: list[tuple[Condition, Value]] = []
    for position, argument in enumerate(call.arguments):
        if argument.null == ALWAYS or (argument.string == "" and common is types.STRING):
            continue
        outcome = call.context.isolated(functools.partial(_candidate, call, position, common))
        if call.context.keep(outcome) is not values.NULL:
            others = [one.without(Bypassed) for one in besides[position] if one.null is not ALWAYS] if besides else []
            value = join_all([outcome.value, *others])
            candidates.append((_counts(argument), (value or outcome.value).with_null(NEVER)))
            if candidates[-1][0] is TRUE and not outcome.risks:
                break
    # One that counts for sure is followed by others only if it may refuse the common type.
    doubted = [(UNDECIDED if counts is TRUE else counts, value) for counts, value in candidates]
    if not (result := first_of(doubted)):
        raise FaultError(AllBlank())
    call.fail_when(not_(any_of(*(counts for counts, _ in candidates))), AllBlank(), result)
    return result


def _candidate(call: Invocation, position: int, common: types.Type) -> Value:
    """Terraform passes over an argument that refuses the common type."""
    try:
        return call.unified(position, common).without(Bypassed)
    except FaultError as fault:
        call.context.may_fail(fault.problem)
        return values.present(common) if fault.unless_empty else values.NULL


def _counts(argument: Value) -> Condition:
    """When `coalesce` takes an argument for a value."""
    term = argument.described
    if argument.kind == "string":
        return terms.is_filled(term)
    is_present = TRUE if argument.null is NEVER else not_(terms.is_null(term))
    may_be_text = any(member.kind in ("string", "dynamic") for member in argument.members)
    return all_of(is_present, not_(terms.test("equals", term, terms.constant("")))) if may_be_text else is_present


def list_(call: Invocation) -> Value:
    return _collect(call, values.tuple_of(_with_typed_nulls(call.arguments)), types.list_of(types.ANY))


def map_(call: Invocation) -> Value:
    if len(call.arguments) % 2:
        raise refusal("it needs a value for each key")
    names = [call.context.convert(key, types.STRING).string for key in call.arguments[::2]]
    pairs = list(zip(names, call.arguments[1::2], strict=True))
    rest = join_all(value for name, value in pairs if name is None)
    named = {name: value if rest is None else value.with_null(MAYBE) for name, value in pairs if name is not None}
    return _collect(call, values.object_of(named, rest=rest), types.map_of(types.ANY))


def _with_typed_nulls(elements: Sequence[Value]) -> list[Value]:
    """Unlike `tolist`, `list` takes null beside a collection."""
    typed = next((element.type for element in elements if element.kind != "null"), types.NULL)
    return [values.null_of(typed) if element.kind == "null" else element for element in elements]


def _collect(call: Invocation, elements: Value, target: types.Type) -> Value:
    context = call.context
    return context.convert(legacy.stored(elements) if context.is_legacy else elements, target, call.cause)
