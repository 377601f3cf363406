"""Functions on sets."""

import itertools
import math

from tfls import limits
from tfls.inference.functions.signatures import Invocation
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.unify import unify, unify_some
from tfls.values import model as values
from tfls.values.constants import identity
from tfls.values.convert import make_set, no_common_type
from tfls.values.faults import FaultError
from tfls.values.join import element_of, join_all
from tfls.values.model import DYNAMIC, Value
from tfls.values.problems import UNCERTAIN_TYPE, NoCommonType


def combine(call: Invocation) -> Value:
    """`setunion`, `setintersection` and `setsubtract`."""
    # An empty tuple has no element type, and so no say in the common one.
    sure, possible = list[Type](), list[Type]()
    for given, written in zip(call.arguments, call.given, strict=True):
        if given.length or given.type.element is not types.NULL:
            (possible if written.kind == "sequence" else sure).append(given.type.element)
    elements = sure + possible
    common = unify_some(sure, possible, call.context.before_0_15) if elements else types.NULL
    if common is None:
        odd = next((type_ for type_ in elements if unify([elements[0], type_]) is None), elements[-1])
        raise no_common_type(NoCommonType("sets", elements[0], odd), call.given)
    if len(elements) > 1 and not all(type_.is_concrete for type_ in elements):
        call.context.may_fail(UNCERTAIN_TYPE)
    converted = [call.unified(position, types.set_of(common)) for position in range(len(call.arguments))]
    element = join_all(values.unknown(given.type.element) for given in converted) or DYNAMIC
    type_ = types.set_of(element.type)
    sources = converted if call.node.function == "setunion" else converted[:1]
    parts = [part for given in sources for part in given.parts]
    others = [{identity(item) for item in given.items} for given in converted]
    if any(given.length is None for given in converted) or (
        len(sources) < len(converted) and any(None in o for o in others)
    ):
        return values.collection_of(type_, rest=join_all(parts))
    if call.node.function == "setintersection":
        parts = [part for part in parts if all(identity(part) in other for other in others)]
    elif call.node.function == "setsubtract":
        parts = [part for part in parts if identity(part) not in others[1]]
    return make_set(type_, parts)


def setproduct(call: Invocation) -> Value:
    given = [call.expect(position, "list", "set", "tuple") for position in range(len(call.arguments))]
    if any(argument.kind == "dynamic" for argument in given):
        return DYNAMIC
    lists = [_factor(call, position) for position in range(len(given))]
    is_set = any(argument.kind == "set" for argument in given)
    type_ = types.collection("set" if is_set else "list", types.tuple_of(factor.type.element for factor in lists))
    lengths = [factor.length for factor in lists]
    if 0 in lengths:
        return values.collection_of(type_)
    if None in lengths or math.prod(filter(None, lengths)) > limits.KNOWN_ELEMENTS:
        product = values.collection_of(type_, rest=values.tuple_of(element_of(factor) or DYNAMIC for factor in lists))
        return product if None in lengths else product.past("the size of a value")
    rows = [values.tuple_of(row) for row in itertools.product(*(factor.items for factor in lists))]
    return make_set(type_, rows) if is_set else values.collection_of(type_, rows)


def _factor(call: Invocation, position: int) -> Value:
    """Terraform converts no element of a product that is empty, so there a null may stand beside a collection."""
    given = call.arguments[position]
    try:
        return call.context.convert(given, types.list_of(types.ANY), call.cause, operand=position)
    except FaultError as fault:
        if unify([item.type for item in given.items], call.context.before_0_15) is not types.ANY:
            raise
        if any(other.length == 0 for other in call.arguments):
            return values.present(types.list_of(types.DYNAMIC))
        fault.unless_empty |= any(other.length is None for other in call.arguments)
        raise
