"""Every declaration in the workspace by its address, without loading the modules."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.ide.suggestions import matching
from tfls.language import file_kinds
from tfls.language.addresses import address_of, declarations_in
from tfls.syntax import tree
from tfls.syntax.document import parse
from tfls.workspace.files import Unreadable, read_text, stamp_of
from tfls.workspace.layout import file_names
from tfls.workspace.workspace import Workspace

_MOST_FOUND = 300


class Declaration(NamedTuple):
    """`start` and `end` are those of its name."""

    address: str
    block: str
    path: Path
    start: int
    end: int


class SymbolIndex:
    """Keeps each file's declarations until the file changes. A search that is stopped halfway is not lost."""

    def __init__(self) -> None:
        self._files: dict[Path, tuple[object, list[Declaration]]] = {}

    def search(self, workspace: Workspace, query: str) -> list[Declaration]:
        """Those whose address has the query's letters in order, the closest first."""
        current = {path: self._entry(workspace, path) for path in _configuration_files(workspace)}
        by_address: dict[str, list[Declaration]] = {}
        for one in (one for _, declared in current.values() for one in declared):
            by_address.setdefault(one.address, []).append(one)
        self._files = current
        addresses = matching("".join(query.split()), by_address)
        return [one for address in addresses for one in by_address[address]][:_MOST_FOUND]

    def _entry(self, workspace: Workspace, path: Path) -> tuple[object, list[Declaration]]:
        buffer = workspace.files.buffers.get(path)
        version, entry = buffer or stamp_of(path), self._files.get(path)
        if entry is None or entry[0] != version:
            entry = self._files[path] = version, list(_declarations(path, buffer or read_text(path)))
        return entry


def _configuration_files(workspace: Workspace) -> Iterator[Path]:
    buffers = workspace.files.buffers
    saved = (folder for root in workspace.roots for folder in workspace.module_folders(root))
    for folder in itertools.chain(dict.fromkeys(path.parent for path in buffers), saved):
        names = {*file_names(folder), *(path.name for path in buffers if path.parent == folder)}
        yield from (folder / name for name in file_kinds.configuration_among(sorted(names)))


def _declarations(path: Path, text: str | Unreadable) -> Iterator[Declaration]:
    if not isinstance(text, str):
        return
    shape = file_kinds.model_of(path.name)
    document = parse(path, text, shape=shape)
    if document.is_damaged and not (legacy := parse(path, text, legacy=True, shape=shape)).is_damaged:
        document = legacy
    for item in declarations_in(document.items):
        if address := address_of(item):
            block, name = ("local", item.key) if isinstance(item, tree.Attribute) else (item.name, item.labels[-1])
            yield Declaration(address, block, path, name.start, name.end)
