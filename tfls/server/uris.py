"""Between `file:` URIs and paths."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tfls.workspace.files import canonical

_DRIVE = re.compile(r"/([A-Za-z]):")


def path_of(uri: str) -> Path | None:
    """The canonical path, or None for a URI that names no file, such as that of a git revision."""
    spelled = spelled_path(uri)
    return canonical(Path(spelled)) if spelled else None


def spelled_path(uri: str, is_windows: bool = os.name == "nt") -> str | None:
    try:
        parts = urlsplit(uri, allow_fragments=False)
    except ValueError:
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if parts.scheme != "file" or not path or "\0" in path:
        return None
    if parts.netloc not in ("", "localhost"):
        return f"//{parts.netloc}{path}"
    # Editors differ in the case of a drive's letter, and in whether they escape its colon.
    if drive := _DRIVE.match(path):
        return f"{'' if is_windows else '/'}{drive[1].upper()}:{path[drive.end() :]}"
    return path
