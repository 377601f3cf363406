"""The state of a session, and what every handler needs of it."""

import contextlib
import enum
import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types as lsp
from pygls.exceptions import FeatureRequestError
from pygls.lsp.server import LanguageServer
from pygls.protocol import default_converter

from tfls import __version__
from tfls.checking.catalog import RULES
from tfls.ide.cursor import Cursor, cursor_at
from tfls.ide.scenarios import Scenarios
from tfls.review.issues import Edit
from tfls.server.documents import Documents
from tfls.server.settings import EditorSettings
from tfls.workspace.files import Unreadable
from tfls.workspace.settings import Overrides
from tfls.workspace.workspace import Workspace

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    """`engine` is our workspace. That of pygls holds no documents, as it breaks lines where LSP does not."""

    def __init__(self) -> None:
        super().__init__("tfls", __version__, converter_factory=_tolerant_converter)
        self.engine = Workspace((), Overrides(), RULES.keys())
        self.documents = Documents(self.engine.files)
        self.settings = EditorSettings()
        self._scenarios = Scenarios(self.engine)
        self.phase: Literal["new", "running", "shut down"] = "new"
        self.client_name = ""
        self.is_companion = False
        self.idle_hooks: list[Callable[[], None]] = []
        self._shown_problems: set[str] = set()
        for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE):
            del self.protocol.fm.builtin_features[method]

    @property
    def scenarios(self) -> Scenarios:
        self._scenarios.preferred = self.settings.scenario
        return self._scenarios

    def supports(self, capability: str) -> Any:
        """What the client says at a path such as `workspace.workspace_edit.document_changes`, or None."""
        part: Any = self.client_capabilities
        for name in capability.split("."):
            part = getattr(part, name, None)
        return part

    def place(self, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> tuple[Path, int] | None:
        """The canonical path and the offset, or None for a document that is not ours."""
        path = self.documents.path(document.uri)
        return (path, self.documents.offset(path, position)) if path else None

    def cursor(self, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> Cursor | None:
        place = self.place(document, position)
        return cursor_at(self.engine, *place) if place else None

    def workspace_edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        """With each file's version where the client takes that, so that it refuses an edit that comes too late."""
        by_path: dict[Path, list[Edit]] = {}
        for edit in edits:
            by_path.setdefault(edit.path, []).append(edit)
        documents = self.documents
        if not self.supports("workspace.workspace_edit.document_changes") and not any(map(self.is_missing, by_path)):
            return lsp.WorkspaceEdit({documents.uri(path): documents.text_edits(own) for path, own in by_path.items()})
        changes: list[lsp.CreateFile | lsp.TextDocumentEdit] = []
        for path, own in by_path.items():
            if self.is_missing(path):
                changes.append(
                    lsp.CreateFile(documents.uri(path), options=lsp.CreateFileOptions(ignore_if_exists=True))
                )
            identifier = lsp.OptionalVersionedTextDocumentIdentifier(documents.uri(path), documents.version(path))
            changes.append(lsp.TextDocumentEdit(identifier, documents.text_edits(own)))
        return lsp.WorkspaceEdit(document_changes=changes)

    def is_missing(self, path: Path) -> bool:
        text = self.engine.files.read(path)
        return isinstance(text, Unreadable) and text.is_missing

    @contextlib.contextmanager
    def working(self, title: str) -> Iterator[Callable[[str], None]]:
        """Shows progress, from the first time that the function it gives is called with a message."""
        token, last = str(uuid.uuid4()), None

        def report(message: str) -> None:
            nonlocal last
            if not self.supports("window.work_done_progress") or message == last:
                return
            if last is None:
                self.window_work_done_progress_create(lsp.WorkDoneProgressCreateParams(token))
                self.progress(lsp.ProgressParams(token, lsp.WorkDoneProgressBegin(title, message=message)))
            else:
                self.progress(lsp.ProgressParams(token, lsp.WorkDoneProgressReport(message=message)))
            last = message

        try:
            yield report
        finally:
            if last is not None:
                self.progress(lsp.ProgressParams(token, lsp.WorkDoneProgressEnd()))

    def tell(self, message: str, kind: lsp.MessageType = lsp.MessageType.Warning) -> None:
        self.window_show_message(lsp.ShowMessageParams(kind, f"tfls: {message}"))

    def show_problems(self) -> None:
        """Each message once, however often the engine meets its cause."""
        for problem in list(self.engine.problems):
            if problem not in self._shown_problems:
                self._shown_problems.add(problem)
                self.tell(problem)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """To the log, where pygls would open a dialog. A failed request is in the log already."""
        if source is not FeatureRequestError:
            _log.error("internal error: %s", error, exc_info=True)


def _tolerant_converter() -> Any:
    """LSP lets a newer client send values that an enumeration does not have yet. They pass through as they are."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in lsp.ALL_TYPES_MAP.values():
        if isinstance(kind, enum.EnumType):
            converter.register_structure_hook(kind, _member_or_value)
            converter.register_unstructure_hook(kind, lambda member: getattr(member, "value", member))
    return converter


def _member_or_value(value: object, kind: type[enum.Enum]) -> object:
    return next((member for member in kind if member.value == value), value)
