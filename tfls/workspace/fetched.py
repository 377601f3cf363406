"""What `tfls fetch` has put in the cache, where it lies, and how to read it. `programs/store.py` writes it."""

import contextlib
import functools
import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from tfls import cache_folder
from tfls.cache_folder import digest
from tfls.schemas.archive import ProviderSchemas, read_archive
from tfls.schemas.packing import FORMAT
from tfls.versions import allows, parse_version
from tfls.workspace.files import Files, stamp_of
from tfls.workspace.module_source import ModuleSource

CHOICES = "choices"
ABOUT = "about.json"
PACKAGE = "package"
PLUGINS = "plugins"
SCHEMAS = f"schemas-{FORMAT}.zip"

_ENTRY_NAME = re.compile("[0-9a-f]{32}")


class Request(NamedTuple):
    """Something to fetch. Its choice is a file that names the entry which Terraform picked for the constraint."""

    kind: Literal["modules", "providers"]
    subject: str
    constraint: str

    @property
    def choice(self) -> Path:
        return Path(CHOICES, digest((self.kind, self.subject)), digest(self.constraint))

    @property
    def is_exact(self) -> bool:
        return self.constraint[:1].isdigit() and "," not in self.constraint


class Entry(NamedTuple):
    """One version of a provider, or of a package of modules. `inner` is the place of a package's top module."""

    folder: Path
    version: str
    inner: str = ""


def module_request(source: ModuleSource, version: str | None) -> Request:
    """The modules of one package share a download, unless a pattern picks the folder."""
    package = source if "*" in source.folder else source._replace(folder="")
    return Request("modules", repr(tuple(package)), one_constraint([version or ""]))


def provider_request(source: str, constraints: Iterable[str]) -> Request:
    return Request("providers", source, one_constraint(constraints))


def one_constraint(constraints: Iterable[str]) -> str:
    """The same text for the same clauses, in any order and spacing. A pin that meets the others stands alone."""
    clauses = sorted({"".join(part.split()) for text in constraints for part in text.split(",")} - {""})
    for pin in (clause.removeprefix("=").removeprefix("v") for clause in clauses):
        if (version := parse_version(pin)) and allows(version, *clauses):
            return pin if "-" in pin or "+" in pin else str(version)
    return ", ".join(clauses)


class Fetched:
    """It looks through `Files`, so a result that rests on it ends with the next fetch that matters to it."""

    def __init__(self, files: Files) -> None:
        self._files = files

    @functools.cached_property
    def root(self) -> Path | None:
        with contextlib.suppress(OSError):
            return cache_folder.folder_for("fetched").resolve()
        return None

    def module_folder(self, source: ModuleSource, version: str | None = None) -> Path | None:
        """Where a remote module is. `version` is the constraint as a call writes it."""
        if not (entry := self.entry(module_request(source, version))):
            return None
        folder = self._files.real(
            entry.folder / PACKAGE / entry.inner / ("" if "*" in source.folder else source.folder)
        )
        return folder if self._files.names_in(folder) else None

    def has_any(self, provider: str) -> bool:
        return bool(self.root and self._files.names_in(self.root / provider_request(provider, ()).choice.parent))

    def schemas(self, entry: Entry) -> ProviderSchemas | None:
        return _schemas(entry.folder / SCHEMAS, self._files.searched(stamp_of, entry.folder / SCHEMAS))

    def entry(self, request: Request) -> Entry | None:
        """None also for one that is damaged, which the next fetch replaces."""
        name = self._files.read_saved(self.root / request.choice) if self.root else None
        if not self.root or not isinstance(name, str) or not _ENTRY_NAME.fullmatch(name):
            return None
        folder = self.root / request.kind / name
        with contextlib.suppress(ValueError, TypeError):
            return Entry(folder, *map(str, json.loads(str(self._files.read_saved(folder / ABOUT)))))
        return None


@functools.lru_cache(maxsize=32)
def _schemas(path: Path, _stamp: object) -> ProviderSchemas | None:
    with contextlib.suppress(OSError, KeyError, ValueError, zipfile.BadZipFile):
        (members,) = read_archive(path.read_bytes()).values()
        return ProviderSchemas(members, is_bundled=False)
    return None
