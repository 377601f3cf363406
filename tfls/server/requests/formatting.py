"""Handlers that format a file, or some of its lines."""

from lsprotocol import types as lsp

from tfls.checking.edits import differences
from tfls.server.requests.server import Server
from tfls.syntax.formatter import SUFFIXES, NotFormattedError, formatted


def register(server: Server) -> None:
    server.feature(lsp.TEXT_DOCUMENT_FORMATTING)(_format_file)
    server.feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING)(_format_range)


def _format_file(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    return _edits(ls, params.text_document.uri, None)


def _format_range(ls: Server, params: lsp.DocumentRangeFormattingParams) -> list[lsp.TextEdit] | None:
    return _edits(ls, params.text_document.uri, params.range)


def _edits(server: Server, uri: str, range_: lsp.Range | None) -> list[lsp.TextEdit] | None:
    """The client's tab size is passed over, as Terraform has one style."""
    documents, places = server.documents, server.places
    path = documents.path(uri)
    if not path or not path.name.endswith(SUFFIXES):
        return None
    text = documents.lines(path).text
    start, end = places.span(path, range_) if range_ else (0, len(text))
    if range_ and start < end and range_.end.character == 0:
        end -= 1
    try:
        result = formatted(text, start, end, legacy=server.engine.versions(path.parent).in_use.is_legacy)
    except NotFormattedError as error:
        # Formatting a range also happens on each paste, where a message would nag.
        if not range_:
            server.client.tell(f"{path.name} was not formatted: {error}")
        return None
    return places.text_edits(differences(path, text, result))
