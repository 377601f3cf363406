"""`count` and `for_each` on resources and module calls."""

import functools
from collections.abc import Callable, Iterator

from tfls import limits
from tfls.inference.context import Context, Outcome
from tfls.inference.expressions.loops import any_position, drop_what_only_some_rounds_show, rounds_of, summary
from tfls.inference.failures import FailureKind, Use
from tfls.inference.flow import access
from tfls.inference.operations.reading import condition_of, operand
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import FALSE, TRUE, UNDECIDED
from tfls.values.faults import FaultError
from tfls.values.join import bounded, element_of, keyed
from tfls.values.model import DYNAMIC, MAYBE, NEVER, Value, taints_in
from tfls.values.precision import counted
from tfls.values.problems import NotConvertible, Refused, WrongKind
from tfls.values.secrets import is_withheld, taken_from
from tfls.values.taints import Taint

# The key of an instance, or None where one stands for all.
InstanceKey = str | int | None

_CHECKED_WITHOUT_INSTANCES: tuple[FailureKind, ...] = ("reference", "module", "removed-function")
_UNKNOWN_INSTANCES = values.object_of({}, rest=DYNAMIC)
# Instances mostly share one value, so their size says little about their cost.
_SCALE_OF_INSTANCES = 10
_COUNT, _FOR_EACH, _ENABLED = Use("count"), Use("for_each"), Use("enabled", "enabled")


def instances_of(context: Context, attribute: tree.Attribute) -> Value:
    """The number for `count`. For `for_each`, an object from each key to its `each.value`."""
    node, given = attribute.value, context.infer(attribute.value)
    for taint in _refused_taints(attribute, given):
        context.refuse_taint(taint, node, _COUNT if attribute.name == "count" else _FOR_EACH, given)
    secret, given = next(filter(is_withheld, (given, *given.items)), DYNAMIC), given.with_taints(())
    if attribute.name == "count":
        count = operand(context, node, types.NUMBER, _COUNT, given)
        if count.number is None or (isinstance(count.number, int) and count.number >= 0):
            return count
        context.fail(node, Refused("`count` must be a whole number, and not negative"), _COUNT)
        return values.NUMBER
    try:
        context.require(given, node, _FOR_EACH)
        by_key = context.for_each_member(given, lambda member: _by_key(context, node, member))
    except FaultError as fault:
        context.fail(node, fault, _FOR_EACH, taken_from(secret, given))
        return _UNKNOWN_INSTANCES
    by_key = taken_from(secret, by_key.with_null(NEVER))
    by_key = context.labelled(by_key, "keys", given)
    return by_key.with_term(None if by_key.length is not None else terms.like(given.described))


def repeated(
    context: Context, attribute: tree.Attribute | None, instances: Value, instance: Callable[[InstanceKey], Value]
) -> Value:
    """Infers `instance` with `count` or `each` in scope, and gives the value of the whole block."""
    if not attribute:
        return instance(None)
    is_counted = attribute.name == "count"
    count = instances.number if is_counted else instances.length
    if isinstance(count, int) and goes_one_by_one(context, attribute, count):
        return taken_from(instances, _one_by_one(context, attribute, instances, instance))
    if is_counted:
        index = values.number(counted(0)) if count == 1 else any_position(instances.described)
        context.scope["count"] = access.bound_by(attribute, values.object_of({"index": index}), True)
    else:
        context.scope["each"] = access.bound_by(attribute, each_of(context, instances), True)
    outcome = context.isolated(lambda: instance(None), terms.is_filled(instances.described) if count is None else TRUE)
    one = outcome.value if count == 0 else context.keep_block(outcome, count is not None, _CHECKED_WITHOUT_INSTANCES)
    # A block that is switched off for now still shows what its instances would be.
    if is_counted:
        whole = values.sequence_of(one)
    elif instances.kind != "object" or not instances.attributes:
        whole = values.object_of({}, rest=one)
    else:
        whole = values.object_of(dict.fromkeys(instances.attributes, one), instances.optional)
    return taken_from(instances, bounded(whole)).with_term(terms.like(instances.described))


def goes_one_by_one(context: Context, attribute: tree.Attribute, count: int) -> bool:
    """Whether a block is inferred for each of its instances, and not once for any."""
    if not context.is_scenario:
        return False
    if count > 1 and (count > limits.INSTANCES or context.steps > limits.STEPS):
        context.cut_short(attribute, "instances" if count > limits.INSTANCES else "work")
        return False
    return True


def if_enabled(context: Context, attribute: tree.Attribute, instance: Callable[[InstanceKey], Value]) -> Value:
    """For a block with OpenTofu's `enabled`, which is null while that is false."""
    given = context.attempt(attribute.value).value
    for taint in _refused_taints(attribute, given):
        context.refuse_taint(taint, attribute.value, _ENABLED, given)
    operand(context, attribute.value, types.BOOL, _ENABLED, given)
    holds = condition_of(given) if given.kind == "bool" else UNDECIDED
    outcome = context.isolated(lambda: instance(None), holds)
    if holds is FALSE:
        return values.null_of(outcome.value.type)
    one = context.keep_block(outcome, holds is TRUE, _CHECKED_WITHOUT_INSTANCES)
    return one if holds is TRUE else one.with_null(MAYBE)


def is_switched_off(instances: Value) -> bool:
    return 0 in (instances.number, instances.length)


def each_of(context: Context, collection: Value) -> Value:
    """`each`, or the iterator of a `dynamic` block. Raises `FaultError` for a value that is no collection."""
    rounds = summary(rounds_of(context, collection))
    if rounds:
        return values.object_of({"key": rounds[0].key, "value": rounds[0].value})
    element = values.unknown(collection.type.element) if collection.kind in ("list", "set", "map") else DYNAMIC
    key = values.STRING if collection.kind in types.KEYED else DYNAMIC
    return values.object_of({"key": key, "value": DYNAMIC if element.kind == "null" else element})


def for_each_of(
    context: Context, name: str, bound: list[Value], body: Callable[[int], Value], within: tree.Node
) -> list[Value]:
    """Infers `body` once for each of the values, with `name` bound to it."""
    outer, outcomes = context.scope, list[Outcome]()
    for position, value in enumerate(bound):
        context.scope = {**outer, name: value}
        outcomes.append(context.isolated(functools.partial(body, position)))
    context.scope = outer
    drop_what_only_some_rounds_show(outcomes, within)
    return [context.keep(outcome) for outcome in outcomes]


def _one_by_one(
    context: Context, attribute: tree.Attribute, instances: Value, instance: Callable[[InstanceKey], Value]
) -> Value:
    if isinstance(count := instances.number, int):
        counters = [values.object_of({"index": values.number(counted(index))}) for index in range(count)]
        return bounded(
            values.tuple_of(for_each_of(context, "count", counters, instance, attribute)), _SCALE_OF_INSTANCES
        )
    keys = sorted(instances.attributes)
    pairs = ({"key": values.string(key), "value": instances.attributes[key]} for key in keys)
    eaches = [values.object_of({name: taken_from(instances, part) for name, part in pair.items()}) for pair in pairs]
    made = for_each_of(context, "each", eaches, lambda position: instance(keys[position]), attribute)
    return bounded(values.object_of(dict(zip(keys, made, strict=True))), _SCALE_OF_INSTANCES)


def _refused_taints(attribute: tree.Attribute, given: Value) -> Iterator[Taint]:
    """Instances are named in the plan, so their keys must be known and may be no secret. Their number may be one."""
    taints = taints_in(given) if given.kind == "set" else given.taints
    allowed = ("withheld", "sensitive") if attribute.name == "count" else ("withheld",)
    return (taint for taint in taints if taint.kind not in allowed)


def _by_key(context: Context, node: tree.Node, given: Value) -> Value:
    if given.kind == "dynamic":
        return values.object_of({}, rest=DYNAMIC.unknowable_as(given.unknowable))
    if given.kind in types.KEYED:
        return keyed(given.attributes, given.optional, given.rest, {})
    if given.kind != "set":
        raise FaultError(WrongKind(given, ("map", "set")))
    if given.length != 0 and not any(m.kind in ("string", "dynamic", "null") for m in given.type.element.members):
        raise FaultError(NotConvertible(given, types.set_of(types.STRING)))
    for item in given.parts:
        context.require(item if given.items else access.any_element(item), node, _FOR_EACH, is_element=True)
    named = {item.string: item for item in given.items if item.string is not None}
    if len(named) == given.length:
        return values.object_of(named)
    element = element_of(given)
    return values.object_of(
        {}, rest=element.with_null(NEVER) if element and element.kind == "string" else values.STRING
    )
