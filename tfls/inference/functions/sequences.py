"""Functions on lists and tuples."""

from collections.abc import Iterable, Sequence

from tfls import limits
from tfls.inference.flow.access import any_element
from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.comparing import note_comparison
from tfls.inference.operations.presence import note_presence_test
from tfls.inference.operations.strings import characters
from tfls.language import features
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.unify import unify
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import TRUE, Condition, any_of, not_
from tfls.values.constants import equals, identity
from tfls.values.convert import no_common_type, without_optionals
from tfls.values.faults import FaultError, refusal
from tfls.values.join import element_of, first_of, join, join_all
from tfls.values.marks import Bypassed
from tfls.values.model import ALWAYS, DYNAMIC, NEVER, Value
from tfls.values.precision import counted
from tfls.values.problems import (
    UNCERTAIN_LENGTH,
    AllBlank,
    Empty,
    NoCommonType,
    OutOfRange,
)
from tfls.values.provenance import NullCause


def length(call: Invocation) -> Value:
    value = call.expect(0, "string", "list", "set", "map", "tuple", "object")
    call.context.use(value, "count", call.node, "length")
    letters = None if value.string is None else characters(value.string)
    count = value.length if letters is None else len(letters)
    return values.NUMBER if count is None else values.number(counted(count))


def concat(call: Invocation) -> Value:
    arguments = [call.expect(position, "list", "tuple") for position in range(len(call.arguments))]
    if any(argument.kind == "dynamic" for argument in arguments):
        is_tuple = any(argument.kind in ("tuple", "sequence") for argument in arguments)
        return values.sequence_of(DYNAMIC) if is_tuple else DYNAMIC
    # Only when every argument is a list, and they have a common type, is the result a list. Else nothing converts.
    lists = [member for argument in arguments for member in argument.members if member.kind == "list"]
    common = unify([given.type for given in lists], call.context.before_0_15) if len(lists) == len(arguments) else None
    as_tuple = _chained(None, arguments)
    if common is None:
        return as_tuple
    converted = [call.context.convert(given, common, call.cause, True, at) for at, given in enumerate(lists)]
    list_type = join_all(values.unknown(given.type) for given in converted if given.type.element is not types.NULL)
    as_list = _chained((list_type or converted[0]).type, converted) if common.kind == "list" else DYNAMIC
    if as_list.length == 0 and common.has_any:
        as_list = values.collection_of(without_optionals(common))
    must_unify = len(lists) == 1 or all(given.type.is_concrete for given in lists)
    is_sure = must_unify and all(argument.kind == "list" for argument in arguments)
    return as_list if is_sure else join(as_list, as_tuple)


def flatten(call: Invocation) -> Value:
    given = call.expect(0, "list", "set", "tuple")
    items: list[Value] = []
    is_exact = _gather(given, items)
    return values.tuple_of(items) if is_exact else values.sequence_of(join_all(items))


def _gather(value: Value, leaves: list[Value]) -> bool:
    """Appends what flattening gives, and says whether that is all of it, once each."""
    if value.kind == "union":
        for member in value.items:
            _gather(member, leaves)
        return False
    if value.kind not in types.ORDERED or value.null == ALWAYS:
        leaves.append(value)
        return value.kind != "dynamic"
    if value.may_be_unset:
        leaves.append(values.null_of(value.type))
    exact = [_gather(part, leaves) for part in value.parts]
    return all(exact) and value.rest is None and not value.may_be_unset


def element(call: Invocation) -> Value:
    given, position = call.expect(0, "list", "tuple"), call.arguments[1].number
    call.context.use(given, "order", call.node)
    if given.length == 0:
        raise FaultError(Empty())
    if position is not None and not isinstance(position, int):
        raise refusal("the index must be a whole number")
    if position is not None and position < 0 and not call.context.versions.has(features.NEGATIVE_ELEMENTS):
        raise refusal("the index cannot be negative before version 1.10")
    if position is not None and given.length:
        return given.items[position % given.length]
    call.fail_when(not_(terms.is_filled(given.described)), Empty(), given)
    if position is None or given.kind == "dynamic":
        call.may_fail()
    return any_element(element_of(given) or DYNAMIC)


def one(call: Invocation) -> Value:
    given = call.expect(0, "list", "set", "tuple")
    nothing = values.NULL.with_null(ALWAYS, NullCause(call.node))
    if given.length is None:
        call.context.may_fail(UNCERTAIN_LENGTH, terms.has_several(given.described))
        return join(any_element(given.rest or DYNAMIC), nothing, terms.is_filled(given.described))
    if given.length > 1:
        raise refusal(f"it needs at most one element, not {given.length}")
    typed = nothing if given.kind == "tuple" else values.null_of(given.type.element).in_place_of(nothing)
    return given.items[0] if given.items else typed


def slice_(call: Invocation) -> Value:
    given, start, end = call.expect(0, "list", "tuple"), call.arguments[1].number, call.arguments[2].number
    call.context.use(given, "order", call.node)
    known = [bound for bound in (start, end) if bound is not None]
    if any(not isinstance(bound, int) or bound < 0 for bound in known) or known != sorted(known):
        raise refusal("the indexes must be whole numbers, from 0 up, with the start first")
    if known and given.length is not None and known[-1] > given.length:
        raise FaultError(OutOfRange(known[-1], given.length, "list"))
    if isinstance(start, int) and isinstance(end, int):
        if given.length is not None:
            return _like(given, given.items[start:end])
        if given.rest and end - start <= limits.KNOWN_ELEMENTS:
            call.may_fail()
            return _like(given, [given.rest] * (end - start))
    call.may_fail()
    return _some_of(given)


def reverse(call: Invocation) -> Value:
    given = call.expect(0, "list", "set", "tuple")
    return _some_of(given) if given.length is None else _like(given, given.items[::-1])


def distinct(call: Invocation) -> Value:
    given = call.arguments[0]
    items = {identity(item): item for item in given.items}
    is_known = given.length is not None and (None not in items or given.length == 1)
    return _like(given, items.values()) if is_known else _some_of(given)


def compact(call: Invocation) -> Value:
    given = call.arguments[0]
    kept = [part for part in given.parts if part.null != ALWAYS and part.string != ""]
    if given.length is not None and all(item.string for item in kept):
        return _like(given, kept)
    rest = join_all(item.with_null(NEVER).without(Bypassed) for item in kept)
    return values.collection_of(given.type, rest=rest)


def sort(call: Invocation) -> Value:
    given = call.arguments[0]
    for item in given.items:
        call.require_element(item)
    if given.length is not None and all(item.string is not None for item in given.items):
        return _like(given, sorted(given.items, key=lambda item: item.string or ""))
    call.may_fail()
    any_item = element_of(given) or DYNAMIC
    return _some_of(given) if given.length is None else _like(given, [any_item] * given.length)


def chunklist(call: Invocation) -> Value:
    given, size = call.arguments[0], call.arguments[1].number
    if size is not None and (size < 0 or not isinstance(size, int)):
        fault = refusal("the size must be a whole number, and not negative")
        fault.unless_empty = call.context.before_0_15 and not given.length
        raise fault
    if size is None:
        call.may_fail()
    type_ = types.list_of(given.type)
    if size is None or given.length is None:
        return values.collection_of(type_, rest=_some_of(given))
    step = size or given.length or 1
    return values.collection_of(
        type_, [_like(given, given.items[at : at + step]) for at in range(0, given.length, step)]
    )


def alltrue(call: Invocation) -> Value:
    """Terraform stops at the first element that is not true, also where that is not known until the apply."""
    truths = _truths_in(call.arguments[0])
    return values.boolean(next((truth for truth in truths if truth is not True), True))


def anytrue(call: Invocation) -> Value:
    truths = _truths_in(call.arguments[0])
    return values.boolean(True if True in truths else None if None in truths else False)


def _truths_in(given: Value) -> list[bool | None]:
    return [None] if given.length is None else [False if item.null is ALWAYS else item.truth for item in given.items]


def coalescelist(call: Invocation) -> Value:
    candidates: list[tuple[Condition, Value]] = []
    for position, argument in enumerate(call.arguments):
        call.expect(position, "list", "tuple")
        is_reached = all(is_filled is not TRUE for is_filled, _ in candidates)
        if is_reached and argument.null != ALWAYS and argument.length != 0:
            candidates.append((terms.is_filled(argument.described), argument.with_null(NEVER).without(Bypassed)))
    if not (result := first_of(candidates)):
        raise FaultError(AllBlank())
    call.fail_when(not_(any_of(*(is_filled for is_filled, _ in candidates))), AllBlank(), result)
    return result


def contains(call: Invocation) -> Value:
    given, wanted = call.expect(0, "list", "set", "tuple"), call.arguments[1]
    found = _search(call, given, wanted)
    match call.place(0):
        case tree.Call(name="keys", arguments=[read]) if True in found and wanted.string:
            attribute = call.context.attempt(read).value.attributes.get(wanted.string, DYNAMIC)
            note_presence_test(call.context, call.node, read, attribute)
    return values.boolean(True if True in found else False if given.length is not None and None not in found else None)


def index(call: Invocation) -> Value:
    given, wanted = call.expect(0, "list", "tuple"), call.arguments[1]
    call.context.use(given, "order", call.node)
    found = _search(call, given, wanted)
    first = next((position for position, equal in enumerate(found) if equal is not False), None)
    if first is None and given.length is not None:
        raise refusal("the value is not in the list", is_blank=not found or wanted.string == "")
    if first is not None and found[first]:
        return values.number(counted(first))
    call.may_fail()
    return values.NUMBER


def _search(call: Invocation, given: Value, wanted: Value) -> list[bool | None]:
    is_among_strings = wanted.kind == "string" and {part.kind for part in given.parts} == {"string"}
    may_mismatch = call.context.is_legacy or not is_among_strings
    if may_mismatch and (candidate := join_all(filter(None, map(element_of, given.members)))):
        note_comparison(call.context, call.node, (call.place(0), call.place(1)), (candidate, wanted))
    is_known = given.length is not None and not call.context.is_legacy
    # What stands for any element has the attributes of them all, and would be walked once for each.
    is_known = is_known and (len(given.items) * wanted.size <= limits.VALUE_SIZE or identity(wanted) is not None)
    return [equals(item, wanted) for item in given.items] if is_known else [None]


def matchkeys(call: Invocation) -> Value:
    given, keys, wanted = call.arguments
    if (common := unify([keys.type, wanted.type], call.context.before_0_15)) is None:
        raise no_common_type(NoCommonType("keys", keys.type, wanted.type), call.given[1:])
    if None not in (given.length, keys.length) and given.length != keys.length:
        raise refusal("the values and the keys differ in length")
    if given.length is not None and identity(keys) and identity(wanted) and common.is_concrete:
        keys, wanted = (call.context.convert(side, common, implicit=True) for side in (keys, wanted))
        searched = set(map(identity, wanted.items))
        return _like(
            given, [item for item, key in zip(given.items, keys.items, strict=True) if identity(key) in searched]
        )
    call.may_fail()
    return _some_of(given)


def _like(given: Value, items: Iterable[Value]) -> Value:
    """Known elements, in a tuple if `given` is one and else in a list."""
    if given.kind in ("tuple", "sequence"):
        return values.tuple_of(items)
    return values.collection_of(types.list_of(given.type.element), items)


def _some_of(given: Value) -> Value:
    if given.kind in ("tuple", "sequence"):
        return values.sequence_of(element_of(given))
    if given.kind == "dynamic":
        return DYNAMIC
    return values.collection_of(types.list_of(given.type.element), rest=element_of(given))


def _chained(list_type: Type | None, arguments: Sequence[Value]) -> Value:
    members = [member for argument in arguments for member in argument.members if member.kind in types.ORDERED]
    parts = [part for member in members for part in member.parts]
    if all(argument.length is not None for argument in arguments) and len(parts) <= limits.VALUE_SIZE:
        result = values.collection_of(list_type, parts) if list_type else values.tuple_of(parts)
    else:
        rest = join_all(parts)
        result = values.collection_of(list_type, rest=rest) if list_type else values.sequence_of(rest)
    return result.past("the size of a value") if len(parts) > limits.VALUE_SIZE else result
