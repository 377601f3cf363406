"""What override files take the place of, so that Terraform never reads it."""

from collections.abc import Iterator, Sequence

from tfls.language.addresses import address_of
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.file_kinds import is_override
from tfls.language.providers import configuration_name
from tfls.language.scopes import is_dynamic
from tfls.syntax import tree
from tfls.syntax.document import Document

# Terraform reads these along with the file, before it merges anything.
_READ_AT_ONCE = ("lifecycle", "provisioner", "connection")


def overriding_key(item: tree.Item) -> str | None:
    """What a declaration has in common with one that overrides it."""
    if isinstance(item, tree.Block) and item.name == "provider":
        return f"provider {configuration_name(item)}"
    return address_of(item)


def backends_of(documents: Sequence[Document]) -> list[tree.Block]:
    """The `backend` and `cloud` blocks. The last is the one in force."""
    in_order = sorted(documents, key=lambda document: is_override(document.path.name))
    settings = (block for document in in_order for block in tree.blocks_named(document.items, "terraform"))
    inner = (item for block in settings for item in block.items)
    return [item for item in inner if isinstance(item, tree.Block) and item.name in ("backend", "cloud")]


def replaced_blocks(documents: Sequence[Document]) -> list[tree.Block]:
    """Backends, and the nested blocks of providers and resources."""
    overrides = [document for document in documents if is_override(document.path.name)]
    if not overrides:
        return []
    names = {(key, _name_of(inner)) for key, inner in _nested(overrides)}
    ordinary = [document for document in documents if document not in overrides]
    nested = [inner for key, inner in _nested(ordinary) if (key, _name_of(inner)) in names]
    return [*nested, *(backends_of(documents)[:-1] if backends_of(overrides) else ())]


def _nested(documents: Sequence[Document]) -> Iterator[tuple[str | None, tree.Block]]:
    for block in (item for document in documents for item in document.items):
        if isinstance(block, tree.Block) and block.name in (*RESOURCE_MODES, "provider"):
            inner = (item for item in block.items if isinstance(item, tree.Block) and item.name not in _READ_AT_ONCE)
            yield from ((overriding_key(block), item) for item in inner)


def _name_of(block: tree.Block) -> str:
    return block.labels[0].name if is_dynamic(block) else block.name
