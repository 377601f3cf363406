"""Functions on maps and objects."""

from collections.abc import Sequence

from tfls.inference.expressions.traversals import attribute_of, narrowed
from tfls.inference.facts import DeadRead
from tfls.inference.fallbacks import past_fallback
from tfls.inference.functions.signatures import Invocation
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError
from tfls.values.join import element_of, join, join_all, keyed
from tfls.values.model import ALWAYS, DYNAMIC, LIKELY, NEVER, POSSIBLE, Value


def keys(call: Invocation) -> Value:
    given = call.expect(0, "map", "object")
    return _listed(given, [values.string(name) for name in sorted(given.attributes)], values.STRING, types.STRING)


def values_(call: Invocation) -> Value:
    given = call.expect(0, "map", "object")
    parts = [part for _, part in sorted(given.attributes.items())]
    return _listed(given, parts, given.rest or DYNAMIC, given.type.element if given.kind == "map" else types.DYNAMIC)


def _listed(given: Value, named: list[Value], other: Value, element: types.Type) -> Value:
    """A list for a map, and a tuple for an object."""
    if given.kind == "dynamic":
        return join(values.collection_of(types.list_of(element), rest=other), values.sequence_of(other))
    if given.length is not None:
        return values.collection_of(types.list_of(element), named) if given.kind == "map" else values.tuple_of(named)
    rest = join_all([*named, *([other] if given.rest else [])])
    return values.collection_of(types.list_of(element), rest=rest) if given.kind == "map" else values.sequence_of(rest)


def lookup(call: Invocation) -> Value:
    context, given, name = call.context, call.expect(0, "map", "object"), call.arguments[1].string
    if given.kind == "dynamic":
        return DYNAMIC
    if len(call.arguments) == 2:
        context.may_fail |= name is None
        return attribute_of(context, given, name) if name is not None else element_of(given) or DYNAMIC
    default = call.arguments[2]
    if given.kind == "map":
        try:
            default = call.unified(2, given.type.element)
        except FaultError as fault:
            raise FaultError(f"the default must have the type of the map's elements, but {fault.message}") from None
    found = element_of(given) if name is None else given.attributes.get(name) or given.rest
    if found is None:
        if name is not None and given.kind == "object" and given.declared:
            context.facts.append(DeadRead(call.node, name, given, call.place(2)))
        return default
    if name is not None:
        found = past_fallback(context, call.node, call.node, found, call.place(2), call.given[2])
    is_sure = name in given.attributes and name not in given.optional
    return narrowed(context, call.node, found if is_sure else join(found, default))


def merge(call: Invocation) -> Value:
    merged = _merged(call)
    if call.context.before_0_15 and all(argument.null != NEVER for argument in call.arguments):
        # With nothing to merge, older versions give null, of the arguments' type.
        nulls = [values.null_of(argument.type) for argument in call.arguments if argument.null == ALWAYS]
        return (join_all([merged, *nulls]) or merged).with_null(POSSIBLE)
    return merged


def _merged(call: Invocation) -> Value:
    positions = [at for at, value in enumerate(call.arguments) if value.kind != "null"]
    given = [call.expect(at, "map", "object") for at in positions]
    attributes: dict[str, Value] = {}
    optional: set[str] = set()
    written: dict[str, tree.Entry] = {}
    rest = None
    for position, argument in zip(positions, given, strict=True):
        if argument.null == ALWAYS:
            continue
        layer = join_all(map(_as_object, argument.members)) or values.EMPTY_OBJECT
        if layer.rest:
            attributes = {name: join(earlier, layer.rest) for name, earlier in attributes.items()}
        for name, part in layer.attributes.items():
            if name in written and name in attributes and name not in layer.written and part.null == LIKELY:
                part = _overriding(call, position, part, written[name].value, attributes[name])
            if name in layer.optional or argument.null == LIKELY:
                optional |= set() if name in attributes else {name}
                earlier = attributes.get(name) or rest
                part = join(earlier, part) if earlier else part
            else:
                optional.discard(name)
            attributes[name] = part
        written |= layer.written
        rest = join_all(filter(None, (rest, layer.rest)))
    # Terraform expects the type of a lone null object back, and fails when it has made an empty one.
    call.context.may_fail |= all(argument.null != NEVER for argument in given)
    as_object = keyed(attributes, optional, rest, written)
    # The result is a map only if every argument has the very same map type.
    map_type = _shared_map_type(given) if len(given) == len(call.arguments) else None
    if map_type is None:
        return as_object
    as_map = values.map_of(map_type, attributes, frozenset(optional), rest, written)
    may_be_untyped_null = any(argument.null == LIKELY and not argument.declared for argument in given)
    is_sure = map_type.is_concrete and all(argument.kind == "map" for argument in given) and not may_be_untyped_null
    return as_map if is_sure else join(as_map, as_object)


def _overriding(call: Invocation, position: int, unset: Value, default: tree.Node, earlier: Value) -> Value:
    """A default that is worked out by a function has most likely looked at the later argument already."""
    if isinstance(default, tree.Call):
        return unset
    return past_fallback(call.context, call.node, call.place(position), unset, default, earlier)


def _as_object(value: Value) -> Value:
    if value.kind == "dynamic":
        return values.object_of({}, rest=DYNAMIC)
    if value.kind == "map":
        return keyed(value.attributes, value.optional, value.rest, value.written)
    return value.with_null(NEVER) if value.kind in types.KEYED else values.EMPTY_OBJECT


def _shared_map_type(arguments: Sequence[Value]) -> types.Type | None:
    maps = [member.type for argument in arguments for member in argument.members if member.kind in ("map", "dynamic")]
    if not maps or len(maps) < len(arguments) or len({type_ for type_ in maps if type_.is_concrete}) > 1:
        return None
    element = join_all(values.unknown(type_.element) if type_.kind == "map" else DYNAMIC for type_ in maps) or DYNAMIC
    return types.map_of(element.type)


def zipmap(call: Invocation) -> Value:
    names, given = call.arguments[0], call.expect(1, "list", "tuple")
    call.context.use(names, "order", call.node)
    call.context.use(given, "order", call.node)
    if None not in (names.length, given.length) and names.length != given.length:
        raise FaultError(
            f"it has {names.length} keys for {given.length} values", of_blank=0 in (names.length, given.length)
        )
    if given.kind == "dynamic":
        return DYNAMIC
    known = [name.string for name in names.items if name.string is not None]
    attributes, rest = {}, element_of(given)
    if len(known) == names.length:
        attributes, rest = dict(zip(known, given.items or [rest or DYNAMIC] * len(known), strict=True)), None
    call.context.may_fail |= rest is not None or given.length is None
    if given.kind == "list":
        return values.map_of(types.map_of(given.type.element), attributes, rest=rest)
    return values.object_of(attributes, rest=rest)


def transpose(lists: dict[str, list[str | None]]) -> dict[str, list[str]] | None:
    transposed: dict[str, list[str]] = {}
    for name, members in lists.items():
        for member in members:
            if member is None:
                return None
            transposed.setdefault(member, []).append(name)
    return transposed
