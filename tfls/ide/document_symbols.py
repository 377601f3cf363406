"""The blocks and the named values of one file, for an editor's outline and breadcrumbs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tfls.ide.cursor import document_at
from tfls.ide.suggestions import detail_of
from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.addresses import address_of
from tfls.syntax import tree
from tfls.values.secrets import public
from tfls.workspace.workspace import Workspace

HeadingKind = Literal["variable", "local", "output", "module", "resource", "block"]

_KINDS: dict[str, HeadingKind] = {
    "variable": "variable",
    "output": "output",
    "module": "module",
    "resource": "resource",
    "data": "resource",
    "ephemeral": "resource",
}


@dataclass(frozen=True)
class Heading:
    """`selection` is the range of the name, and lies within `extent`. `detail` is the type of a named value."""

    name: str
    kind: HeadingKind
    detail: str
    extent: tuple[int, int]
    selection: tuple[int, int]
    children: tuple["Heading", ...] = ()


def document_symbols(workspace: Workspace, path: Path) -> list[Heading]:
    found = (
        document_at(workspace, path)
        if file_kinds.is_terraform(path.name) or workspace.terragrunt.config_at(path)
        else None
    )
    if not found:
        return []
    module, document = found
    if file_kinds.is_tfvars(path.name):
        return list(_values(module, document.items, "var", "variable"))
    return [_declaration(module, item) for item in document.items if isinstance(item, tree.Block)]


def _declaration(module: Module, block: tree.Block) -> Heading:
    if block.name == "locals":
        return _block(block, "block", "", tuple(_values(module, block.items, "local", "local")))
    detail = _type_at(module, address_of(block)) if block.name in ("variable", "output") else ""
    return _block(block, _KINDS.get(block.name, "block"), detail, _nested(block))


def _nested(parent: tree.Block) -> tuple[Heading, ...]:
    return tuple(_block(item, "block", "", _nested(item)) for item in parent.items if isinstance(item, tree.Block))


def _block(block: tree.Block, kind: HeadingKind, detail: str, children: tuple[Heading, ...]) -> Heading:
    name = " ".join([block.name, *(f'"{label.name}"' for label in block.labels)]).strip() or '""'
    word = block.labels[-1] if block.labels else block.keyword
    # In JSON, the blocks of an array share a label that lies outside them all.
    selection = (word.start, word.end) if word.start >= block.start else (block.start, block.start)
    return Heading(name, kind, detail, (block.start, block.end), selection, children)


def _values(module: Module, items: Sequence[tree.Item], root: str, kind: HeadingKind) -> Iterator[Heading]:
    for item in items:
        if isinstance(item, tree.Attribute) and item.name.strip() and item.name != "//":
            detail = _type_at(module, f"{root}.{item.name}")
            yield Heading(item.name, kind, detail, (item.start, item.end), (item.key.start, item.key.end))


def _type_at(module: Module, address: str | None) -> str:
    return detail_of(public(module.generic.value(address)).type) if address and address in module.graph.declared else ""
