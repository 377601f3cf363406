"""A text search of the whole workspace that parses nothing: who may call whom, and which files several modules have."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tfls.language import file_kinds
from tfls.workspace.files import Files
from tfls.workspace.module_source import local_folder
from tfls.workspace.searches import search

_LOCAL_SOURCE = re.compile(r'source"?\s*[=:]\s*"(\.\.?[/\\][^"\n\0]*)"')
_BACKEND = re.compile(r'(?m)^\s*(?:backend\s+"?\w+"?|cloud)\s*\{((?:[^{}]|\{[^{}]*\})*+)')
_MAKING = re.compile(r"(?m)^(?:resource|module) ")
_REACHING_OUT = re.compile(r"(?m)^(?![ \t]*(?:source\b|#|//)).*?\.\./")
_QUOTED = re.compile(r'"([^"\n]+)"')
# Each starts with plain text, which is found much faster than `^` or `\b`.
_COMMENT_LINE = re.compile(r"\n[ \t]*(?:#|//).*")
_DECLARED = re.compile(r'\nvariable +"?([\w-]+)')
_READ = re.compile(r"var\.(?<!\wvar\.)([\w-]+)")


class Spread(NamedTuple):
    """How many modules that declare a variable are `reading` it, and how many different ones are `ignoring` it."""

    reading: int
    ignoring: int


class _Variables(NamedTuple):
    declared: frozenset[str]
    read: frozenset[str]


_FEWEST = Spread(reading=5, ignoring=3)


class CallerIndex:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._children: dict[Path, set[Path]] = {}
        self._parents: dict[Path, set[Path]] = {}
        self._contents: dict[Path, int] = {}
        self._copies: dict[int | None, set[Path]] = {}
        self._backends: dict[Path, set[str]] = {}
        self._state_readers: set[Path] = set()
        self._making: set[Path] = set()
        self._links: dict[Path, set[Path]] = {}
        self._variables: dict[Path, _Variables] = {}
        self._spreads: dict[str, Spread] | None = None

    def scan(self, folder: Path) -> None:
        for name in file_kinds.configuration_among(self._files.listed(folder)):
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
        return sorted(self._links.get(path, ()))

    @search
    def is_shared(self, path: Path) -> bool:
        """Whether other modules have this file too, through a link or as an exact copy."""
        return path.is_symlink() or len(self._copies.get(self._contents.get(path), ())) > 1

    @search
    def files_naming(self, child: Path) -> list[Path]:
        """Those with what looks like a `source` that leads to a folder."""
        edited = self._files.remembered("edited calls", self._named_in_buffers)
        return sorted(self._parents.get(child, set()).union(path for path, named in edited.items() if child in named))

    @search
    def backends_with(self, word: str) -> list[Path]:
        """The files with what looks like a backend that has this text, or a path that ends in it, for a setting."""
        return sorted(path for path, words in self._backends.items() if word in words)

    @search
    def state_readers(self, root: Path) -> list[Path]:
        """The files elsewhere that mention `terraform_remote_state`."""
        return sorted(path for path in self._state_readers if path.parent != root)

    @search
    def possible_fragments(self, names: str) -> list[Path]:
        """The files of folders that nothing calls, and that make nothing or have one of these `/`-separated names."""
        making, named = {path.parent for path in self._making}, set(names.split("/"))
        uncalled = (path for path in self._contents if not self._parents.get(path.parent))
        return sorted(path for path in uncalled if path.parent not in making or path.parent.name in named)

    @search
    def files_reaching_out(self, root: Path) -> list[Path]:
        """Those below a folder that name a path above their own, other than as a module's source."""
        texts = ((path, str(self._files.stored(path))) for path in self._contents if path.is_relative_to(root))
        return [path for path, text in texts if "../" in text and _REACHING_OUT.search(text)]

    @search
    def is_alone(self, folder: Path) -> bool:
        return all(path.parent == folder for path in self._contents)

    @search
    def has_backend_outside(self, folder: Path) -> bool:
        return any(not path.is_relative_to(folder) for path in self._backends)

    @search
    def is_common_input(self, name: str) -> bool:
        """Whether many modules read a variable of this name, and several others that differ declare it in vain."""
        if self._spreads is None:
            self._spreads = _spreads(self._variables_by_folder())
        reading, ignoring = self._spreads.get(name, (0, 0))
        return reading >= _FEWEST.reading and ignoring >= _FEWEST.ignoring

    def _variables_by_folder(self) -> Iterable[list[_Variables]]:
        found: dict[Path, list[_Variables]] = {}
        for path in self._contents:
            if path not in self._variables:
                self._variables[path] = _variables_in(str(self._files.stored(path)))
            found.setdefault(path.parent, []).append(self._variables[path])
        return found.values()

    def _scan(self, path: Path) -> None:
        self._variables.pop(path, None)
        self._spreads = None
        text = self._files.stored(path)
        if path.is_symlink():
            self._links.setdefault(Path(os.path.realpath(path)), set()).add(path)
        self._children[path] = folders_named_in(path, text) if isinstance(text, str) else set()
        for child in self._children[path]:
            self._parents.setdefault(child, set()).add(path)
        (self._state_readers.add if '"terraform_remote_state"' in str(text) else self._state_readers.discard)(path)
        (self._making.add if _MAKING.search(str(text)) else self._making.discard)(path)
        self._backends.pop(path, None)
        if isinstance(text, str) and ("backend" in text or "cloud {" in text) and (bodies := _BACKEND.findall(text)):
            words = _QUOTED.findall("".join(bodies)) or ["terraform.tfstate"]
            self._backends[path] = {part for word in words for part in (word, word.rpartition("/")[2])}
        self._contents[path] = hash(text)
        self._copies.setdefault(hash(text), set()).add(path.parent)

    def _named_in_buffers(self) -> dict[Path, set[Path]]:
        buffers = self._files.buffers.items()
        return {path: folders_named_in(path, text) for path, text in buffers if file_kinds.is_configuration(path.name)}


def folders_named_in(path: Path, text: str) -> set[Path]:
    return {folder for source in set(_LOCAL_SOURCE.findall(text)) if (folder := local_folder(path.parent, source))}


def _variables_in(text: str) -> _Variables:
    code = _COMMENT_LINE.sub("", f"\n{text}")
    return _Variables(frozenset(_DECLARED.findall(code)), frozenset(_READ.findall(code)))


def _spreads(modules: Iterable[list[_Variables]]) -> dict[str, Spread]:
    """Modules with the same variables are taken for copies, which repeat one slip."""
    reading, ignoring = Counter[str](), dict[str, set[frozenset[str]]]()
    for files in modules:
        declared, read = (frozenset[str]().union(*names) for names in zip(*files, strict=True))
        reading.update(declared & read)
        for name in declared - read:
            ignoring.setdefault(name, set()).add(declared)
    return {name: Spread(reading[name], len(others)) for name, others in ignoring.items()}
