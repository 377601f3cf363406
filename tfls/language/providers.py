"""What a module says of the providers that it uses."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfls.language.file_kinds import is_override
from tfls.language.static_references import Step, unquoted
from tfls.syntax import tree
from tfls.syntax.document import Document


class Requirement(NamedTuple):
    """One entry of `required_providers`. `aliases` are its `configuration_aliases`, as in `aws.west`."""

    entry: tree.Attribute
    source: str | None
    constraint: str | None
    aliases: tuple[str, ...]


def requirements_in(documents: Iterable[Document]) -> dict[str, Requirement]:
    """By local name. An entry in an override file replaces the other."""
    found: dict[str, Requirement] = {}
    for document in sorted(documents, key=lambda document: is_override(document.path.name)):
        for settings in tree.blocks_named(document.items, "terraform"):
            for block in tree.blocks_named(settings.items, "required_providers"):
                entries = (item for item in block.items if isinstance(item, tree.Attribute) and item.name != "//")
                found |= {entry.name: _requirement(entry) for entry in entries}
    return found


def provider_reference(node: tree.Node) -> str | None:
    """`aws` or `aws.west`, whether it is written bare or in quotes, and without OpenTofu's instance key."""
    names = itertools.takewhile(lambda step: isinstance(step, str), provider_steps(tree.unwrap(node)))
    return ".".join(map(str, names)) or None


def provider_steps(node: tree.Node) -> list[Step]:
    """Where a provider is named, `null` is the name of one."""
    node = unquoted(node)
    if isinstance(node, tree.GetAttr | tree.Index):
        before = provider_steps(node.base) if tree.string_of(node.base) is None else []
        return [*before, node.name if isinstance(node, tree.GetAttr) else node.key] if before else []
    if isinstance(node, tree.Literal) and node.value is None and not node.anchor.file.is_json:
        return ["null"]
    return [node.name] if isinstance(node, tree.Variable) else []


def configuration_name(block: tree.Block) -> str:
    """That by which a `provider` block is referred to, such as `aws.west`."""
    alias = tree.string_of(tree.attribute_named(block.items, "alias"))
    return ".".join([*(label.name for label in block.labels), *filter(None, [alias])])


def provider_name(resource_type: str, body: Sequence[tree.Item] = ()) -> str:
    """The local name of a resource's provider: that of its `provider` argument, or else the first word of its type."""
    chosen = tree.attribute_named(body, "provider")
    reference = provider_reference(chosen.value) if chosen else None
    return reference.partition(".")[0] if reference else resource_type.partition("_")[0]


def _requirement(entry: tree.Attribute) -> Requirement:
    if not isinstance(entry.value, tree.ObjectOf):
        return Requirement(entry, None, tree.string_of(entry), ())
    fields = {tree.string_of(field.key): field.value for field in entry.value.entries}
    listed = fields.get("configuration_aliases")
    aliases = tuple(filter(None, map(provider_reference, listed.items))) if isinstance(listed, tree.TupleOf) else ()
    return Requirement(entry, tree.string_of(fields.get("source")), tree.string_of(fields.get("version")), aliases)
