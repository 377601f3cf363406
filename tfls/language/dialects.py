"""Whether a file is written for OpenTofu, or for Terraform 0.11."""

import re

from tfls.language.blocks import CONFIGURATION
from tfls.language.model import BlockKind
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.versions import Feature

# A file of either kind holds one of these, which spares parsing the others.
OPENTOFU_WORDS = ("enabled", "encryption", "language", "alias")
QUOTED_TYPE = re.compile(r'"(?:string|list|map|\*)"')


def is_for_opentofu(document: Document) -> bool:
    """Whether it has a block or an argument that only OpenTofu takes, and that nobody writes by mistake."""
    return any(_is_for_opentofu(item, CONFIGURATION) for item in document.items)


def has_quoted_types(document: Document) -> bool:
    """Whether it has `type = "string"` or `ignore_changes = ["*"]`, which today's Terraform refuses."""
    for block in (item for item in document.items if isinstance(item, tree.Block)):
        if block.name == "variable" and tree.string_of(tree.attribute_named(block.items, "type")):
            return True
        for lifecycle in tree.blocks_named(block.items, "lifecycle"):
            ignored = tree.attribute_named(lifecycle.items, "ignore_changes")
            if ignored and "*" in map(tree.string_of, ignored.value.children()):
                return True
    return False


def _is_for_opentofu(item: tree.Item, outer: BlockKind) -> bool:
    if isinstance(item, tree.Attribute):
        return item.name in outer.arguments and _is_exclusive(outer.arguments[item.name].feature)
    kind = outer.blocks.get(item.name)
    if not kind or (item.name == "provider" and not tree.attribute_named(item.items, "alias")):
        return False
    # A `lifecycle` in a module call is a common mistake in Terraform, so there only its `enabled` tells.
    if _is_exclusive(kind.feature) and item.name != "lifecycle":
        return True
    return any(_is_for_opentofu(inner, kind) for inner in item.items)


def _is_exclusive(feature: Feature) -> bool:
    return feature.terraform is None
