"""From a module call's `source` to the folder that holds the child."""

import json
import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from tfls.language import file_kinds
from tfls.versions import allows, parse_version
from tfls.workspace import layout
from tfls.workspace.files import Files, read_text
from tfls.workspace.searches import search

_LOCAL_SOURCE = re.compile(r'source"?\s*[=:]\s*"(\.\.?[/\\][^"\n\0]*)"')
_REGISTRY_SOURCE = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?/)?[\w-]+/[\w-]+/[0-9a-z]+(?://.*)?")
_REMOTE_SOURCE = re.compile(r"[/\\]|[^/]*[.:]")


class Wanted(NamedTuple):
    """What a module call asks for."""

    name: str
    source: str
    version: str | None


class _Installed(NamedTuple):
    folder: Path
    source: str
    version: str


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\")) and "\0" not in source


def kind_of(source: str) -> Literal["local", "registry", "remote"] | None:
    """None for what Terraform takes for no source at all, such as a path that lacks its `./`."""
    if is_local(source):
        return "local"
    if _REGISTRY_SOURCE.fullmatch(source) and not source.startswith(("github.com/", "bitbucket.org/")):
        return "registry"
    return "remote" if _REMOTE_SOURCE.match(source) and source.strip(".") else None


@search
def local_folder(caller: Path, source: str) -> Path:
    return Path(os.path.realpath(caller / source.replace("\\", "/")))


def manifest_of(root: Path) -> Path:
    return root / layout.data_folder() / "modules/modules.json"


def installed_folder(files: Files, caller: Path, roots: Iterable[Path], wanted: Wanted) -> Path | None:
    """Where `terraform init` put a call's child, by the manifest of the first of `roots` that knows the caller."""
    for root in roots:
        entries = files.derived(("manifest", root), partial(_manifest_entries, files, root))
        prefixes = [""] if caller == root else [f"{key}." for key, entry in entries.items() if entry.folder == caller]
        for prefix in prefixes:
            if (entry := entries.get(prefix + wanted.name)) and _is_current(entry, wanted):
                return entry.folder
    return None


def _manifest_entries(files: Files, root: Path) -> dict[str, _Installed]:
    try:
        return {
            entry["Key"]: _Installed(
                files.searched(local_folder, root, entry["Dir"]), str(entry["Source"]), str(entry.get("Version"))
            )
            for entry in json.loads(str(files.read(manifest_of(root))))["Modules"]
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def _is_current(installed: _Installed, wanted: Wanted) -> bool:
    """Terraform records a source in its long form, which has all the words of the short one."""
    version = parse_version(installed.version)
    if is_local(installed.source) or (version and wanted.version and not allows(version, wanted.version)):
        return False
    words, inner, arguments = _parts_of(wanted.source)
    long_words, long_inner, long_arguments = _parts_of(installed.source)
    # GitHub's short form may name the folder after a single slash.
    is_same_folder = inner == long_inner or (not inner and f"/{long_inner}" in wanted.source)
    return words <= long_words and is_same_folder and arguments == long_arguments


def _parts_of(source: str) -> tuple[set[str], str, list[str]]:
    """The words of the address, the folder within the package, and the arguments, such as a `ref`."""
    address, _, query = unquote(source).partition("?")
    query, _, late_folder = query.partition("//")
    folder = re.split(r"(?<!:)//", address, maxsplit=1)[1:] or [late_folder]
    inner = os.path.normpath(folder[0]).strip("./\\")
    return set(re.findall(r"\w+", address.lower())), inner, sorted(filter(None, query.split("&")))


class CallerIndex:
    """Who calls whom through local sources, found by a text search that parses nothing. It may name too many.

    The same search tells which saved files several modules have.
    """

    def __init__(self, files: Files) -> None:
        self._files = files
        self._children: dict[Path, set[Path]] = {}
        self._parents: dict[Path, set[Path]] = {}
        self._contents: dict[Path, int] = {}
        self._copies: dict[int | None, set[Path]] = {}
        self._linked_to: set[Path] = set()

    def scan(self, folder: Path) -> None:
        paths = [folder / name for name in file_kinds.configuration_among(layout.file_names(folder))]
        texts = [read_text(path) for path in paths]
        self._linked_to.update(Path(os.path.realpath(path)) for path in paths if path.is_symlink())
        self._children[folder] = called_from(folder, texts)
        for child in self._children[folder]:
            self._parents.setdefault(child, set()).add(folder)
        for path, text in zip(paths, texts, strict=True):
            self._contents[path] = hash(text)
            self._copies.setdefault(hash(text), set()).add(folder)

    def rescan(self, path: Path) -> bool:
        """After a change of one file. False where that may not be enough, as for a new file or a link."""
        if path not in self._contents or self.is_linked(path) or not path.is_file():
            return False
        for child in self._children[path.parent]:
            self._parents[child].discard(path.parent)
        self._copies[self._contents[path]].discard(path.parent)
        self.scan(path.parent)
        return True

    @search
    def is_linked(self, path: Path) -> bool:
        return path.is_symlink() or path in self._linked_to

    @search
    def is_shared(self, path: Path) -> bool:
        return path.is_symlink() or len(self._copies.get(self._contents.get(path), ())) > 1

    @search
    def callers(self, child: Path) -> list[Path]:
        saved = self._parents.get(child, set())
        edited = self._files.remembered("edited calls", self._called_from_buffers)
        return sorted(saved | {path.parent for path, children in edited.items() if child in children})

    def _called_from_buffers(self) -> dict[Path, set[Path]]:
        return {path: called_from(path.parent, [text]) for path, text in self._files.buffers.items()}


def called_from(folder: Path, texts: Iterable[object]) -> set[Path]:
    return {local_folder(folder, source) for source in local_sources_in(texts)}


def local_sources_in(texts: Iterable[object]) -> set[str]:
    return {source for text in texts if isinstance(text, str) for source in _LOCAL_SOURCE.findall(text)}
