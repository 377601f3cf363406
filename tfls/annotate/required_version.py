"""Raises a module's `required_version` to the first that has `optional`."""

from tfls.fixes import rewriting
from tfls.inference.modules.module import Module
from tfls.language import features
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.types.printing import quote


def raised_for_optional(module: Module) -> list[Edit]:
    """Nothing where there is no need, or where the version in use is too old itself."""
    versions = module.environment.versions
    if versions.all_have(features.OPTIONAL_ATTRIBUTES) or not versions.has(features.OPTIONAL_ATTRIBUTES):
        return []
    documents = (document for document in module.sources.documents if not document.is_generated)
    blocks = (block for document in documents for block in tree.blocks_named(document.items, "terraform"))
    for attribute in filter(None, (tree.attribute_named(block.items, "required_version") for block in blocks)):
        if (constraint := tree.string_of(attribute)) and rewriting.is_native(attribute):
            others = [clause for clause in map(str.strip, constraint.split(",")) if not clause.startswith(">")]
            return [rewriting.replace(attribute.value, quote(", ".join([">= 1.3", *others])))]
    return []
