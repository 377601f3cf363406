"""The state of a session, and what every handler needs of it."""

import enum
import logging
from collections.abc import Callable, Collection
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
from tfls.server.documents import Documents
from tfls.server.garbage import Garbage
from tfls.server.settings import EditorSettings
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
        self.callers_revision = 0
        self.garbage = Garbage()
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

    def forget_callers(self, changed: Collection[Path] = ()) -> None:
        self.engine.forget_callers(changed)
        self.callers_revision += 1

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
