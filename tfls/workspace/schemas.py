"""The user's own provider schemas, from a file or from a command."""

import contextlib
import threading
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls import __version__, cache_folder
from tfls.schemas.archive import ProviderSchemas, read_archive
from tfls.schemas.command import locked_schemas
from tfls.schemas.packing import FORMAT, pack
from tfls.workspace.files import Files, stamp_of
from tfls.workspace.layout import data_folder
from tfls.workspace.lock_file import LockFile
from tfls.workspace.settings import COMMAND_FAILED


class OwnSchemas:
    """The user's schemas, packed once and then kept in the cache. A source that fails is reported and left out.

    With `on_ready` set, a command runs in the background, and that is called from its thread once it has ended.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._archives: dict[str, dict[str, ProviderSchemas]] = {}
        self.on_ready: Callable[[], None] | None = None

    def from_file(self, path: Path, files: Files) -> dict[str, ProviderSchemas]:
        key = f"{path} {files.searched(stamp_of, path)}"
        if key not in self._archives:
            with self._reporting(key, f"cannot use the schemas in {path}"):
                if not path.is_file():
                    raise ValueError("there is no such file")
                content = path.read_bytes()
                self._archives[key] = _cached(cache_folder.digest(content), lambda: content)
        return self._archives[key]

    def from_command(self, command: str, lock: LockFile) -> dict[str, ProviderSchemas]:
        def load() -> None:
            with self._reporting(key, f"{COMMAND_FAILED} for {lock.path.parent}, so the bundled ones are used"):
                self._archives[key] = _cached(
                    key, lambda: locked_schemas(command, lock.path, lock.versions, data_folder())
                )
            if self.on_ready:
                self.on_ready()

        key = f"{command} {lock.text}"
        if key not in self._archives:
            self._archives[key] = {}
            if self.on_ready:
                threading.Thread(target=load, daemon=True).start()
            else:
                load()
        return self._archives[key]

    @contextlib.contextmanager
    def _reporting(self, key: str, failure: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            self._archives[key] = {}
            self._report(f"{failure}: {error}")


def _cached(key: str, read: Callable[[], bytes]) -> dict[str, ProviderSchemas]:
    full_key = __version__, FORMAT, key
    with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile):
        return read_archive(cache_folder.entry_for("schemas", full_key).read_bytes(), is_bundled=False)
    packed = pack(read(), with_descriptions=True)
    with contextlib.suppress(OSError):
        cache_folder.write_whole(cache_folder.entry_for("schemas", full_key), packed)
        cache_folder.trim()
    return read_archive(packed, is_bundled=False)
