"""Names, attributes, indexes and splats."""

from tfls.inference.context import Context
from tfls.inference.facts import NumberAsKey
from tfls.inference.failures import EXPRESSION, Use
from tfls.inference.flow import access
from tfls.inference.operations.reading import as_read, attribute_of
from tfls.language.addresses import address_read_by, address_spelt_by
from tfls.language.name_heuristics import JSON_ATTRIBUTE
from tfls.syntax import tree
from tfls.syntax.numbers import Number
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import TRUE, UNDECIDED, Condition, all_of, any_of, not_
from tfls.values.faults import FaultError, refusal
from tfls.values.join import bounded, element_of, join_all
from tfls.values.marks import Bypassed, JsonText, Reordered
from tfls.values.model import ALWAYS, DYNAMIC, NEVER, Value
from tfls.values.problems import (
    UNCERTAIN_TYPE,
    Empty,
    OutOfRange,
    Undeclared,
    UnknownName,
    WrongKind,
)
from tfls.values.secrets import taken_from

_SPLAT_ITEM = "*"
_BOUND_BY_BLOCKS = ("each.", "count.", "self.")
_INDEXED = Use("indexed")


def variable(context: Context, node: tree.Variable) -> Value:
    if value := context.bound(node.name):
        return as_read(context, node, value)
    return context.fail(node, UnknownName(node.name, tuple(context.scope), context.names is None))


def get_attr(context: Context, node: tree.GetAttr) -> Value:
    address = address_spelt_by(node, context.scope) if context.names is not None else None
    if address and not address.startswith(_BOUND_BY_BLOCKS):
        return _declared(context, node, address)
    base = context.infer(node.base)
    if base.null is not NEVER or base.optional or not (value := base.attributes.get(node.name)):
        use = Use("attribute", node.name)
        try:
            context.require(base, node.base, use)
            value = context.for_each_member(base, lambda member: attribute_of(context, node, member, node.name))
        except FaultError as fault:
            return context.fail(node, fault, use, base)
    if node.name == JSON_ATTRIBUTE and value.kind == "string" and address_read_by(node).startswith("data."):
        value = value.marked(JsonText(node))
    return as_read(context, node, access.part_of(base, node.name, value))


def index(context: Context, node: tree.Index) -> Value:
    base, key = context.infer(node.base), context.infer(node.key)
    use = _INDEXED
    try:
        context.require(base, node.base, use)
        context.require(key, node.key, use := Use("index"))
        use = _INDEXED
        value = context.for_each_member(base, lambda member: _element_at(context, node, member, key))
    except FaultError as fault:
        return context.fail(node, fault, use, base)
    return as_read(context, node, access.part_of(base, access.step_of(key), value))


def splat(context: Context, node: tree.Splat) -> Value:
    base = context.infer(node.base)
    try:
        result = bounded(context.for_each_member(base, lambda member: _splat_member(context, node, member, base)))
    except FaultError as fault:
        return context.fail(node, fault, Use("splat"), base)
    if result.length is not None:
        return result
    if all(member.kind in types.ORDERED for member in base.members):
        return result.with_term(terms.like(base.described)).by_bundled_schema(base.is_from_bundled_schema)
    return result.with_term(None if base.kind in ("dynamic", "union") else terms.filled(_is_present(base)))


def splat_item(context: Context, node: tree.SplatItem) -> Value:
    return context.bound(_SPLAT_ITEM) or DYNAMIC


def _declared(context: Context, node: tree.GetAttr, address: str) -> Value:
    if value := context.declared(address):
        return as_read(context, node, value)
    return DYNAMIC if context.observe(context.module.is_damaged) else context.fail(node, Undeclared(address))


def _element_at(context: Context, node: tree.Index, base: Value, key: Value) -> Value:
    if base.kind == "dynamic":
        context.may_fail(UNCERTAIN_TYPE, not_(terms.test("has", base.described, key.described)))
        return DYNAMIC.unknowable_as(base.unknowable)
    if base.kind == "set" or (base.kind not in types.KEYED and base.kind not in types.ORDERED):
        raise FaultError(WrongKind(base, ("list", "tuple", "map", "object")))
    if base.kind in types.KEYED and key.kind == "number" and key.number is None:
        context.facts.append(NumberAsKey(node))
    key = context.convert(key, types.STRING if base.kind in types.KEYED else types.NUMBER).with_null(NEVER)
    if key.string is not None:
        return attribute_of(context, node, base, key.string)
    if base.kind in types.ORDERED:
        context.use(base, "order", node)
        context.use(key, "number", node.key)
    if key.number is not None and (item := _item_at(base, key.number)):
        return item
    if not (element := element_of(base)):
        raise FaultError(Empty(base.kind))
    context.fail_when(_is_absent(base, key), node, Empty(base.kind), EXPRESSION, base)
    return element


def _item_at(base: Value, position: Number) -> Value | None:
    if position < 0 or not isinstance(position, int):
        raise refusal("an index must be a whole number, and not negative")
    if base.length and position >= base.length:
        raise FaultError(OutOfRange(position, base.length, base.kind))
    return base.items[position] if base.length else None


def _is_absent(base: Value, key: Value) -> Condition:
    collection = base.described
    if base.kind in types.KEYED:
        return not_(terms.test("has", collection, key.described))
    if key.number is not None:
        return not_(terms.is_above(collection, key.number))
    is_past_the_first = all_of(terms.is_filled(key.described), not_(terms.has_several(collection)))
    return any_of(not_(terms.is_filled(collection)), is_past_the_first, UNDECIDED)


def _is_present(value: Value) -> Condition:
    return TRUE if value.null is NEVER else not_(terms.is_null(value.described))


def _splat_member(context: Context, node: tree.Splat, base: Value, whole: Value) -> Value:
    def each(item: Value, is_sure: bool = True, assuming: Condition = TRUE) -> Value:
        outer, context.scope = context.scope, {**context.scope, _SPLAT_ITEM: taken_from(whole, item)}
        value = context.keep(context.attempt(node.each, assuming), is_sure and whole.kind != "union")
        context.scope = outer
        return value

    if base.kind == "dynamic":
        return values.sequence_of(each(DYNAMIC)) if context.is_legacy else DYNAMIC.unknowable_as(base.unknowable)
    if base.kind not in types.ORDERED:
        if base.null is ALWAYS:
            return values.EMPTY_TUPLE
        item = each(base.with_null(NEVER).without(Bypassed), base.null is NEVER, _is_present(base))
        return values.tuple_of([item]) if base.null is NEVER else values.sequence_of(item)
    context.require(base, node.base, Use("splat"))
    if base.rest:
        item = each(access.bound_by(node, base.rest, True), False, terms.is_filled(base.described))
        is_list = base.kind != "sequence"
        result = values.collection_of(types.list_of(item.type), rest=item) if is_list else values.sequence_of(item)
    elif base.kind == "tuple":
        result = values.tuple_of(map(each, base.items))
    else:
        # Since 0.15, Terraform checks the steps against the element type even where a list is empty.
        items, element = [each(item) for item in base.items], base.type.element
        samples = items or ([] if element is types.NULL else [each(values.unknown(element), not context.before_0_15)])
        shared = join_all(values.unknown(sample.type) for sample in samples) or values.NULL
        result = values.collection_of(types.list_of(shared.type), items)
    return result.marked(*(mark for mark in base.marks if isinstance(mark, Reordered)))
