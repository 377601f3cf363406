"""Reads a name, an attribute or an element, and takes a value as an operand."""

from collections.abc import Iterable

from tfls import limits
from tfls.inference.context import Context
from tfls.inference.failures import EXPRESSION, Use
from tfls.inference.flow import access
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import Condition, decided, not_
from tfls.values.faults import FaultError
from tfls.values.model import DYNAMIC, Value
from tfls.values.problems import UNCERTAIN_TYPE, MissingKey, WrongKind


def attribute_of(context: Context, node: tree.Node, base: Value, name: str) -> Value:
    part = base.attributes.get(name)
    if part and name not in base.optional:
        return part
    if base.kind not in types.KEYED and base.kind != "dynamic":
        raise FaultError(WrongKind(base, ("map", "object")))
    if base.kind != "dynamic" and not (part := part or base.rest):
        raise FaultError(MissingKey(base, name))
    is_absent = not_(terms.test("has", base.described, terms.constant(name)))
    if not part:
        context.may_fail(UNCERTAIN_TYPE, is_absent)
        return DYNAMIC.unknowable_as(base.unknowable)
    context.fail_when(is_absent, node, MissingKey(base, name), EXPRESSION, base)
    return part


def as_read(context: Context, node: tree.Node, value: Value) -> Value:
    """The value that a name or a read gives at this place."""
    if value.null_cause or value.holds_null_cause:
        value = access.refined(value, context.assumptions)
    if value.marks and all(member.kind in types.PRIMITIVE for member in value.members):
        context.use(value, "read", node)
    return value


def operand(context: Context, node: tree.Node, wanted: Type, use: Use, value: Value | None = None) -> Value:
    """The value of `node` as a primitive that is not null. Where it cannot be one, that is noted as a failure."""
    value = value or context.infer(node)
    if is_operand(value, wanted):
        return value
    try:
        context.require(value, node, use)
        if wanted is types.NUMBER:
            context.use(value, "number", node)
        return context.convert(value, wanted).with_null(values.NEVER)
    except FaultError as fault:
        context.fail(node, fault, use, value)
        return values.present(wanted)


def is_operand(value: Value, wanted: Type) -> bool:
    """Whether it is one as it stands, with nothing to note."""
    return value.null is values.NEVER and value.kind == wanted.kind and not value.is_marked and not value.null_cause


def count_walks(context: Context, collections: Iterable[Value]) -> None:
    """Counts the work on long collections, so that a loop which repeats it soon takes all its elements at once."""
    for collection in collections:
        if collection.size > limits.ELEMENTS_IN_A_STEP:
            context.steps += (len(collection.items) + len(collection.attributes)) // limits.ELEMENTS_IN_A_STEP


def condition_of(value: Value) -> Condition:
    """When a bool is true."""
    return terms.is_filled(value.described) if value.truth is None else decided(value.truth)


def bool_that(condition: Condition) -> Value:
    return values.BOOL.with_term(terms.truth(condition))
