"""The provider configurations that a module has, expects, passes on and names."""

from collections.abc import Sequence

from tfls.language import file_kinds
from tfls.language.providers import provider_reference, requirements_in
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.structure.module import mentions
from tfls.syntax import tree
from tfls.syntax.document import Document


def configurations_in(documents: Sequence[Document]) -> dict[str, tree.Block]:
    found = {}
    for document in documents:
        for block in tree.blocks_named(document.items, "provider"):
            alias = tree.string_of(tree.attribute_named(block.items, "alias"))
            found[".".join([*(label.name for label in block.labels), *filter(None, [alias])])] = block
    return found


def expected_in(documents: Sequence[Document]) -> dict[str, tree.Node]:
    required = requirements_in(documents).values()
    return {alias: entry.entry.key for entry in required for alias in entry.aliases if "." in alias}


def passed_in(items: tuple[tree.Item, ...]) -> dict[str, tree.Entry]:
    given = tree.attribute_named(items, "providers")
    entries = given.value.entries if given and isinstance(given.value, tree.ObjectOf) else ()
    return {provider_reference(entry.key) or "": entry for entry in entries}


def known_in(documents: Sequence[Document]) -> set[str]:
    return {*configurations_in(documents), *expected_in(documents)}


def unknown_aliases(context: RuleContext) -> dict[str, tuple[str | None, list[tree.Node]]]:
    """Each with the one that may be meant, and where it is named. A caller may pass one that is never declared."""

    def find() -> dict[str, tuple[str | None, list[tree.Node]]]:
        named = [found for found in mentions(context, "provider") if "." in found.name]
        named = [found for found in named if file_kinds.is_configuration(found.node.path.name)]
        known = known_in(context.configuration) if named else set()
        return {
            name: (closest_name(name, known), [mention.node for mention in named if mention.name == name])
            for name in dict.fromkeys(mention.name for mention in named if mention.name not in known)
            if not context.generated.may_configure(name.partition(".")[2])
            and not any(name in passed_in(call.items) for _, call in context.calls_to_it())
        }

    return context.remembered("unknown aliases", find)
