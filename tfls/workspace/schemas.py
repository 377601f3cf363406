"""The user's own provider schemas, from a file."""

import contextlib
import zipfile
from collections.abc import Callable
from pathlib import Path

from tfls import __version__, cache_folder
from tfls.schemas.archive import Members, ProviderSchemas, read_archive
from tfls.schemas.packing import FORMAT, pack
from tfls.workspace.files import Files, stamp_of


class OwnSchemas:
    """The user's schemas, packed once and then kept in the cache. A file that fails is reported and left out."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._archives: dict[str, dict[str, ProviderSchemas]] = {}

    def from_file(self, path: Path, files: Files) -> dict[str, ProviderSchemas]:
        key = f"{path} {files.searched(stamp_of, path)}"
        if key not in self._archives:
            try:
                found = _cached(path).items()
                self._archives[key] = {source: ProviderSchemas(members, is_bundled=False) for source, members in found}
            except (OSError, ValueError) as error:
                self._archives[key] = {}
                self._report(f"cannot use the schemas in {path}: {error}")
        return self._archives[key]


def _cached(path: Path) -> dict[str, Members]:
    if not path.is_file():
        raise ValueError("there is no such file")
    content = path.read_bytes()
    key = __version__, FORMAT, cache_folder.digest(content)
    with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile):
        return read_archive(cache_folder.entry_for("schemas", key).read_bytes())
    packed = pack(content, with_descriptions=True)
    with contextlib.suppress(OSError):
        cache_folder.write_whole(cache_folder.entry_for("schemas", key), packed)
        cache_folder.trim()
    return read_archive(packed)
