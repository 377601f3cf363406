"""Functions on maps and objects."""

from collections.abc import Sequence

from tfls.inference.facts import DeadRead
from tfls.inference.flow import access
from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.presence import note_default, past_fallback
from tfls.inference.operations.reading import as_read, attribute_of
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import UNDECIDED, Condition, all_of, not_
from tfls.values.faults import FaultError, refusal
from tfls.values.join import element_of, join, join_all, keyed, may_lack_type
from tfls.values.model import ALWAYS, DYNAMIC, MAYBE, NEVER, Value
from tfls.values.problems import UNCERTAIN_TYPE, Empty, Null

_MOST_OPEN_LAYERS = 16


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
    given, key = call.expect(0, "map", "object"), call.arguments[1]
    if given.kind == "dynamic":
        return DYNAMIC.unknowable_as(given.unknowable)
    if len(call.arguments) == 3:
        return as_read(call.context, call.node, _found_or_default(call, given, key))
    if key.string is None:
        call.fail_when(not_(terms.test("has", given.described, key.described)), Empty(given.kind), given)
    found = element_of(given) if key.string is None else attribute_of(call.context, call.node, given, key.string)
    return access.part_of(given, access.step_of(key), found or DYNAMIC)


def _found_or_default(call: Invocation, given: Value, key: Value) -> Value:
    context, name = call.context, key.string
    default = call.unified(2, given.type.element) if given.kind == "map" else call.arguments[2]
    found = element_of(given) if name is None else given.attributes.get(name) or given.rest
    if found is None:
        if name and given.kind == "object" and not given.is_from_bundled_schema:
            call.note(DeadRead(call.node, name, given, call.place(2)), *call.given[:2])
        return default
    found = access.refined(access.part_of(given, access.step_of(key), found), context.assumptions)
    if name is not None:
        found = past_fallback(context, call.node, call.node, found, call.place(2), call.given[2])
    if name in given.attributes and name not in given.optional:
        note_default(context, call.node, call.node, found, call.place(2))
        return found
    return join(found, default, terms.test("has", given.described, key.described))


def merge(call: Invocation) -> Value:
    merged = _merged(call)
    if call.context.before_0_15 and all(argument.null != NEVER for argument in call.arguments):
        # With nothing to merge, older versions give null, of the arguments' type.
        nulls = [values.null_of(argument.type) for argument in call.arguments if argument.null == ALWAYS]
        return (join_all([merged, *nulls]) or merged).with_null(MAYBE)
    return merged


def _merged(call: Invocation) -> Value:
    positions = [at for at, value in enumerate(call.arguments) if value.kind != "null"]
    given = [_mergeable(call, at) for at in positions]
    merged = _Merged(call)
    for position, argument in zip(positions, given, strict=True):
        if argument.null != ALWAYS:
            merged.add(position, argument)
    # Terraform expects the type of a lone null object back, and fails when it has made an empty one.
    if all(argument.null != NEVER for argument in given):
        is_likely = given and all(one.kind == "object" and (one.null is ALWAYS or one.may_be_unset) for one in given)
        when = all_of(*(terms.is_null(argument.described) for argument in given), UNDECIDED)
        call.context.may_fail(UNCERTAIN_TYPE if is_likely else Null(call.node), when)
    merged.finish()
    as_object = keyed(merged.attributes, merged.optional, merged.rest, merged.written)
    # The result is a map only if every argument has the very same map type.
    map_type = _shared_map_type(given) if len(given) == len(call.arguments) else None
    if map_type is None:
        return as_object
    as_map = values.map_of(map_type, merged.attributes, frozenset(merged.optional), merged.rest, merged.written)
    may_be_untyped_null = any(may_lack_type(each) or (each.may_be_unset and not each.declared) for each in given)
    is_sure = map_type.is_concrete and all(argument.kind == "map" for argument in given) and not may_be_untyped_null
    return as_map if is_sure else join(as_map, as_object)


def _mergeable(call: Invocation, position: int) -> Value:
    """After an untyped null, Terraform no longer checks types, and takes any null, and any collection that is empty."""
    try:
        return call.expect(position, "map", "object")
    except FaultError as fault:
        is_unchecked = any(earlier.kind == "null" for earlier in call.arguments[:position])
        argument = call.arguments[position]
        fault.unless_empty = is_unchecked and (argument.kind in types.ORDERED or argument.null_cause is not None)
        fault.unless_empty |= may_lack_type(argument)
        raise


class _Merged:
    def __init__(self, call: Invocation) -> None:
        self.call = call
        self.attributes: dict[str, Value] = {}
        self.optional: set[str] = set()
        self.written: dict[str, tree.Entry] = {}
        self.rest: Value | None = None
        self._open_layers: list[Value] = []

    def finish(self) -> None:
        """Past a few layers with unknown keys, each attribute may be from any of the others, whichever came first."""
        if late := join_all(self._open_layers[_MOST_OPEN_LAYERS:]):
            self.attributes = {name: join(part, late) for name, part in self.attributes.items()}

    def add(self, position: int, argument: Value) -> None:
        layer = join_all(map(_as_object, argument.members)) or values.EMPTY_OBJECT
        self._open_layers += [layer.rest] if layer.rest else []
        if layer.rest and len(self._open_layers) <= _MOST_OPEN_LAYERS:
            self.attributes = {name: join(earlier, layer.rest) for name, earlier in self.attributes.items()}
        attributes, written = self.attributes, self.written
        for name, part in layer.attributes.items():
            if name in written and name in attributes and name not in layer.written and part.may_be_unset:
                part = _overriding(self.call, position, part, written[name].value, attributes[name])
            if name in layer.optional or argument.may_be_unset:
                self.optional |= set() if name in attributes else {name}
                if earlier := attributes.get(name) or self.rest:
                    part = join(part, earlier, _gives(argument, layer, name))
            else:
                self.optional.discard(name)
            attributes[name] = part
        self.written |= layer.written
        self.rest = join_all(filter(None, (self.rest, layer.rest)))


def _gives(argument: Value, layer: Value, name: str) -> Condition:
    term = argument.described
    return terms.test("has", term, terms.constant(name)) if name in layer.optional else not_(terms.is_null(term))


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
        raise refusal(
            f"it has {names.length} keys for {given.length} values", is_blank=0 in (names.length, given.length)
        )
    for name in names.items:
        call.require_element(name)
    if given.kind == "dynamic":
        return DYNAMIC
    known = [name.string for name in names.items if name.string is not None]
    attributes, rest = {}, element_of(given)
    if len(known) == names.length:
        attributes, rest = dict(zip(known, given.items or [rest or DYNAMIC] * len(known), strict=True)), None
    if len(known) != names.length or given.length is None:
        call.may_fail()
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
