"""Offsets and edits in the types of LSP."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types as lsp

from tfls.rule_context.issues import Edit
from tfls.server.documents import Documents
from tfls.server.positions import Position


class Places:
    def __init__(self, documents: Documents) -> None:
        self.documents = documents

    def offset(self, path: Path, position: lsp.Position) -> int:
        return self.documents.offset(path, Position(position.line, position.character))

    def span(self, path: Path, range_: lsp.Range) -> tuple[int, int]:
        start, end = sorted(self.offset(path, position) for position in (range_.start, range_.end))
        return start, end

    def position(self, path: Path, offset: int) -> lsp.Position:
        return lsp.Position(*self.documents.position(path, offset))

    def range(self, path: Path, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(path, start), self.position(path, end))

    def location(self, path: Path, start: int, end: int) -> lsp.Location:
        return lsp.Location(self.documents.uri(path), self.range(path, start, end))

    def text_edits(self, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        return [lsp.TextEdit(self.range(edit.path, edit.start, edit.end), edit.text) for edit in edits]

    def workspace_edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        """With each file's version where the client takes that, so that it refuses an edit that comes too late."""
        by_path: dict[Path, list[Edit]] = {}
        for edit in edits:
            by_path.setdefault(edit.path, []).append(edit)
        if not self.documents.takes_versions and not any(map(self.documents.is_missing, by_path)):
            return lsp.WorkspaceEdit({self.documents.uri(path): self.text_edits(own) for path, own in by_path.items()})
        changes: list[lsp.CreateFile | lsp.TextDocumentEdit] = []
        for path, own in by_path.items():
            if self.documents.is_missing(path):
                changes.append(
                    lsp.CreateFile(self.documents.uri(path), options=lsp.CreateFileOptions(ignore_if_exists=True))
                )
            identifier = lsp.OptionalVersionedTextDocumentIdentifier(
                self.documents.uri(path), self.documents.version(path)
            )
            changes.append(lsp.TextDocumentEdit(identifier, self.text_edits(own)))
        return lsp.WorkspaceEdit(document_changes=changes)
