"""The folder where tfls keeps what it can always compute again. It holds only data, is private, and is bounded."""

import contextlib
import hashlib
import json
import os
import re
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args

import platformdirs

from tfls import limits

Kind = Literal["results", "schemas", "grammar", "rules", "fetched"]

# `TFLS_CACHE_DIR` may hold other things, so only files with such a name are ever removed.
_ENTRY = re.compile(r"(?:[0-9a-f]{32}){1,2}(?:\..*)?")
_BLOCK_BYTES = 4096


def folder_for(kind: Kind) -> Path:
    """Raises `OSError` where it cannot be made, or belongs to another user."""
    folder = Path(os.environ.get("TFLS_CACHE_DIR") or platformdirs.user_cache_path("tfls"), kind)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def entry_for(kind: Kind, key: object) -> Path:
    """Raises `OSError`."""
    return folder_for(kind) / digest(key)


def digest(content: object) -> str:
    text = content if isinstance(content, str | bytes) else f"\0{content!r}"
    encoded = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hashlib.blake2b(encoded, digest_size=16).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Another process sees all of it or none. Raises `OSError`."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as draft:
        draft.write(content)
    os.replace(draft.name, path)


def store(kind: Kind, key: object, data: object) -> None:
    with contextlib.suppress(OSError):
        write_whole(entry_for(kind, key), zlib.compress(json.dumps(data, separators=(",", ":")).encode(), level=1))


def load(kind: Kind, key: object, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """None for what is missing or damaged."""
    try:
        return json.loads(zlib.decompress(entry_for(kind, key).read_bytes()), object_hook=object_hook)
    except (OSError, zlib.error, ValueError, KeyError, TypeError):
        return None


def trim() -> None:
    """Removes the entries that were written longest ago, down to the limit."""
    with contextlib.suppress(OSError):
        entries = [entry for kind in get_args(Kind) for entry in os.scandir(folder_for(kind))]
        room = limits.CACHED_BYTES
        for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
            if _ENTRY.fullmatch(entry.name) and (room := room - max(entry.stat().st_size, _BLOCK_BYTES)) < 0:
                os.unlink(entry)
