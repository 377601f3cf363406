"""Which declarations a module reads."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from tfls.inference.modules.module import Module
from tfls.language.addresses import address_of
from tfls.language.name_heuristics import says_deprecated
from tfls.language.scopes import addresses_read
from tfls.language.static_references import split_address, steps_of, unquoted
from tfls.review.review import Review
from tfls.syntax import tree
from tfls.syntax.document import Document

_remembered: WeakKeyDictionary[Module, dict[tree.Item, frozenset[str]]] = WeakKeyDictionary()
_TFLINT_IGNORE = "tflint-ignore: terraform_unused_declarations"


def unread(review: Review, prefix: str) -> Iterator[tuple[str, tree.Item]]:
    """The declarations whose addresses start so, and that nothing but themselves reads."""
    module = review.module
    if module.is_damaged() or review.versions.in_use.is_legacy:
        return
    read = review.workspace.files.remembered(("read", module), lambda: _read_in(module))
    for address, unit in module.graph.declared.items():
        if address.startswith(prefix) and address not in read and not is_excused(review, unit.declaration):
            tests = () if prefix == "var." else review.workspace.tests(module.environment.folder)
            if not any(address in addresses_read(test.items) for test in tests) and not review.may_be_generated(
                address
            ):
                yield address, unit.declaration


def is_excused(review: Review, node: tree.Node) -> bool:
    """Whether a declaration is in a file that is not this module's alone, or has tflint's comment for the purpose."""
    document = review.document_of(node)
    lines = document.file.lines
    above = lines.line(max(lines.position(node.start)[0] - 1, 0))
    return _TFLINT_IGNORE in above or document.is_generated or review.workspace.is_shared(node.path)


def is_deprecated(variable: tree.Block) -> bool:
    description = tree.string_of(tree.attribute_named(variable.items, "description")) or ""
    return bool(tree.attribute_named(variable.items, "deprecated")) or says_deprecated(description)


def top_level_parts(documents: Iterable[Document]) -> Iterator[tree.Item]:
    """Each top-level block, with each local in place of its `locals`."""
    for document in documents:
        for item in document.items:
            yield from item.items if isinstance(item, tree.Block) and item.name == "locals" else (item,)


def _read_in(module: Module) -> frozenset[str]:
    earlier = _remembered.get(module, {})
    parts = top_level_parts(module.sources.documents)
    now = {part: earlier[part] if part in earlier else _read_by(part) for part in parts}
    _remembered[module] = now
    return frozenset().union(*now.values())


def _read_by(item: tree.Item) -> frozenset[str]:
    read = set(addresses_read([item]))
    order = tree.attribute_named(item.items, "depends_on") if isinstance(item, tree.Block) else None
    for steps in filter(None, (steps_of(unquoted(node)) for node in order.value.children()) if order else ()):
        read.update(split[0] for split in [split_address(steps)] if split)
    own = address_of(item)
    # A variable that is validated against others, or a data source with a condition, is there to be checked.
    is_a_check = isinstance(item, tree.Block) and (
        bool(read - {own}) if item.name == "variable" else bool(tree.blocks_named(item.items, "lifecycle"))
    )
    return frozenset({*read, own} if own and is_a_check else read - {own})
