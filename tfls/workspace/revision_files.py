"""The files as an earlier revision has them, at their present paths, so that a value made of a path is the same."""

import contextlib
import functools
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tfls.workspace import layout, searches
from tfls.workspace.files import BOM, TOO_LARGE, Files, Question, Unreadable, has_bom, read_bytes, real_path, text_in
from tfls.workspace.tfvars_files import globbed
from tfls.workspace.workspace_files import files_within, is_file

_MISSING = Unreadable("no such file or directory", is_missing=True)
_MOST_LINKS = 40


class Stored(NamedTuple):
    """A file in a revision. Its `content` is where it leads if it `is_link`.

    That is None if it is too large, or if it `is_absent` from a partial clone.
    """

    content: bytes | None
    is_link: bool = False
    is_absent: bool = False


class RevisionFiles(Files):
    """`earlier` has each file that differs from the disk, or None for one that the revision lacks.

    Any other file is read from the disk, and so is what git ignores: local tfvars and installed modules.
    """

    def __init__(self, top: Path, earlier: Mapping[Path, Stored | None]) -> None:
        super().__init__()
        self.read_in_vain: set[Path] = set()
        self._top = top
        self._earlier = earlier
        self._by_folder: dict[Path, list[Path]] = {}
        for path in earlier:
            self._by_folder.setdefault(path.parent, []).append(path)
        self._gone = [path for path, stored in earlier.items() if stored and not os.path.lexists(path)]
        self._links = {path for path, stored in earlier.items() if (stored and stored.is_link) or path.is_symlink()}

    def stored(self, path: Path) -> str | Unreadable:
        if (real := self._real(path)) not in self._earlier:
            return super().stored(real)
        stored = self._read(real)
        return _MISSING if not stored else TOO_LARGE if stored.content is None else text_in(path, stored.content)

    def listed(self, folder: Path) -> list[str]:
        differing = self._by_folder.get(folder, ())
        names = {*super().listed(folder), *(path.name for path in differing)}
        return sorted(names - {path.name for path in differing if not self._earlier[path]})

    def folders_that_are_gone(self) -> list[Path]:
        return [*dict.fromkeys(path.parent for path in self._gone if layout.makes_a_module(path.name))]

    def looked(self, question: Question) -> object:
        look, path = question[0], question[1] if question[1:] else None
        if look in (layout.tfvars_below, layout.terragrunt_files, globbed, files_within):
            return self._listing(question)
        if not isinstance(path, Path):
            return super().looked(question)
        if look is real_path:
            return self._real(path)
        if look is searches.is_folder:
            return super().looked(question) or any(path in gone.parents for gone in self._gone)
        if look is searches.is_link and path in self._earlier:
            return bool((link := self._earlier[path]) and link.is_link)
        if look not in (has_bom, read_bytes, is_file, searches.is_entry) or self._real(path) not in self._earlier:
            return super().looked(question)
        stored = self._read(self._real(path)) if look is read_bytes else self._earlier[self._real(path)]
        content = stored and stored.content
        return (
            content
            if look is read_bytes
            else (content or b"").startswith(BOM.encode())
            if look is has_bom
            else bool(stored)
        )

    def _read(self, path: Path) -> Stored | None:
        if (stored := self._earlier[path]) and stored.is_absent:
            self.read_in_vain.add(path)
        return stored

    def _real(self, path: Path) -> Path:
        for _ in range(_MOST_LINKS if self._links else 0):
            path = Path(os.path.normpath(path))
            link = next((at for at in (*reversed(path.parents), path) if at in self._links or at.is_symlink()), None)
            stored = self._earlier.get(link) if link else None
            if not link or (link in self._earlier and not (stored and stored.is_link)):
                return path
            path = (
                link.parent
                / (os.fsdecode(stored.content or b"") if stored else os.readlink(link))
                / path.relative_to(link)
            )
        return real_path(path)

    def _listing(self, question: Question) -> object:
        """What the disk gives, less the files that are new. Those that are gone are found among empty stand-ins."""
        found = super().looked(question)
        if not isinstance(found, list | tuple):
            return found
        kept = [one for one in found if self._earlier.get(Path(os.path.normpath(question[1] / one)), True)]
        return type(found)(sorted({*kept, *self._among_the_gone(question)}))

    def _among_the_gone(self, question: Question) -> Iterator[Any]:
        if not self._gone or not question[1].is_relative_to(self._top):
            return
        scratch = self._stand_ins
        inside = (isinstance(one, Path) and one.is_relative_to(self._top) for one in question)
        _, *arguments = (
            scratch / one.relative_to(self._top) if is_in else one for one, is_in in zip(question, inside, strict=True)
        )
        if (start := Path(os.path.normpath(arguments[0]))).is_relative_to(scratch):
            with contextlib.suppress(OSError):
                start.mkdir(parents=True, exist_ok=True)
        found = question[0](start, *arguments[1:])
        for one in found if isinstance(found, list | tuple) else ():
            yield self._top / one.relative_to(scratch) if isinstance(one, Path) else one

    @functools.cached_property
    def _stand_ins(self) -> Path:
        scratch = real_path(Path(tempfile.mkdtemp()))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        for path in (scratch / gone.relative_to(self._top) for gone in self._gone):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return scratch
