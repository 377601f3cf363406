"""Completes the first label of a block: a resource's type, a provider, a backend, a `dynamic` block's name."""

from collections.abc import Iterator, Sequence

from tfls.ide.completion.half_typed import PLACEHOLDER
from tfls.ide.cursor import Cursor
from tfls.ide.receivers import schema_around
from tfls.ide.snippets import Outline, block_snippet, literal, required_by_schema
from tfls.ide.suggestions import Suggestion, matching
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.model import kind_at
from tfls.language.providers import provider_name, requirements_in
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.bundle import BUNDLE
from tfls.schemas.model import BUILT_IN
from tfls.syntax import tree

# Each type that is offered has its schema read, so the rest wait for more letters.
MOST_TYPES = 60

_MODES = {
    **{mode: mode for mode in RESOURCE_MODES},
    "mock_resource": "resource",
    "mock_data": "data",
    "list": "resource",
}


def labels(cursor: Cursor, typed: str) -> list[Suggestion]:
    *around, block = (node for node in cursor.nodes if isinstance(node, tree.Block))
    model = file_kinds.model_of(cursor.document.path.name)
    parent = kind_at(model, around) if model else None
    kind = parent.nested(block.name) if parent else None
    if not kind or cursor.nodes[-1] is not block.labels[0]:
        return []
    if block.name in _MODES:
        return list(_types(cursor, block.name, typed))
    if block.name == "dynamic":
        return list(_repeatable_blocks(cursor.module, around))
    if block.name in ("provider", "mock_provider", "provider_meta"):
        return [Suggestion(name, "namespace") for name in known_providers(cursor.module)]
    versions = cursor.module.environment.versions
    return [Suggestion(name, "keyword") for name, variant in kind.variants.items() if versions.has(variant.feature)]


def providers_in_use(module: Module) -> list[str]:
    documents = module.sources.documents
    blocks = [item for document in documents for item in document.items if isinstance(item, tree.Block) and item.labels]
    blocks = [block for block in blocks if block.labels[0].name != PLACEHOLDER]
    configured = (block.labels[0].name for block in blocks if block.name == "provider")
    implied = (provider_name(block.labels[0].name, block.items) for block in blocks if block.name in RESOURCE_MODES)
    names = dict.fromkeys([*requirements_in(documents), *configured, *implied])
    return [name for name in names if name not in ("", "terraform", PLACEHOLDER)]


def known_providers(module: Module) -> list[str]:
    return list(dict.fromkeys([*providers_in_use(module), *(entry.name for entry in BUNDLE)]))


def _types(cursor: Cursor, keyword: str, typed: str) -> Iterator[Suggestion]:
    """The types of the module's providers, and of one that is typed out. Of the others, only the names."""
    mode, folder = _MODES[keyword], cursor.module.environment.folder
    providers = dict.fromkeys([*providers_in_use(cursor.module), provider_name(typed)])
    owners: dict[str, ProviderSchemas] = {}
    for name in filter(None, providers):
        if schemas := cursor.workspace.providers.provider(folder, name).schemas:
            owners = dict.fromkeys(schemas.names(mode), schemas) | owners
    others = [f"{entry.name}_" for entry in BUNDLE if entry.name not in providers and "_" not in typed]
    for type_ in matching(typed, [*owners, *(name for kind, name in BUILT_IN if kind == mode), *others])[:MOST_TYPES]:
        if type_ in others:
            yield Suggestion(type_, "namespace", "provider", asks_again=True)
            continue
        owner = owners.get(type_)
        schema = owner.get(mode, type_) if owner else BUILT_IN[mode, type_]
        body = required_by_schema(schema) if keyword in ("resource", "data", "ephemeral") else Outline()
        body = Outline(["provider"]) if keyword == "list" else body
        name = ' "${1:this}"' * (keyword in (*RESOURCE_MODES, "list"))
        yield Suggestion(
            type_,
            "type",
            documentation=schema.description if schema else "",
            snippet=block_snippet(f'{literal(type_)}"{name}', body),
            is_deprecated=bool(schema and schema.is_deprecated),
        )


def _repeatable_blocks(module: Module, around: Sequence[tree.Block]) -> Iterator[Suggestion]:
    schema = schema_around(module, around)
    for name in (*schema.blocks, *schema.attributes) if schema else ():
        inner = schema.block(name) if schema else None
        if schema and inner and (name in schema.blocks or schema.attributes[name].is_argument):
            body = Outline(["for_each"], [("content", required_by_schema(inner))])
            snippet = block_snippet(f'{literal(name)}"', body)
            yield Suggestion(name, "block", "block", inner.description, snippet=snippet)
