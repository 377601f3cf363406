"""Names, attributes, indexes and splats."""

from tfls.inference.context import Context
from tfls.inference.facts import kind_of
from tfls.language.addresses import RESOURCE_MODES, three_part_address
from tfls.language.spelling import did_you_mean
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError, MissingAttributeError, SetIndexError, describe, excerpt, for_each_member
from tfls.values.join import bounded, element_of, join_all
from tfls.values.marks import Bypassed, JsonText, Reordered
from tfls.values.model import ALWAYS, DYNAMIC, LIKELY, NEVER, POSSIBLE, Value

_SPLAT_ITEM = "*"
_OUT_OF_PLACE = {
    "each": "`each` exists only in a block with `for_each`",
    "count": "`count` exists only in a block with `count`",
    "self": "`self` exists only in a provisioner, a connection or a postcondition",
}


def variable(context: Context, node: tree.Variable) -> Value:
    if value := context.scope.get(node.name):
        return narrowed(context, node, value)
    if context.names is None:
        message = f"`{node.name}` is not among the variables that the template is given"
    else:
        message = _OUT_OF_PLACE.get(node.name, f"`{node.name}` is not a name that Terraform knows here")
    return context.fail("name", node, message + did_you_mean(node.name, context.scope), *context.scope.values())


def get_attr(context: Context, node: tree.GetAttr) -> Value:
    if context.names is not None and (address := _address(context, node)):
        if value := context.names.get(address):
            return narrowed(context, node, value)
        if context.observe(context.module.is_damaged):
            return DYNAMIC
        return context.fail("reference", node, f"`{address}` is not declared in this module")
    base = context.infer(node.base)
    try:
        context.require(base, node.base, "the value before `." + node.name + "`")
        value = for_each_member(context, base, lambda member: attribute_of(context, member, node.name))
    except FaultError as fault:
        return context.fail(kind_of(fault), node, fault, base)
    if node.name == "json" and value.kind == "string" and node.text.startswith("data."):
        value = value.marked(JsonText(node))
    return narrowed(context, node, value)


def index(context: Context, node: tree.Index) -> Value:
    base, key = context.infer(node.base), context.infer(node.key)
    try:
        context.require(base, node.base, "the value being indexed")
        context.require(key, node.key, "the index")
        value = for_each_member(context, base, lambda member: _element_at(context, node, member, key))
    except FaultError as fault:
        return context.fail(kind_of(fault), node, fault, base)
    return narrowed(context, node, value)


def splat(context: Context, node: tree.Splat) -> Value:
    base = context.infer(node.base)
    try:
        return bounded(for_each_member(context, base, lambda member: _splat_member(context, node, member)))
    except FaultError as fault:
        return context.fail("type", node, fault, base)


def splat_item(context: Context, node: tree.SplatItem) -> Value:
    return context.scope[_SPLAT_ITEM]


def attribute_of(context: Context, base: Value, name: str) -> Value:
    part = base.attributes.get(name)
    if part and name not in base.optional:
        return part
    context.may_fail = True
    if base.kind == "dynamic":
        return DYNAMIC
    if base.kind not in types.KEYED:
        raise FaultError(f"{describe(base)} has no attributes, so it has no `{name}`")
    if part := part or base.rest:
        return part
    noun = "key" if base.kind == "map" else "attribute"
    message = f"this {base.kind} has no {noun} `{excerpt(name)}`{did_you_mean(name, base.attributes)}"
    raise MissingAttributeError(message, of_blank=not base.attributes or not name)


def narrowed(context: Context, node: tree.Node, value: Value) -> Value:
    """The value of a name or a read, without the suspicion of null that a condition has cleared."""
    if value.null == LIKELY and context.guards and context.is_tested(node):
        value = value.with_null(POSSIBLE).without(Bypassed)
    if value.marks and all(member.kind in types.PRIMITIVE for member in value.members):
        context.use(value, "read", node)
    return value


def _address(context: Context, node: tree.GetAttr) -> str | None:
    base = node.base
    if isinstance(base, tree.Variable):
        is_address = base.name not in context.scope and base.name not in _OUT_OF_PLACE
        return f"{base.name}.{node.name}" if is_address else None
    if isinstance(base, tree.GetAttr) and isinstance(root := base.base, tree.Variable):
        is_address = root.name in RESOURCE_MODES and root.name not in context.scope
        return three_part_address(root.name, base.name, node.name) if is_address else None
    return None


def _element_at(context: Context, node: tree.Index, base: Value, key: Value) -> Value:
    if base.kind == "dynamic":
        context.may_fail = True
        return DYNAMIC
    if base.kind == "set":
        raise SetIndexError("a set has no order, so its elements have no index")
    if base.kind not in types.KEYED and base.kind not in types.ORDERED:
        raise FaultError(f"{describe(base)} has no elements to index")
    try:
        key = context.convert(key, types.STRING if base.kind in types.KEYED else types.NUMBER)
    except FaultError as fault:
        raise FaultError(f"this cannot index {describe(base)}: {fault}") from None
    if key.string is not None:
        return attribute_of(context, base, key.string)
    if base.kind in types.ORDERED:
        context.use(base, "order", node)
        context.use(key, "number", node.key)
    position = key.number
    if position is not None and (position < 0 or not isinstance(position, int)):
        raise FaultError("an index must be a whole number, and not negative")
    if position is not None and base.length:
        if position >= base.length:
            raise FaultError(f"index {position} is past the end of this {base.kind} of {base.length}")
        return base.items[position]
    context.may_fail = True
    if element := element_of(base):
        return element
    raise FaultError(f"this {base.kind} is empty, so it has no element to give", of_blank=True)


def _splat_member(context: Context, node: tree.Splat, base: Value) -> Value:
    def each(item: Value, is_sure: bool = True) -> Value:
        outer, context.scope = context.scope, {**context.scope, _SPLAT_ITEM: item}
        value = context.keep(context.attempt(node.each), is_sure)
        context.scope = outer
        return value

    if base.kind == "dynamic":
        return values.sequence_of(each(DYNAMIC)) if context.is_legacy else DYNAMIC
    if base.kind not in types.ORDERED:
        if base.null == ALWAYS:
            return values.EMPTY_TUPLE
        item = each(base.with_null(NEVER).without(Bypassed), base.null == NEVER)
        return values.tuple_of([item]) if base.null == NEVER else values.sequence_of(item)
    context.require(base, node.base, "the value before the splat")
    order = [mark for mark in base.marks if isinstance(mark, Reordered)]
    if base.kind in ("tuple", "sequence"):
        result = values.sequence_of(each(base.rest, False)) if base.rest else values.tuple_of(map(each, base.items))
        return result.marked(*order)
    if base.items:
        items = [each(item) for item in base.items]
        element = join_all(values.unknown(item.type) for item in items) or DYNAMIC
        return values.collection_of(types.list_of(element.type), items).marked(*order)
    # Since 0.15, Terraform checks the steps against the element type even where a list is empty.
    if base.type.element is types.NULL and not base.rest:
        return base if base.kind == "list" else values.collection_of(types.list_of(types.NULL))
    item = each(base.rest or values.unknown(base.type.element), not base.rest and not context.before_0_15)
    return values.collection_of(types.list_of(item.type), rest=base.rest and item).marked(*order)
