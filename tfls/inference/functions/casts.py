"""Functions whose work is a conversion."""

from collections.abc import Sequence

from tfls.inference import legacy
from tfls.inference.functions.signatures import Invocation
from tfls.types import model as types
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values.convert import difference, no_common_type
from tfls.values.faults import FaultError
from tfls.values.join import join_all
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, NEVER, POSSIBLE, Value

_PRIMITIVES = {"tobool": types.BOOL, "tonumber": types.NUMBER, "tostring": types.STRING}


def unchanged(call: Invocation) -> Value:
    return call.arguments[0]


def ephemeralasnull(call: Invocation) -> Value:
    return values.unknown(call.arguments[0].type)


def to_primitive(call: Invocation) -> Value:
    return call.context.convert(call.arguments[0], _PRIMITIVES[call.node.function])


def coalesce(call: Invocation) -> Value:
    given = [argument.type for argument in call.arguments]
    common = unify(given, call.context.before_0_15)
    if common is None:
        odd = next((type_ for type_ in given if unify([given[0], type_]) is None), given[-1])
        raise no_common_type(f"all arguments need one type, but {difference(given[0], odd)}", call.arguments)
    candidates = []
    for position, argument in enumerate(call.arguments):
        if argument.null == ALWAYS or (argument.string == "" and common is types.STRING):
            continue
        # Terraform passes over an argument that refuses the common type.
        try:
            candidates.append(call.unified(position, common).without(Bypassed))
        except FaultError as fault:
            candidates += [values.present(common)] if fault.unless_empty else []
            continue
        may_be_empty = any(member.kind == "string" and not member.string for member in argument.members)
        if argument.null == NEVER and not may_be_empty and (argument.type is common or not call.context.may_fail):
            break
    else:
        call.may_fail()
    if result := join_all(value if value.kind == "dynamic" else value.with_null(NEVER) for value in candidates):
        return result
    raise FaultError("every argument is null or empty", of_blank=True)


def list_(call: Invocation) -> Value:
    return _collect(call, values.tuple_of(_with_typed_nulls(call.arguments)), types.list_of(types.ANY))


def map_(call: Invocation) -> Value:
    if len(call.arguments) % 2:
        raise FaultError("it needs a value for each key")
    names = [call.context.convert(key, types.STRING).string for key in call.arguments[::2]]
    pairs = list(zip(names, call.arguments[1::2], strict=True))
    rest = join_all(value for name, value in pairs if name is None)
    named = {name: value if rest is None else value.with_null(POSSIBLE) for name, value in pairs if name is not None}
    return _collect(call, values.object_of(named, rest=rest), types.map_of(types.ANY))


def _with_typed_nulls(elements: Sequence[Value]) -> list[Value]:
    """Unlike `tolist`, `list` takes null beside a collection."""
    typed = next((element.type for element in elements if element.kind != "null"), types.NULL)
    return [values.null_of(typed) if element.kind == "null" else element for element in elements]


def _collect(call: Invocation, elements: Value, target: types.Type) -> Value:
    context = call.context
    return context.convert(legacy.stored(elements) if context.is_legacy else elements, target, call.cause)
