"""The pygls server, and what every handler needs of it."""

import enum
import logging
from pathlib import Path
from typing import Any, cast

from lsprotocol import types as lsp
from pygls.exceptions import FeatureRequestError
from pygls.lsp.server import LanguageServer
from pygls.protocol import default_converter

from tfls import __version__
from tfls.checking.findings import Finding
from tfls.ide.cursor import Cursor, cursor_at
from tfls.ide.scenarios import ScenarioChoice
from tfls.server.diagnostics import diagnostic
from tfls.server.requests.places import Places
from tfls.server.session import Session

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    """`engine` is our workspace. That of pygls is not used, as it breaks lines where LSP does not."""

    def __init__(self, session: Session) -> None:
        self.converter = _tolerant_converter()
        super().__init__("tfls", __version__, converter_factory=lambda: self.converter)
        self.protocol.set_writer(session.client, include_headers=False)
        self.session, self.client = session, session.client
        self.engine, self.documents = session.engine, session.documents
        self.places = Places(self.documents)
        self._scenarios = ScenarioChoice(self.engine)

    @property
    def scenarios(self) -> ScenarioChoice:
        self._scenarios.preferred = self.session.settings.scenario
        return self._scenarios

    def place(self, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> tuple[Path, int] | None:
        """The canonical path and the offset, or None for a document that is not ours."""
        path = self.documents.path(document.uri)
        return (path, self.places.offset(path, position)) if path else None

    def cursor(self, document: lsp.TextDocumentIdentifier, position: lsp.Position) -> Cursor | None:
        place = self.place(document, position)
        return cursor_at(self.engine, *place) if place else None

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        return cast(lsp.Diagnostic, self.converter.structure(diagnostic(self.documents, finding), lsp.Diagnostic))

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
