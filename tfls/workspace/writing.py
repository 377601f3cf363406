"""Writes files so that nothing is lost: not to a crash or a full disk, and not of someone else's newer edit."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from tfls.workspace.files import BOM, has_bom, read_text


class WriteRefusedError(Exception):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.path = path


def is_link_out_of(roots: Iterable[Path], path: Path) -> bool:
    return path.is_symlink() and not any(map(Path(os.path.realpath(path)).is_relative_to, roots))


def replace_text(path: Path, before: str | None, after: str, roots: Iterable[Path], *, keeps_bom: bool = True) -> None:
    """`before` is the text that the edits were made for, or None for a new file. Raises `WriteRefusedError`."""
    target = Path(os.path.realpath(path))
    if is_link_out_of(roots, path):
        raise WriteRefusedError(path, "it is a link to a file outside the workspace")
    if os.path.lexists(target) if before is None else read_text(target) != before:
        raise WriteRefusedError(path, "it changed on disk since it was read")
    if before is not None and not os.access(target, os.W_OK):
        raise WriteRefusedError(path, "it is read-only")
    content = (BOM * (keeps_bom and has_bom(target)) + after).encode(errors="surrogateescape")
    try:
        _write(target, content, None if before is None else target.stat())
    except OSError as error:
        raise WriteRefusedError(path, (error.strerror or str(error)).lower()) from error


def replace_texts(changes: Mapping[Path, tuple[str | None, str]], roots: Sequence[Path]) -> None:
    """Each file from its text before to its text after, or else none of them. Raises `WriteRefusedError`."""
    with contextlib.ExitStack() as undoing:
        for path, (before, after) in changes.items():
            replace_text(path, before, after, roots)
            undoing.callback(path.unlink if before is None else partial(replace_text, path, after, before, roots))
        undoing.pop_all()


def _write(target: Path, content: bytes, status: os.stat_result | None) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.tfls")
    try:
        # A draft of a file that others may not read is not theirs to read either.
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if status else 0o666)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if status is None:
            draft.replace(target)
        elif status.st_nlink == 1 and (draft.stat().st_uid, draft.stat().st_gid) == (status.st_uid, status.st_gid):
            shutil.copymode(target, draft)
            draft.replace(target)
        else:
            _write_in_place(target, content)
    finally:
        draft.unlink(missing_ok=True)


def _write_in_place(target: Path, content: bytes) -> None:
    """A rename would part the file from its hard links or its owner. A failure puts the old text back."""

    def overwrite(whole: bytes) -> None:
        with target.open("r+b") as file:
            file.write(whole)
            file.truncate()
            os.fsync(file.fileno())

    old = target.read_bytes()
    try:
        overwrite(content)
    except BaseException:
        overwrite(old)
        raise
