"""Where tfls keeps what it can always compute again."""

import contextlib
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    """A folder in the user's cache. It may not exist where the home folder is read-only."""
    folder = platformdirs.user_cache_path("tfls") / name
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
