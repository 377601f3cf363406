"""Every declaration in the workspace by its address, without loading the modules."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tfls.ide.suggestions import matching
from tfls.language import file_kinds
from tfls.language.addresses import address_of, declarations_in
from tfls.syntax import tree
from tfls.syntax.document import parse
from tfls.workspace.files import read_text, stamp_of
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
    """Keeps each file's declarations until the file changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: dict[Path, tuple[object, list[Declaration]]] = {}

    def refresh(self) -> Iterator[None]:
        """Goes a module at a time, so that a server can answer other requests in between."""
        workspace, seen = self._workspace, set()
        opened = [path.parent for path in workspace.files.buffers]
        for folder in dict.fromkeys(
            [*opened, *(f for root in workspace.roots for f in workspace.module_folders(root))]
        ):
            names = {*file_names(folder), *(path.name for path in workspace.files.buffers if path.parent == folder)}
            for path in (folder / name for name in file_kinds.configuration_among(sorted(names))):
                seen.add(path)
                version = workspace.files.buffers.get(path) or stamp_of(path)
                if path not in self._files or self._files[path][0] != version:
                    self._files[path] = version, list(self._declarations(path))
            yield
        self._files = {path: entry for path, entry in self._files.items() if path in seen}

    def search(self, query: str) -> list[Declaration]:
        """Those whose address has the query's letters in order, the closest first."""
        by_address: dict[str, list[Declaration]] = {}
        for one in (one for _, declared in self._files.values() for one in declared):
            by_address.setdefault(one.address, []).append(one)
        return [one for address in matching("".join(query.split()), by_address) for one in by_address[address]][
            :_MOST_FOUND
        ]

    def _declarations(self, path: Path) -> Iterator[Declaration]:
        text = self._workspace.files.buffers.get(path) or read_text(path)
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
