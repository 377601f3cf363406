"""The bodies of resources and other blocks: arguments against their schema, `dynamic` blocks and conditions."""

import functools
from collections.abc import Callable, Sequence

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.operators import operand
from tfls.inference.modules.repetition import each_of
from tfls.inference.modules.units import Unit
from tfls.language.blocks import BLOCKS_WITH_SELF, CONDITION_BLOCKS, STATIC_ARGUMENTS
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.convert import without_optionals
from tfls.values.faults import FaultError
from tfls.values.marks import Cause, Operand
from tfls.values.model import DYNAMIC, Value


def schema_of(context: Context, unit: Unit) -> Schema | None:
    block, host, folder = unit.declaration, context.host, context.environment.folder
    assert isinstance(block, tree.Block)
    mode, resource_type = block.name, block.labels[0].name
    return BUILT_IN.get((mode, resource_type)) or context.observe(lambda: host.schema(mode, resource_type, folder))


@functools.lru_cache(maxsize=512)
def schema_value(schema: Schema) -> Value:
    return values.present(without_optionals(schema.type, types.DYNAMIC))


def instance_value(context: Context, unit: Unit, schema: Schema | None) -> Value:
    """One instance of a resource. `terraform_data` hands its input on, so its type depends on that."""
    if schema is not BUILT_IN["resource", "terraform_data"]:
        return schema_value(schema) if schema else DYNAMIC
    attribute = unit.attribute("input")
    given = context.attempt(attribute.value).value if attribute else values.NULL
    return values.object_of({**schema_value(schema).attributes, "input": given, "output": given})


def infer_body(context: Context, items: Sequence[tree.Item], schema: Schema | None, self_: Value = DYNAMIC) -> Value:
    for item in items:
        if isinstance(item, tree.Attribute):
            if item.name not in STATIC_ARGUMENTS or (schema and item.name in schema.attributes):
                _argument(context, item, schema)
        elif item.name == "dynamic" and item.labels:
            _dynamic(context, item, schema, self_)
        else:
            _nested(context, item, schema.block(item.name) if schema else None, self_)
    return self_


def _nested(context: Context, block: tree.Block, schema: Schema | None, self_: Value) -> None:
    outer = context.scope
    if block.name in BLOCKS_WITH_SELF:
        context.scope = {**outer, "self": self_}
    if block.name in CONDITION_BLOCKS and not schema:
        _condition(context, block)
    else:
        infer_body(context, block.items, schema, self_)
    context.scope = outer


def infer_loose_block(context: Context, unit: Unit) -> None:
    """A `provider`, `check` or `import` block, or one that we do not know."""
    block = unit.declaration
    items = [item for item in unit.items if item.name not in ("for_each", "to", "data")]
    if isinstance(block, tree.Block) and block.name in ("provider", "check", "import"):
        collection = tree.attribute_named(block.items, "for_each")
        _repeat(context, collection and collection.value, "each", lambda: infer_body(context, items, None))


def _argument(context: Context, attribute: tree.Attribute, schema: Schema | None) -> None:
    node, name = attribute.value, attribute.name
    value = context.infer(node)
    wanted = schema.attributes[name].type if schema and name in schema.attributes else None
    if context.is_legacy:
        # Providers of that time stored their maps of strings as the core did.
        if wanted is types.map_of(types.STRING) or name == "vars":
            context.use(legacy.stored(value), "text", node)
        return
    is_untyped = wanted is types.ANY and value.kind not in types.PRIMITIVE
    context.use(value, "untyped-argument" if is_untyped else "argument", node, name)
    if wanted is None or schema is None:
        return
    try:
        context.convert(value, wanted, Cause("argument", node, (Operand(node, value.type),), None, name))
    except FaultError as fault:
        message = f"this does not fit the argument `{name}`: {fault.message}"
        context.fail("value", node, message, value, guarded=fault.unless_empty, hearsay=schema.is_bundled)


def _condition(context: Context, block: tree.Block) -> None:
    condition, message = (tree.attribute_named(block.items, name) for name in ("condition", "error_message"))
    holds = operand(context, condition.value, types.BOOL, "the condition").truth if condition else None
    if message:
        outcome = context.attempt(message.value, guard=condition and condition.value)
        if not holds:
            context.keep(outcome, is_sure=False)


def _dynamic(context: Context, block: tree.Block, schema: Schema | None, self_: Value) -> None:
    name = block.labels[0].name
    collection, iterator = (tree.attribute_named(block.items, key) for key in ("for_each", "iterator"))
    items = [item for content in tree.blocks_named(block.items, "content") for item in content.items]
    items += [item for item in block.items if item.name == "labels"]
    inner = schema.block(name) if schema else None
    iterator_name = iterator.value.text.strip('"') if iterator else name
    each = _repeat(
        context, collection and collection.value, iterator_name, lambda: infer_body(context, items, inner, self_)
    )
    context.show(iterator.value if iterator else block.labels[0], each)


def _repeat(context: Context, node: tree.Node | None, name: str, content: Callable[[], Value]) -> Value:
    collection = context.infer(node) if node else DYNAMIC
    try:
        if node:
            context.require(collection, node, "`for_each`")
        each = each_of(context, collection)
    except FaultError as fault:
        each = each_of(context, context.fail("repetition", node, fault) if node else DYNAMIC)
    if collection.length != 0 or context.trace is not None:
        outer, context.scope = context.scope, {**context.scope, name: each}
        outcome = context.aside(content, guard=node)
        context.scope = outer
        if collection.length != 0:
            context.keep_block(outcome, is_sure=collection.length is not None or node is None)
    return each
