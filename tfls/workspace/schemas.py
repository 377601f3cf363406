"""Where a provider schema comes from: the user's file, the user's command, or the bundled store, in that order."""

import contextlib
import functools
import hashlib
import io
import threading
import zipfile
from collections.abc import Callable
from pathlib import Path

from tfls import __version__
from tfls.cache import cache_folder
from tfls.schemas.archive import BUNDLED, SchemaArchive, pack
from tfls.schemas.command import locked_schemas
from tfls.workspace.files import stamp_of

COMMAND_FAILED = "cannot get provider schemas"


def bundled_archive(name: str) -> SchemaArchive | None:
    archive = _bundled_archives().get(name.partition("::")[0].partition("_")[0])
    return archive() if archive else None


@functools.cache
def _bundled_archives() -> dict[str, Callable[[], SchemaArchive]]:
    return {path.stem: functools.cache(functools.partial(SchemaArchive, path, True)) for path in BUNDLED.glob("*.zip")}


class OwnSchemas:
    """The user's schemas, packed once and then kept in the cache. A source that fails is reported and left out.

    With `on_ready` set, a command runs in the background, and that is called from its thread once it has ended.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._archives: dict[str, SchemaArchive | None] = {}
        self.on_ready: Callable[[], None] | None = None

    def from_file(self, path: Path) -> SchemaArchive | None:
        def read() -> bytes:
            if not path.is_file():
                raise ValueError("there is no such file")
            return path.read_bytes()

        key = f"{path} {stamp_of(path)}"
        if key not in self._archives:
            self._load(key, read, f"cannot use the schemas in {path}")
        return self._archives[key]

    def from_command(self, command: str, lock_file: Path, lock_text: str) -> SchemaArchive | None:
        def load() -> None:
            failure = f"{COMMAND_FAILED} for {lock_file.parent}, so the bundled ones are used"
            self._load(key, lambda: locked_schemas(command, lock_file, lock_text), failure)
            if self.on_ready:
                self.on_ready()

        key = f"{command} {lock_text}"
        if key not in self._archives:
            self._archives[key] = None
            if self.on_ready:
                threading.Thread(target=load, daemon=True).start()
            else:
                load()
        return self._archives[key]

    def _load(self, key: str, read: Callable[[], bytes], failure: str) -> None:
        digest = hashlib.sha256(f"{__version__} {key}".encode(errors="replace")).hexdigest()
        cached = cache_folder("schemas") / f"{digest}.zip"
        with contextlib.suppress(OSError, zipfile.BadZipFile):
            self._archives[key] = SchemaArchive(cached, is_bundled=False)
            return
        try:
            packed = pack(read())
        except (OSError, ValueError) as error:
            self._archives[key] = None
            self._report(f"{failure}: {error}")
            return
        self._archives[key] = SchemaArchive(io.BytesIO(packed), is_bundled=False)
        with contextlib.suppress(OSError):
            cached.write_bytes(packed)
