"""Where tfls keeps what it can always compute again."""

import contextlib
import os
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    """A folder in the user's cache. It may not exist where the home folder is read-only."""
    folder = Path(os.environ.get("TFLS_CACHE_DIR") or platformdirs.user_cache_path("tfls"), name)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
