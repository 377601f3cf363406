"""The files that a pattern of `fileset` matches."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls import limits

_ALTERNATIVES = re.compile(r"\{([^{}/]*)\}")
_CLASS = re.compile(r"\[\^?[^]!\[/][^]\[/]*\]")
_WILDCARD = re.compile(r"[*?\[]")
_MOST_ALTERNATIVES = 64


class _UnknownError(Exception):
    pass


def matching_files(root: Path, pattern: str, may_read: Callable[[Path], bool]) -> tuple[str, ...] | limits.Limit | None:
    """Paths from `root`. None if the search leaves what may be read, or has a rare kind of pattern."""
    search = _Search(may_read)
    try:
        plain = [os.path.normpath(choice.lstrip("/")) for choice in _expanded(pattern)]
        found = {path for choice in plain for path in search.under(root, Path(choice).parts)}
    except limits.LimitError as error:
        return error.limit
    except (_UnknownError, OSError):
        return None
    return tuple(sorted({Path(os.path.relpath(path, root)).as_posix() for path in found}))


def _expanded(pattern: str) -> list[str]:
    first, *pieces = _ALTERNATIVES.split(pattern)
    choices = [first]
    for listed, following in zip(pieces[::2], pieces[1::2], strict=True):
        choices = [start + choice + following for start in choices for choice in listed.split(",")]
        if len(choices) > _MOST_ALTERNATIVES:
            raise _UnknownError
    if any(re.search(r"[\\\[{}\0]", _CLASS.sub("", choice)) or "\\" in choice for choice in choices):
        raise _UnknownError
    return choices


class _Search:
    """Like Terraform, it matches hidden files and follows links."""

    def __init__(self, may_read: Callable[[Path], bool]) -> None:
        self._may_read = may_read
        self._allowance = limits.LISTED_ENTRIES

    def under(self, path: Path, steps: tuple[str, ...]) -> Iterator[Path]:
        if not steps:
            yield from [path] if self._readable(path).is_file() else []
        elif not _WILDCARD.search(steps[0]):
            yield from self.under(path / steps[0], steps[1:])
        elif steps[0] == "**":
            yield from self.under(path, steps[1:] or ("*",))
            for entry in self._entries(path):
                yield from self.under(Path(entry), steps) if entry.is_dir() else ()
        else:
            for entry in self._entries(path):
                if fnmatch.fnmatchcase(entry.name, steps[0].replace("[^", "[!")):
                    yield from self.under(Path(entry), steps[1:])

    def _entries(self, folder: Path) -> Iterator[os.DirEntry[str]]:
        if not self._readable(folder).is_dir():
            return
        with os.scandir(folder) as entries:
            for entry in entries:
                self._allowance -= 1
                if self._allowance < 0:
                    raise limits.LimitError("data files")
                yield entry

    def _readable(self, path: Path) -> Path:
        if not self._may_read(Path(os.path.realpath(path))):
            raise _UnknownError
        return path
