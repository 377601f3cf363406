"""The bodies of resources and other blocks: arguments against their schema, `dynamic` blocks and conditions."""

import functools
from collections.abc import Callable, Sequence

from tfls.inference import legacy
from tfls.inference.context import Context
from tfls.inference.expressions.loops import rounds_of
from tfls.inference.facts import Check
from tfls.inference.failures import CONDITION, Failure, Use
from tfls.inference.flow import access
from tfls.inference.modules import documents
from tfls.inference.modules.repetition import each_of, for_each_of, goes_one_by_one, instances_of, repeated
from tfls.inference.modules.units import Unit
from tfls.inference.operations.reading import condition_of, operand
from tfls.language.blocks import BLOCKS_WITH_SELF, CONDITION_BLOCKS, STATIC_ARGUMENTS
from tfls.language.scopes import iterator_of
from tfls.schemas.model import NestedBlock, Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values import terms
from tfls.values.conditions import FALSE, TRUE
from tfls.values.faults import FaultError
from tfls.values.join import join_all
from tfls.values.marks import Cause, Operand
from tfls.values.model import DYNAMIC, Value, taints_in
from tfls.values.problems import Unmet
from tfls.values.secrets import public

_NOT_FOR_THE_PROVIDER = ("lifecycle", "provisioner", "connection")
_FOR_EACH = Use("for_each", "dynamic")


def arguments_of(context: Context, unit: Unit, schema: Schema | None, self_: Value) -> dict[str, Value]:
    """What a resource's body sets, in the schema's types. Nested blocks are among them only where values are shown.

    Terraform checks the preconditions first, so the arguments may rely on them.
    """
    lifecycles = tree.blocks_named(unit.items, "lifecycle")
    infer_preconditions(context, [item for lifecycle in lifecycles for item in lifecycle.items])
    is_stored = isinstance(unit.declaration, tree.Block) and unit.declaration.name in ("resource", "data")
    items = [item for item in unit.items if item is not unit.repetition]
    body = _Body(context, self_, is_stored)
    if isinstance(unit.declaration, tree.Block) and documents.holds_documents(context, unit.declaration):
        body.around = [unit.declaration]
    arguments = body.infer(items, schema)
    return {name: value for name, value in arguments.items() if name not in _NOT_FOR_THE_PROVIDER}


def infer_preconditions(context: Context, items: Sequence[tree.Item]) -> None:
    """Leaves them assumed."""
    checks = [infer_condition(context, block) for block in tree.blocks_named(items, "precondition")]
    for check in checks:
        context.assumptions = context.assumptions.assume(check.holds)


def infer_condition(context: Context, block: tree.Block) -> Check:
    condition, message = (tree.attribute_named(block.items, name) for name in ("condition", "error_message"))
    holds = condition_of(operand(context, condition.value, types.BOOL, CONDITION)) if condition else TRUE
    check = Check(block, holds, context.assumptions)
    # Terraform renders the message even where the condition holds.
    outcome = context.attempt(message.value) if message else None
    if outcome:
        context.keep(outcome)
    if block.name in ("validation", "precondition"):
        context.checks.append(check)
        if condition and holds is FALSE:
            text = outcome.value.string if outcome and not outcome.value.is_tainted else None
            context.facts.append(Failure(condition.value, Unmet(text), Use("check", block.name), (), check.assumptions))
    return check


def infer_loose_block(context: Context, unit: Unit) -> None:
    """A `provider`, `check` or `import` block, a query's `list`, or one that we do not know."""
    block, body = unit.declaration, _Body(context, DYNAMIC, is_stored=False)
    items = [item for item in unit.items if item.name not in ("for_each", "to", "data")]
    if isinstance(block, tree.Block) and block.name in ("provider", "check", "import", "list"):
        collection = tree.attribute_named(block.items, "for_each")
        if collection and block.name == "provider":
            repeated(context, collection, instances_of(context, collection), lambda _: body.whole(items, None))
        elif collection:
            body.repeat(collection, "each", lambda: body.whole(items, None))
        else:
            body.infer(items, None)


class _Body:
    """Its arguments go into the plan and the state if it `is_stored`.

    In a resource that may hold documents, `around` has the blocks around the items being inferred.
    """

    def __init__(self, context: Context, self_: Value, is_stored: bool) -> None:
        self.context = context
        self.self_ = self_
        self.is_stored = is_stored
        self.around: list[tree.Block] = []

    def infer(self, items: Sequence[tree.Item], schema: Schema | None) -> dict[str, Value]:
        arguments: dict[str, Value] = {}
        blocks: dict[str, list[Value]] = {}
        for item in items:
            if isinstance(item, tree.Attribute):
                if item.name not in STATIC_ARGUMENTS or (schema and item.name in schema.attributes):
                    infer = functools.partial(self._argument, item, schema)
                    arguments[item.name] = self.context.reused(item, infer, schema)
                continue
            outer, self.around = self.around, self.around and [*self.around, item]
            if item.name == "dynamic" and item.labels:
                blocks.setdefault(item.labels[0].name, []).append(self._dynamic(item, schema))
            else:
                nested = self._nested(item, schema.block(item.name) if schema else None)
                blocks.setdefault(item.name, []).append(values.tuple_of([nested]))
            self.around = outer
        if self.around:
            documents.note_flaws(self.context, self.around, items, arguments)
        if self.context.is_exact:
            declared = schema.blocks if schema else {}
            arguments |= {name: _blocks(self.context, groups, declared.get(name)) for name, groups in blocks.items()}
        return arguments

    def whole(self, items: Sequence[tree.Item], schema: Schema | None) -> Value:
        arguments = self.infer(items, schema)
        return values.object_of(arguments) if self.context.is_exact else DYNAMIC

    def repeat(self, attribute: tree.Attribute, name: str, content: Callable[[], Value]) -> tuple[Value, Value]:
        """Infers `content` for the elements of a `for_each`. Gives what `name` is bound to there, and the results."""
        context, node = self.context, attribute.value
        collection = context.infer(node)
        try:
            context.require(collection, node, _FOR_EACH)
            each = each_of(context, collection)
        except FaultError as fault:
            each = each_of(context, collection := context.fail(node, fault, _FOR_EACH))
        if (length := collection.length or 0) > 1 and goes_one_by_one(context, attribute, length):
            eaches = [values.object_of({"key": one.key, "value": one.value}) for one in rounds_of(context, collection)]
            return each, values.tuple_of(for_each_of(context, name, eaches, lambda _: content(), attribute))
        if collection.length == 0 and context.trace is None:
            return each, values.EMPTY_TUPLE
        outer, context.scope = context.scope, {**context.scope, name: access.bound_by(attribute, each, True)}
        outcome = context.isolated(content, terms.is_filled(collection.described))
        context.scope = outer
        if collection.length == 0:
            return each, values.EMPTY_TUPLE
        one = context.keep_block(outcome, is_sure=collection.length is not None)
        made = values.tuple_of([one]) if collection.length == 1 else values.sequence_of(one).tainted(*collection.taints)
        return each, context.labelled(made, "blocks", collection, one)

    def _nested(self, block: tree.Block, schema: Schema | None) -> Value:
        context, outer, value = self.context, self.context.scope, DYNAMIC
        if block.name in BLOCKS_WITH_SELF:
            context.scope = {**outer, "self": self.self_}
        if schema or block.name not in CONDITION_BLOCKS:
            value = self.whole(block.items, schema)
        elif block.name != "precondition":
            infer_condition(context, block)
        context.scope = outer
        return value

    def _dynamic(self, block: tree.Block, schema: Schema | None) -> Value:
        items = [item for content in tree.blocks_named(block.items, "content") for item in content.items]
        items += [item for item in block.items if item.name == "labels"]
        inner, (name, place) = schema.block(block.labels[0].name) if schema else None, iterator_of(block)
        if collection := tree.attribute_named(block.items, "for_each"):
            each, made = self.repeat(collection, name, lambda: self.whole(items, inner))
            self.context.show(place, each)
            return made
        for_each_of(self.context, name, [each_of(self.context, DYNAMIC)], lambda _: self.whole(items, inner), block)
        return DYNAMIC

    def _argument(self, attribute: tree.Attribute, schema: Schema | None) -> Value:
        context, node, name = self.context, attribute.value, attribute.name
        value = context.infer(node)
        declared = schema.attributes.get(name) if schema else None
        wanted = declared and declared.type
        if context.is_legacy:
            # Providers of that time stored their maps of strings as the core did.
            if wanted is types.map_of(types.STRING) or name == "vars":
                context.use(legacy.stored(value), "text", node)
            return value
        is_untyped = wanted is types.ANY and value.kind not in types.PRIMITIVE
        context.use(value, "untyped-argument" if is_untyped else "argument", node, name)
        if declared is None or schema is None or (value.type is wanted and _is_plain(value)):
            return value
        use = Use("resource-argument", name)
        for taint in taints_in(value) if self.is_stored and not declared.is_write_only else ():
            if taint.kind == "ephemeral":
                context.refuse_taint(taint, node, use, value)
        try:
            cause = Cause("argument", node, (Operand(node, public(value).type),), None, name)
            return context.convert(value, declared.type, cause)
        except FaultError as fault:
            return context.fail(node, fault, use, value, is_by_bundled_schema=schema.is_bundled)


def _is_plain(value: Value) -> bool:
    return value.type.is_concrete and not value.is_marked and not value.is_tainted


def _blocks(context: Context, groups: list[Value], declared: NestedBlock | None) -> Value:
    """The blocks of one name, as Terraform writes them. Each group is one block, or those of a `dynamic` one."""
    if any(group.length is None for group in groups):
        any_block = join_all(part for group in groups for part in group.parts) or DYNAMIC
        unknown = values.sequence_of(any_block).tainted(*(taint for group in groups for taint in group.taints))
        return context.labelled(unknown, "blocks", *groups)
    blocks = [block for group in groups for block in group.items]
    if declared and declared.nesting in ("single", "group"):
        return blocks[0] if blocks else values.NULL
    return values.tuple_of(blocks)
