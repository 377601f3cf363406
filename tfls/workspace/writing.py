"""Writes a fixed file so that nothing is lost: not to a crash, and not of someone else's newer edit."""

import codecs
import os
import shutil
import tempfile
from pathlib import Path

from tfls.workspace.files import read_text


class WriteRefusedError(Exception):
    pass


def replace_text(path: Path, before: str | None, after: str, *, keeps_bom: bool = True) -> None:
    """`before` is the text that the edits were made for, or None for a new file. Raises `WriteRefusedError`."""
    target = Path(os.path.realpath(path))
    try:
        if before is None:
            with target.open("xb") as file:
                file.write(after.encode())
        elif read_text(target) != before:
            raise WriteRefusedError("it changed on disk since it was read")
        elif not os.access(target, os.W_OK):
            raise WriteRefusedError("it is read-only")
        else:
            has_bom = keeps_bom and target.read_bytes().startswith(codecs.BOM_UTF8)
            _overwrite(target, after.encode("utf-8-sig" if has_bom else "utf-8"))
    except OSError as error:
        raise WriteRefusedError((error.strerror or str(error)).lower()) from error


def _overwrite(target: Path, content: bytes) -> None:
    status = target.stat()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tfls")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        shutil.copymode(target, draft)
    except OSError:
        draft.unlink()
        raise
    drafted = draft.stat()
    if status.st_nlink == 1 and (drafted.st_uid, drafted.st_gid) == (status.st_uid, status.st_gid):
        draft.replace(target)
        return
    # A rename would part the file from its hard links or its owner. The draft stays until the copy is whole.
    shutil.copyfile(draft, target)
    draft.unlink()
