"""A text search of the whole workspace that parses nothing: who may call whom, and which files several modules have."""

import os
import re
from pathlib import Path

from tfls.language import file_kinds
from tfls.workspace import layout
from tfls.workspace.files import Files, read_text
from tfls.workspace.module_source import local_folder
from tfls.workspace.searches import search

_LOCAL_SOURCE = re.compile(r'source"?\s*[=:]\s*"(\.\.?[/\\][^"\n\0]*)"')


class CallerIndex:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._children: dict[Path, set[Path]] = {}
        self._parents: dict[Path, set[Path]] = {}
        self._contents: dict[Path, int] = {}
        self._copies: dict[int | None, set[Path]] = {}
        self._links: dict[Path, set[Path]] = {}

    def scan(self, folder: Path) -> None:
        for name in file_kinds.configuration_among(layout.file_names(folder)):
            self._scan(folder / name)

    def rescan(self, path: Path) -> bool:
        """After a change of one file. False where that may not be enough, as for a new file or a link."""
        if path not in self._contents or self.is_linked(path) or not path.is_file():
            return False
        for child in self._children[path]:
            self._parents[child].discard(path)
        self._copies[self._contents[path]].discard(path.parent)
        self._scan(path)
        return True

    @search
    def is_linked(self, path: Path) -> bool:
        """Whether an edit to this file is one to another module too."""
        return path.is_symlink() or path in self._links

    @search
    def links_to(self, path: Path) -> list[Path]:
        return sorted(self._links.get(Path(os.path.realpath(path)), ()))

    @search
    def is_shared(self, path: Path) -> bool:
        """Whether other modules have this file too, through a link or as an exact copy."""
        return path.is_symlink() or len(self._copies.get(self._contents.get(path), ())) > 1

    @search
    def files_naming(self, child: Path) -> list[Path]:
        """Those with what looks like a `source` that leads to a folder."""
        edited = self._files.remembered("edited calls", self._named_in_buffers)
        return sorted(self._parents.get(child, set()).union(path for path, named in edited.items() if child in named))

    def _scan(self, path: Path) -> None:
        text = read_text(path)
        if path.is_symlink():
            self._links.setdefault(Path(os.path.realpath(path)), set()).add(path)
        self._children[path] = _named_in(path, text) if isinstance(text, str) else set()
        for child in self._children[path]:
            self._parents.setdefault(child, set()).add(path)
        self._contents[path] = hash(text)
        self._copies.setdefault(hash(text), set()).add(path.parent)

    def _named_in_buffers(self) -> dict[Path, set[Path]]:
        buffers = self._files.buffers.items()
        return {path: _named_in(path, text) for path, text in buffers if file_kinds.is_configuration(path.name)}


def _named_in(path: Path, text: str) -> set[Path]:
    return {folder for source in set(_LOCAL_SOURCE.findall(text)) if (folder := local_folder(path.parent, source))}
