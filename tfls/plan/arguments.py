"""A block's arguments as a plan has them."""

from collections.abc import Sequence
from pathlib import Path

from tfls.language.blocks import STATIC_ARGUMENTS
from tfls.language.scopes import is_dynamic
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.model import ALWAYS, Value
from tfls.values.taints import Taint

_BY_THE_SCHEMA = Taint("sensitive", "", Path())
_SET = types.set_of(types.DYNAMIC)


def as_planned(arguments: Value, items: Sequence[tree.Item], schema: Schema | None) -> Value:
    """Without what is null or has no block, and with what the provider keeps secret marked so."""
    if arguments.kind != "object":
        return arguments
    blocks, planned = nested_blocks(items), {}
    for name, value in arguments.attributes.items():
        declared = schema.attributes.get(name) if schema else None
        is_for_terraform = name in STATIC_ARGUMENTS and not declared and name not in blocks
        if value.null is ALWAYS or is_for_terraform or (name in blocks and value.kind == "tuple" and not value.items):
            continue
        value = _as_blocks(name, value, blocks[name], schema) if name in blocks else value
        is_secret = declared and (declared.is_sensitive or declared.is_write_only)
        planned[name] = value.tainted(_BY_THE_SCHEMA) if is_secret else value
    return values.object_of(planned).tainted(*arguments.taints)


def nested_blocks(items: Sequence[tree.Item]) -> dict[str, list[tree.Item]]:
    """What is written in the blocks of each name."""
    found: dict[str, list[tree.Item]] = {}
    for block in (item for item in items if isinstance(item, tree.Block)):
        bodies = tree.blocks_named(block.items, "content") if is_dynamic(block) else [block]
        name = block.labels[0].name if is_dynamic(block) else block.name
        found.setdefault(name, []).extend(item for body in bodies for item in body.items)
    return found


def _as_blocks(name: str, value: Value, items: Sequence[tree.Item], outer: Schema | None) -> Value:
    schema = outer.block(name) if outer else None
    if value.kind != "tuple":
        return as_planned(value, items, schema)
    blocks = [as_planned(block, items, schema) for block in value.items]
    declared = outer and (outer.blocks[name].nesting if name in outer.blocks else None)
    is_set = declared == "set" or (outer and name in outer.attributes and outer.attributes[name].type.kind == "set")
    return (values.collection_of(_SET, blocks) if is_set else values.tuple_of(blocks)).tainted(*value.taints)
