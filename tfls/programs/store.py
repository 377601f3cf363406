"""Writes what `workspace/fetched.py` reads. Whoever reads, at any moment, sees all of an entry or none of it."""

import contextlib
import json
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from tfls import cache_folder
from tfls.workspace.fetched import ABOUT, CHOICES, Request, one_constraint
from tfls.workspace.layout import MANIFEST

_KINDS = ("modules", "providers")
_SECONDS_BETWEEN_TRIES = 0.2


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        # A name with a dot is passed over if the cache lies in a workspace, as some CI systems want.
        self.scratch = root / ".scratch"

    @contextlib.contextmanager
    def taken(self, waiting: Callable[[], None]) -> Iterator[None]:
        """For one process at a time. The system lifts the lock of one that is killed, and its leavings go here."""
        with open(self.root / "lock", "ab") as lock:
            while not _try_lock(lock.fileno()):
                waiting()
                time.sleep(_SECONDS_BETWEEN_TRIES)
            remove(self.scratch)
            for name in (*_KINDS, CHOICES, self.scratch.name):
                (self.root / name).mkdir(exist_ok=True)
            # By this file, all below it counts as downloaded, and so is never written to.
            (self.root / "modules" / MANIFEST).touch()
            yield

    def folder_of(self, request: Request, version: str) -> Path:
        return self.root / request.kind / cache_folder.digest((request.subject, version))

    def put(self, request: Request, version: str, draft: Path, inner: str = "") -> None:
        """`draft` is a folder in the scratch space, which becomes the entry."""
        folder = self.folder_of(request, version)
        (draft / ABOUT).write_text(json.dumps([version, inner]), "utf-8")
        self._discard(folder)
        draft.rename(folder)
        self.choose(request, version)

    def choose(self, request: Request, version: str) -> None:
        """The version also answers a later request for exactly that one."""
        for one in {request, request._replace(constraint=one_constraint([version]))}:
            (self.root / one.choice).parent.mkdir(exist_ok=True)
            cache_folder.write_whole(self.root / one.choice, self.folder_of(request, version).name.encode())

    def prune(self, needed: Collection[Path], room: int) -> int:
        """Removes entries that are not needed, the longest unused first, down to some bytes. Gives their number."""
        for folder in needed:
            os.utime(folder)
        entries = [path for kind in _KINDS for path in (self.root / kind).iterdir() if path.is_dir()]
        spare = sorted(set(entries) - set(needed), key=lambda folder: -folder.stat().st_mtime_ns)
        room -= sum(map(_size, needed)) if spare else 0
        removed = [folder for folder in spare if (room := room - _size(folder)) < 0]
        for folder in removed:
            self._discard(folder)
        names = {folder.name.encode() for folder in set(entries) - set(removed)}
        for choice in (self.root / CHOICES).glob("*/*") if removed else ():
            if choice.read_bytes() not in names:
                choice.unlink()
        return len(removed)

    def _discard(self, folder: Path) -> None:
        if folder.exists():
            remove(folder.rename(self.scratch / secrets.token_hex(8)))


def remove(folder: Path) -> None:
    """Never through a link. Git makes files read-only, which on Windows keeps them from being removed."""
    for path in folder.rglob("*") if sys.platform == "win32" and not folder.is_symlink() else ():
        with contextlib.suppress(OSError):
            path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _size(folder: Path) -> int:
    return sum(os.lstat(os.path.join(top, name)).st_size for top, _, names in os.walk(folder) for name in names)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
