"""The files as the client knows them: its URIs, its versions and its positions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.language import file_kinds
from tfls.server import positions, uris
from tfls.server.positions import Position
from tfls.syntax.differences import Difference
from tfls.syntax.source import Lines
from tfls.workspace.files import Files, Unreadable, read_text, stamp_of


class Opened(NamedTuple):
    uri: str
    version: int


class TextChange(NamedTuple):
    """With no `ends`, it replaces the whole text."""

    text: str
    ends: tuple[Position, Position] | None = None


class Documents:
    """Takes and gives canonical paths, and offsets in characters."""

    def __init__(self, files: Files) -> None:
        self.encoding = "utf-16"
        self.takes_versions = False
        self.opened: dict[Path, Opened] = {}
        self._files = files
        self._paths: dict[str, Path] = {}
        self._folder_spellings: dict[Path, Path] = {}
        self._lines: dict[Path, Lines] = {}
        self._on_disk: dict[Path, tuple[object, object]] = {}
        # The text of each unchanged tab whose file has been deleted. It is no longer part of its module.
        self._deleted: dict[Path, str] = {}

    def copy(self, files: Files) -> "Documents":
        """For another thread to answer from, whatever is edited meanwhile. `files` has the same buffers."""
        other = Documents(files)
        other.encoding, other.takes_versions, other.opened = self.encoding, self.takes_versions, dict(self.opened)
        other._paths, other._deleted = dict(self._paths), dict(self._deleted)
        other._folder_spellings = dict(self._folder_spellings)
        return other

    def open(self, uri: str, version: int, text: str) -> Path | None:
        """None for a document that is not ours: one that is no file, or JSON that is not Terraform's."""
        path = uris.path_of(uri)
        if path is None or (path.suffix == ".json" and not file_kinds.is_terraform(path.name)):
            return None
        self._paths[uri] = path
        self.opened[path] = Opened(uri, version)
        self.note_spelling(uri.rpartition("/")[0])
        self._deleted.pop(path, None)
        self._files.set_buffer(path, text)
        self._on_disk[path] = stamp_of(path), read_text(path)
        return path

    def change(self, uri: str, version: int, changes: Sequence[TextChange]) -> Path | None:
        path = self._paths.get(uri)
        if path is None:
            return None
        if path in self._deleted:
            self._files.set_buffer(path, self._deleted.pop(path))
        for text, ends in changes:
            if ends:
                start, end = sorted(self.offset(path, position) for position in ends)
                earlier = self.lines(path)
                edited = "".join((earlier.text[:start], text, earlier.text[end:]))
                self._files.set_buffer(path, edited)
                self._lines[path] = Lines(edited, earlier, Difference(start, end, start + len(text)))
            else:
                self._files.set_buffer(path, text)
        self.opened[path] = Opened(uri, version)
        return path

    def close(self, uri: str) -> Path | None:
        """A file may be open under two URIs, through a link, and is closed with the last of them."""
        path = self._paths.pop(uri, None)
        if path is None or path in self._paths.values():
            return None
        del self.opened[path], self._on_disk[path]
        self._deleted.pop(path, None)
        self._lines.clear()
        self._files.set_buffer(path, None)
        return path

    def follow_disk(self) -> list[Path]:
        """Returns the open files that have left their module or come back to it."""
        moved = []
        for path, (stamp, text) in self._on_disk.items():
            if (now := stamp_of(path)) == stamp:
                continue
            self._on_disk[path] = now, read_text(path)
            if now is None and text == self._files.buffers.get(path):
                self._deleted[path] = self._files.buffers[path]
                self._files.set_buffer(path, None)
                moved.append(path)
            elif path in self._deleted:
                self._files.set_buffer(path, self._deleted.pop(path))
                moved.append(path)
        return moved

    def has_changed_on_disk(self, path: Path) -> bool:
        """Since the last `follow_disk`."""
        return path in self._on_disk and stamp_of(path) != self._on_disk[path][0]

    def is_saved(self, path: Path) -> bool:
        """Whether its module has it as the disk does, as of the last `follow_disk`."""
        return path not in self._files.buffers or self._on_disk[path][1] == self._files.buffers[path]

    def saved_text(self, path: Path) -> object:
        """Of an open file that is as the disk has it."""
        return self._on_disk[path][1] if path in self._files.buffers and self.is_saved(path) else None

    def note_spelling(self, folder_uri: str) -> None:
        """Remembers by which links the client reaches a folder, so that it is not sent to the same file by others."""
        spelled, real = uris.spelled_path(folder_uri), uris.path_of(folder_uri)
        if spelled and real:
            self._folder_spellings[real] = Path(spelled)

    def path(self, uri: str) -> Path | None:
        path = self._paths.get(uri) or uris.path_of(uri)
        return path if path and (path.suffix != ".json" or file_kinds.is_terraform(path.name)) else None

    def uri(self, path: Path) -> str:
        if path in self.opened:
            return self.opened[path].uri
        folder = next((folder for folder in path.parents if folder in self._folder_spellings), None)
        return (self._folder_spellings[folder] / path.relative_to(folder) if folder else path).as_uri()

    def version(self, path: Path) -> int | None:
        return self.opened[path].version if path in self.opened else None

    def offset(self, path: Path, position: Position) -> int:
        return positions.offset_of(self.lines(path), position, self.encoding)

    def position(self, path: Path, offset: int) -> Position:
        return positions.position_of(self.lines(path), offset, self.encoding)

    def is_missing(self, path: Path) -> bool:
        text = self._files.read(path)
        return isinstance(text, Unreadable) and text.is_missing

    def lines(self, path: Path) -> Lines:
        text = self._files.buffers.get(path, self._deleted.get(path))
        if text is None:
            text = saved if isinstance(saved := self._files.read_saved(path), str) else ""
        if path not in self._lines or self._lines[path].text != text:
            self._lines[path] = Lines(text, self._lines.get(path))
        return self._lines[path]
