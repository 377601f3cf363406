"""In JSON only a provider's schema tells a nested block from an argument, so the parser leaves each an argument."""

from collections.abc import Iterator, Sequence

from tfls.schemas.model import Schema
from tfls.syntax import tree


def with_blocks(items: Sequence[tree.Item], schema: Schema | None) -> Sequence[tree.Item]:
    if not schema or not items or not items[0].anchor.file.is_json:
        return items
    return [found for item in items for found in _as_blocks(item, schema)]


def _as_blocks(item: tree.Item, schema: Schema) -> Iterator[tree.Item]:
    if isinstance(item, tree.Block) or item.name not in schema.blocks:
        yield item
        return
    bodies = item.value.items if isinstance(item.value, tree.TupleOf) else (item.value,)
    for body in bodies:
        if isinstance(body, tree.ObjectOf) and schema.blocks[item.name].nesting != "map":
            yield tree.Block(body.anchor, body.low, body.high, item.key, (), tuple(_members(body)), ())
        elif not isinstance(body, tree.ObjectOf) and not (isinstance(body, tree.Literal) and body.value is None):
            yield item
            return


def _members(body: tree.ObjectOf) -> Iterator[tree.Attribute]:
    for entry in body.entries:
        if (name := tree.string_of(entry.key)) is not None:
            key = tree.Word(entry.anchor, entry.key.low + 1, entry.key.high - 1, name)
            yield tree.Attribute(entry.anchor, entry.low, entry.high, key, entry.value, (), ())
