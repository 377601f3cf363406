"""The `moved` block that keeps a renamed resource or module call from being destroyed and made again."""

from collections.abc import Iterator

from tfls.fixes.moving import adding_moves
from tfls.ide.refactoring.hazards import where
from tfls.ide.symbols import Declared
from tfls.language.features import MOVED
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.workspace.workspace import Workspace


def is_in_state(symbol: Declared) -> bool:
    unit = symbol.module.graph.declared.get(symbol.address)
    return bool(unit and isinstance(unit.declaration, tree.Block) and unit.declaration.name in ("resource", "module"))


def unsupported_move(symbol: Declared) -> Iterator[str]:
    versions = symbol.module.environment.versions
    if is_in_state(symbol) and not versions.all_have(MOVED):
        yield (
            f"a new address needs a `moved` block, and the module allows Terraform {versions.oldest}, which has none; "
            "raise `required_version` to 1.1"
        )


def clashing_moves(symbol: Declared, new_address: str) -> Iterator[str]:
    """Terraform refuses to move from, or to remove, an address that is declared."""
    for block in _history(symbol):
        origin = _named(block, "from")
        is_inside = origin.startswith((f"{new_address}.", f"{new_address}["))
        if (origin == new_address or is_inside) and block is not _reverse_of(symbol, new_address):
            yield f"the `{block.name}` block at {where(block)} says that `{new_address}` is gone"


def move_edits(workspace: Workspace, symbol: Declared, new_address: str) -> list[Edit]:
    """Earlier moves stay, and chain to this one. One that this undoes is turned round."""
    if reverse := _reverse_of(symbol, new_address):
        ends = {"from": symbol.address, "to": new_address}
        values = (
            (item.value, ends[item.name])
            for item in reverse.items
            if isinstance(item, tree.Attribute) and item.name in ends
        )
        return [Edit(value.path, value.start, value.end, address) for value, address in values]
    return list(adding_moves(workspace.files, symbol.module, [(symbol.address, new_address, symbol.address)]))


def _history(symbol: Declared) -> Iterator[tree.Block]:
    for document in symbol.module.sources.documents:
        yield from (block for name in ("moved", "removed") for block in tree.blocks_named(document.items, name))


def _reverse_of(symbol: Declared, new_address: str) -> tree.Block | None:
    """Only where nothing else leads to either address, as turning it round would then leave two ways to one."""
    touching = [
        block
        for block in _history(symbol)
        if {_named(block, "from"), _named(block, "to")} & {symbol.address, new_address}
    ]
    match touching:
        case [block] if (_named(block, "from"), _named(block, "to")) == (new_address, symbol.address):
            return None if block.anchor.file.is_json else block
    return None


def _named(block: tree.Block, end: str) -> str:
    attribute = tree.attribute_named(block.items, end)
    return (tree.string_of(attribute) or "".join(attribute.value.text.split())) if attribute else ""
