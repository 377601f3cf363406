"""The user's own provider schemas, from a file or from a command."""

import contextlib
import hashlib
import threading
import zipfile
from collections.abc import Callable
from pathlib import Path

from tfls import __version__
from tfls.cache import cache_folder
from tfls.schemas.archive import ProviderSchemas, read_archive
from tfls.schemas.command import locked_schemas
from tfls.schemas.packing import FORMAT, pack
from tfls.workspace.files import Files, stamp_of
from tfls.workspace.layout import data_folder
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
        def read() -> bytes:
            if not path.is_file():
                raise ValueError("there is no such file")
            return path.read_bytes()

        key = f"{path} {files.searched(stamp_of, path)}"
        if key not in self._archives:
            self._load(key, read, f"cannot use the schemas in {path}")
        return self._archives[key]

    def from_command(self, command: str, lock_file: Path, lock_text: str) -> dict[str, ProviderSchemas]:
        def load() -> None:
            failure = f"{COMMAND_FAILED} for {lock_file.parent}, so the bundled ones are used"
            self._load(key, lambda: locked_schemas(command, lock_file, lock_text, data_folder()), failure)
            if self.on_ready:
                self.on_ready()

        key = f"{command} {lock_text}"
        if key not in self._archives:
            self._archives[key] = {}
            if self.on_ready:
                threading.Thread(target=load, daemon=True).start()
            else:
                load()
        return self._archives[key]

    def _load(self, key: str, read: Callable[[], bytes], failure: str) -> None:
        digest = hashlib.sha256(f"{__version__} {FORMAT} {key}".encode(errors="replace")).hexdigest()
        cached = cache_folder("schemas") / f"{digest}.zip"
        with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile):
            self._archives[key] = read_archive(cached.read_bytes(), is_bundled=False)
            return
        try:
            packed = pack(read(), with_descriptions=True)
        except (OSError, ValueError) as error:
            self._archives[key] = {}
            self._report(f"{failure}: {error}")
            return
        self._archives[key] = read_archive(packed, is_bundled=False)
        with contextlib.suppress(OSError):
            cached.write_bytes(packed)
