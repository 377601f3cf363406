"""Completes the first word of an argument or a block."""

from collections.abc import Iterator, Sequence

from tfls.ide.completion.labels import known_providers
from tfls.ide.cursor import Cursor
from tfls.ide.receivers import module_given_arguments, schema_around
from tfls.ide.snippets import Outline, block_snippet, body_snippet, literal, required_by_language, required_by_schema
from tfls.ide.suggestions import Suggestion, argument, description_of
from tfls.inference.modules.module import Module
from tfls.language import file_kinds, summaries
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.model import BlockKind, Form, kind_at
from tfls.schemas.bundle import bundled_for
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.versions import Versions
from tfls.workspace.module_source import parse_source

# The label of each of these is picked from a list, and brings the body along.
_BODY_COMES_WITH_LABEL = (*RESOURCE_MODES, "dynamic", "list", "mock_resource", "mock_data")
_RARELY_WRITTEN = ("_", "language", "experiments", "provider_meta")


def body_items(cursor: Cursor) -> list[Suggestion]:
    """What is required comes first, and what is deprecated last. What may not be set again is left out."""
    blocks = [node for node in cursor.nodes[:-2] if isinstance(node, tree.Block)]
    items = blocks[-1].items if blocks else cursor.document.items
    model = file_kinds.model_of(cursor.document.path.name)
    kind = kind_at(model, blocks) if model else None
    found = _inputs(module_given_arguments(cursor, blocks))
    if kind and kind.has_provider_blocks and (schema := schema_around(cursor.module, blocks)):
        found += _by_schema(schema, items, is_nested=len(blocks) > 1)
    if kind and kind.other.form is Form.PROVIDER_REQUIREMENT:
        found += _requirements(cursor.module)
    found += _by_language(kind, cursor.module.environment.versions, items) if kind else ()
    taken = {item.name for item in items if isinstance(item, tree.Attribute)}
    taken |= {"version"} if _takes_no_version(blocks) else set()
    found = sorted(
        (one for one in found if one.label not in taken), key=lambda one: (not one.is_required, one.is_deprecated)
    )
    required = [one.label for one in found if one.is_required and one.kind != "block"]
    if len(required) < 2:
        return found
    everything = Suggestion(
        "required arguments", "snippet", ", ".join(required), snippet=body_snippet(Outline(required))
    )
    return [*found[: len(required)], everything, *found[len(required) :]]


def _takes_no_version(blocks: Sequence[tree.Block]) -> bool:
    """Only a call of a registry's module has a `version`. One whose source is yet to come may be such a call."""
    source = tree.string_of(tree.attribute_named(blocks[-1].items, "source")) if blocks else None
    parsed = parse_source(source) if source and blocks[-1].name == "module" else None
    return bool(parsed and parsed.kind != "registry")


def _inputs(module: Module | None) -> list[Suggestion]:
    return [
        argument(name, variable.constraint.type, not variable.unit.attribute("default"), description_of(variable.unit))
        for name, variable in (module.inputs() if module else {}).items()
    ]


def _by_schema(schema: Schema, items: Sequence[tree.Item], is_nested: bool) -> Iterator[Suggestion]:
    for name, attribute in schema.attributes.items():
        # The older plugin library offers `id` as an argument of every resource.
        if not attribute.is_argument or (name == "id" and not is_nested and not attribute.is_required):
            continue
        if attribute.may_be_blocks:
            snippet = block_snippet(literal(name), Outline())
            is_required = attribute.is_required and not tree.blocks_named(items, name)
            yield Suggestion(name, "block", "block", attribute.description, snippet=snippet, is_required=is_required)
        else:
            yield argument(name, attribute.type, attribute.is_required, attribute.description, attribute.is_deprecated)
    for name, block in schema.blocks.items():
        count = len(tree.blocks_named(items, name))
        if count < (1 if block.nesting in ("single", "group") else block.most or count + 1):
            label = ' "$1"' * (block.nesting == "map")
            yield Suggestion(
                name,
                "block",
                "block, required" if count < block.fewest else "block",
                block.schema.description,
                snippet=block_snippet(literal(name) + label, required_by_schema(block.schema)),
                is_required=count < block.fewest,
                is_deprecated=block.schema.is_deprecated,
            )


def _by_language(kind: BlockKind, versions: Versions, items: Sequence[tree.Item]) -> Iterator[Suggestion]:
    written = {item.name for item in items}
    rivals = {
        name for group in (*kind.one_of, *kind.exclusive, ("count", "for_each")) if written & {*group} for name in group
    }
    for name, given in kind.arguments.items():
        if versions.has(given.feature) and name not in rivals and name not in _RARELY_WRITTEN:
            yield argument(name, given.type, given.is_required, summaries.ARGUMENTS.get(name, ""), kind="keyword")
    for name in (*kind.blocks, *["dynamic"] * kind.has_provider_blocks):
        inner = kind.nested(name)
        if (
            inner
            and versions.has(inner.feature)
            and not (inner.is_single and name in written)
            and name not in _RARELY_WRITTEN
        ):
            yield _language_block(name, inner, is_required=inner.is_required and name not in written)


def _language_block(name: str, kind: BlockKind, is_required: bool) -> Suggestion:
    labels = "".join(f' "${number}"' for number in range(1, len(kind.labels) + 1))
    body = Outline(["type"]) if name == "variable" else required_by_language(kind)
    is_picked = name in _BODY_COMES_WITH_LABEL
    return Suggestion(
        name,
        "block",
        "block, required" if is_required else "block",
        summaries.BLOCKS.get(name, ""),
        snippet=f'{name} "' if is_picked else block_snippet(name + labels, body),
        is_required=is_required,
        asks_again=is_picked or bool(kind.variants) or name in ("provider", "mock_provider"),
    )


def _requirements(module: Module) -> Iterator[Suggestion]:
    for name in known_providers(module):
        bundled = bundled_for(f"hashicorp/{name}")
        source = bundled.source if bundled and bundled.name == name else f"hashicorp/{name}"
        version = f"~> {bundled.version.major}.{bundled.version.minor}" if bundled else ""
        entries = f'  source  = "${{1:{literal(source)}}}"\n  version = "${{2:{version}}}"\n'
        yield Suggestion(name, "namespace", source, snippet=f"{literal(name)} = {{\n{entries}}}")
