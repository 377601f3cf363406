"""What a body lacks, and what it has too often."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from tfls.language.model import BlockKind
from tfls.language.scopes import is_dynamic
from tfls.rule_context.structure.flaws import Flaw, Lacking, listed
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.versions import Version


def of_language(
    title: str,
    block: tree.Block,
    items: Sequence[tree.Item],
    kind: BlockKind,
    given: Collection[str | None],
    version: Version,
) -> Iterator[Flaw]:
    """`given` has every name that is there, or that something is written for."""
    arguments = {
        name: wanted.type for name, wanted in kind.arguments.items() if wanted.is_required and name not in given
    }
    blocks = {name: None for name, wanted in kind.blocks.items() if wanted.is_required and name not in given}
    yield from lacking(title, block, arguments, blocks)
    for name, wanted in kind.blocks.items():
        if wanted.is_single and name in given:
            yield from _too_many(title, tree.blocks_named(items, name), 1)
    for group in (*kind.one_of, *kind.exclusive):
        found = [
            item for item in items if item.name in group and isinstance(item, tree.Attribute) and not is_null(item)
        ]
        if len(found) > 1:
            message = f"{listed([item.name for item in found])} cannot be set together"
            yield Flaw("meta-argument", found[1].key, message, related=((found[0].key, "the other is here"),))
        elif group in kind.one_of and not any(name in given for name in group):
            choices = [name for name in group if version.has(kind.arguments[name].feature)]
            repair = Lacking(block, {choices[0]: kind.arguments[choices[0]].type}, {})
            yield Flaw("missing", header(block), f"{title} needs {listed(choices, 'or')}", repair=repair)


def of_schema(
    title: str, block: tree.Block, items: Sequence[tree.Item], schema: Schema, given: Collection[str], is_provider: bool
) -> Iterator[Flaw]:
    """A provider's arguments may come from the environment, and one with an empty block is set up elsewhere."""
    escaped = {item.name for inner in tree.blocks_named(items, "_") for item in inner.items}
    given = {*given, *escaped}
    required = {
        name: wanted.type for name, wanted in schema.attributes.items() if wanted.is_required and not is_provider
    }
    is_empty_provider = is_provider and all(item.name in ("alias", "version", "//") for item in items)
    blocks = {name: wanted for name, wanted in schema.blocks.items() if wanted.fewest and not is_empty_provider}
    yield from lacking(
        title,
        block,
        {name: type_ for name, type_ in required.items() if name not in given},
        {name: wanted.schema for name, wanted in blocks.items() if name not in given},
    )
    for item in items:
        if isinstance(item, tree.Attribute) and item.name in required and is_null(item):
            yield Flaw("missing", item.value, f"{title} needs `{item.name}`, and null leaves it unset")
    yield from _counts(title, block, items, schema)


def lacking(
    title: str, block: tree.Block, arguments: Mapping[str, Type], blocks: Mapping[str, Schema | None]
) -> Iterator[Flaw]:
    parts = [f"the argument{'s' * (len(arguments) > 1)} {listed(list(arguments))}"] if arguments else []
    parts += [f"the block{'s' * (len(blocks) > 1)} {listed(list(blocks))}"] if blocks else []
    if parts:
        message = f"{title} needs {', and '.join(parts)}"
        yield Flaw("missing", header(block), message, repair=Lacking(block, arguments, blocks))


def header(block: tree.Block) -> tree.Node:
    return block.labels[-1] if block.labels else block.keyword


def generated_name(block: tree.Block) -> str:
    return block.labels[0].name if is_dynamic(block) else block.name


def is_null(attribute: tree.Attribute) -> bool:
    value = tree.unwrap(attribute.value)
    return isinstance(value, tree.Literal) and value.value is None


def _counts(title: str, block: tree.Block, items: Sequence[tree.Item], schema: Schema) -> Iterator[Flaw]:
    groups: dict[str, list[tree.Block]] = {}
    for item in items:
        if isinstance(item, tree.Block):
            groups.setdefault(generated_name(item), []).append(item)
    for name, group in groups.items():
        if nested := schema.blocks.get(name):
            written = [inner for inner in group if not is_dynamic(inner)]
            if most := 1 if nested.nesting in ("single", "group") else nested.most:
                yield from _too_many(title, written, most)
            if len(group) == len(written) < nested.fewest:
                yield Flaw("missing", header(block), f"{title} needs at least {nested.fewest} `{name}` blocks")
        elif name in schema.attributes and (twin := tree.attribute_named(items, name)):
            yield Flaw("repeated", twin.key, f"`{name}` is written both as an argument and as a block")


def _too_many(title: str, blocks: Sequence[tree.Block], most: int) -> Iterator[Flaw]:
    if len(blocks) > most:
        count = f"only one `{blocks[0].name}` block" if most == 1 else f"at most {most} `{blocks[0].name}` blocks"
        related = ((blocks[0].keyword, "the first is here"),)
        yield Flaw("repeated", blocks[most].keyword, f"{title} takes {count}", related=related)
