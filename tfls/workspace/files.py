"""The text of files: an editor's buffer where there is one, and else what is on disk."""

import contextlib
import functools
import os
import stat
from collections.abc import Callable, Hashable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from tfls import limits
from tfls.workspace.answers import Answers
from tfls.workspace.layout import file_names
from tfls.workspace.searches import search

BOM = "\ufeff"

# A function that `@search` has listed, with its arguments: paths, strings and tuples of them.
Question = tuple[Any, ...]

_Arguments = TypeVarTuple("_Arguments")
_Answer = TypeVar("_Answer")
_Stamp = tuple[int, int, int, int] | None


class Unreadable(NamedTuple):
    reason: str
    is_missing: bool = False
    is_past_limit: bool = False
    is_encrypted: bool = False


def canonical(path: Path) -> Path:
    """The path with links among its folders resolved. A linked file still belongs to the folder that it is in."""
    return Path(os.path.realpath(path)) if os.path.isdir(path) else Path(os.path.realpath(path.parent), path.name)


class Files:
    """Takes canonical paths. What was read from disk is remembered until `poll` finds it changed."""

    def __init__(self) -> None:
        self.revision = 0
        self.disk_revision = 0
        # How often the disk was seen to change, or what was read from it was forgotten.
        self.changes = 0
        self.buffers: dict[Path, str] = {}
        self._texts: dict[Path, tuple[_Stamp, str | Unreadable]] = {}
        self._made_up: dict[Path, str] = {}
        self._listings: dict[Path, list[str]] = {}
        self._searches: dict[Question, Any] = {}
        self._asked: dict[Question, object] | None = None
        self._answers = Answers(self.revision)

    def read(self, path: Path) -> str | Unreadable:
        text = self.buffers.get(path)
        if text is None:
            return self.read_saved(path)
        self._answers.note(path)
        return text if len(text) <= limits.FILE_BYTES else TOO_LARGE

    def read_saved(self, path: Path) -> str | Unreadable:
        if path in self._made_up:
            return self._made_up[path]
        if path not in self._texts:
            self._texts[path] = stamp_of(path), self.stored(path)
        return self.noted((read_text, path), self._texts[path][1])

    def made_up(self, path: Path, text: str) -> Path:
        """For a file that a tool would write. Its path must lie below a real file's, and be for this text alone."""
        self._made_up[path] = text
        return path

    def writer_of(self, path: Path) -> Path | None:
        return path.parents[1] if path in self._made_up else None

    def bom(self, path: Path) -> str:
        """What the file on disk has before its text."""
        return BOM * self.searched(has_bom, path)

    def real(self, path: Path) -> Path:
        """Where a path leads, through every link."""
        return self.searched(real_path, path)

    def upwards(self, folder: Path, *names: str) -> Iterator[tuple[Path, str | Unreadable]]:
        """The files of these names that exist at or above a folder, nearest first."""
        for path in _candidates(folder, names):
            text = self.read(path)
            if isinstance(text, str) or not text.is_missing:
                yield path, text

    def names_in(self, folder: Path) -> list[str]:
        """The files of a folder, with those that exist only as buffers."""
        if folder not in self._listings:
            self._listings[folder] = self.listed(folder)
        saved = self.noted((file_names, folder), self._listings[folder])
        return sorted({*saved, *(path.name for path in self.buffers if path.parent == folder)})

    def searched(self, look: Callable[[*_Arguments], _Answer], *arguments: *_Arguments) -> _Answer:
        """The result of any other look at the disk, which only `poll` repeats."""
        if (question := (look, *arguments)) not in self._searches:
            self._searches[question] = self.looked(question)
        return cast(_Answer, self.noted(question, self._searches[question]))

    def stored(self, path: Path) -> str | Unreadable:
        """This and the next two are where the disk is met. They remember and note nothing."""
        return read_text(path)

    def listed(self, folder: Path) -> list[str]:
        return file_names(folder)

    def looked(self, question: Question) -> object:
        return question[0](*question[1:])

    def folders_that_are_gone(self) -> list[Path]:
        """Those with modules that a walk of the disk would miss."""
        return []

    def noted(self, question: Question, answer: _Answer) -> _Answer:
        if self._asked is not None:
            self._asked[question] = answer
        return answer

    @contextlib.contextmanager
    def noting(self) -> Iterator[Mapping[Question, object]]:
        """Gathers what is asked of the disk meanwhile. A new revision has all that is remembered ask again.

        Only what is `derived` outlasts that, since it keeps its questions.
        """
        self._current_answers().follow_edit(None)
        self.revision += 1
        self.disk_revision += 1
        self._asked = asked = dict[Question, object]()
        try:
            yield asked
        finally:
            self._asked = None

    def set_buffer(self, path: Path, text: str | None) -> None:
        """None goes back to the disk."""
        if text != self.buffers.get(path):
            if text is not None and path in self.buffers:
                self._current_answers().follow_edit(path)
            self.revision += 1
            if text is None:
                del self.buffers[path]
            else:
                self.buffers[path] = text

    @contextlib.contextmanager
    def overlay(self, texts: Mapping[Path, str] | None = None) -> Iterator[None]:
        """For every "what if": these texts, and any buffer that is set meanwhile, hold only inside the `with`."""
        before = dict(self.buffers)
        try:
            for path, text in (texts or {}).items():
                self.set_buffer(path, text)
            yield
        finally:
            for path in {*before, *self.buffers}:
                self.set_buffer(path, before.get(path))

    def has_changed_in(self, folder: Path) -> bool:
        """Whether `poll` would find a change among a folder's own files. It costs no more in a larger workspace."""
        if (names := self._listings.get(folder)) is None:
            return False
        read = (path for name in names if (path := folder / name) in self._texts)
        return file_names(folder) != names or any(stamp_of(path) != self._texts[path][0] for path in read)

    def poll(self) -> bool:
        """Forgets whatever has changed on disk, and says whether anything has."""
        texts = [path for path, (stamp, _) in self._texts.items() if stamp_of(path) != stamp]
        listings = [folder for folder, names in self._listings.items() if file_names(folder) != names]
        for path in texts:
            del self._texts[path]
        for folder in listings:
            del self._listings[folder]
        searches = [asked for asked, found in self._searches.items() if asked[0](*asked[1:]) != found]
        for question in searches:
            del self._searches[question]
        self.revision += bool(texts or listings or searches)
        self.disk_revision += bool(texts or listings)
        self.changes += bool(texts or listings or searches)
        return bool(texts or listings or searches)

    def remembered(self, question: Hashable, answer: Callable[[], _Answer]) -> _Answer:
        """An answer that holds until the revision grows."""
        return self._current_answers().get(question, answer, None)

    def derived(self, question: Hashable, answer: Callable[[], _Answer]) -> _Answer:
        """An answer that goes by files and other answers alone. It outlasts edits of buffers that it did not read."""
        if self._asked is None:
            return self._current_answers().get(question, answer)
        found, asked = self._current_answers().get((question,), lambda: self._with_questions(answer))
        self._asked |= asked
        return found

    def _with_questions(self, answer: Callable[[], _Answer]) -> tuple[_Answer, dict[Question, object]]:
        outer, asked = self._asked, dict[Question, object]()
        self._asked = asked
        try:
            return answer(), asked
        finally:
            self._asked = outer

    def forget(self) -> None:
        self._texts.clear()
        self._listings.clear()
        self._searches.clear()
        self.changes += 1
        self.disk_revision += 1
        self.revision += 1
        self._answers = Answers(self.revision)

    def _current_answers(self) -> Answers:
        if self._answers.revision != self.revision:
            self._answers = Answers(self.revision)
        return self._answers


# Those of git-crypt, transcrypt and Ansible Vault.
_CIPHER_HEADERS = ("\0GITCRYPT", "U2FsdGVkX1", "$ANSIBLE_VAULT;")
_SOPS_MARK = '"mac": "ENC[AES256_GCM,'
TOO_LARGE = Unreadable(f"it is larger than the limit of {limits.FILE_BYTES >> 20} MB", is_past_limit=True)


@functools.lru_cache(maxsize=256)
def _candidates(folder: Path, names: tuple[str, ...]) -> list[Path]:
    return [parent / name for parent in (folder, *folder.parents) for name in names]


@search
def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


@search
def has_bom(path: Path) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(3) == BOM.encode()
    return False


@search
def read_text(path: Path) -> str | Unreadable:
    """Without a BOM, as an editor has it."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return Unreadable("it is not a regular file")
        if status.st_size > limits.FILE_BYTES:
            return TOO_LARGE
        return text_in(path, path.read_bytes())
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        return Unreadable(reason, is_missing=isinstance(error, FileNotFoundError | NotADirectoryError))


def text_in(path: Path, content: bytes) -> str | Unreadable:
    text = decoded(content).removeprefix(BOM)
    is_encrypted = text.startswith(_CIPHER_HEADERS) or (".tfvars" in path.name and _SOPS_MARK in text)
    return Unreadable("it is encrypted", is_encrypted=True) if is_encrypted else text


@search
def read_bytes(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        return path.read_bytes() if path.is_file() and path.stat().st_size <= limits.DATA_FILE_BYTES else None
    return None


@search
def stamp_of(path: Path) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
