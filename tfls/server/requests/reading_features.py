"""Handlers that help to read a file: colours, folds, selections, highlights and links."""

from lsprotocol import types as lsp

from tfls.ide.cursor import document_at
from tfls.ide.folding import folds
from tfls.ide.links import links
from tfls.ide.selections import highlights, selections
from tfls.ide.semantic_tokens import semantic_tokens
from tfls.server import positions
from tfls.server.capabilities import ROLES
from tfls.server.requests.server import Server
from tfls.syntax.formatter import SUFFIXES


def register(server: Server) -> None:
    server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL)(_all_semantic_tokens)
    server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)(_some_semantic_tokens)
    server.feature(lsp.TEXT_DOCUMENT_FOLDING_RANGE)(_folding_ranges)
    server.feature(lsp.TEXT_DOCUMENT_SELECTION_RANGE)(_selection_ranges)
    server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(_highlights)
    server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_LINK)(_links)


def _all_semantic_tokens(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return _semantic_tokens(ls, params.text_document.uri, None)


def _some_semantic_tokens(ls: Server, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    return _semantic_tokens(ls, params.text_document.uri, params.range)


def _semantic_tokens(ls: Server, uri: str, range_: lsp.Range | None) -> lsp.SemanticTokens:
    path = ls.documents.path(uri)
    found = document_at(ls.engine, path) if path else None
    if not path or not found:
        return lsp.SemanticTokens([])
    lines, encoding = ls.documents.lines(path), ls.documents.encoding
    start, end = ls.places.span(path, range_) if range_ else (0, len(lines.text))
    data: list[int] = []
    last_line = last_column = 0
    for name in semantic_tokens(found[1], start, end):
        line, column = positions.position_of(lines, name.start, encoding)
        length = positions.width(lines.text[name.start : name.end], encoding)
        step = column - last_column if line == last_line else column
        data += line - last_line, step, length, ROLES.index(name.role), int(name.is_declaration)
        last_line, last_column = line, column
    return lsp.SemanticTokens(data)


def _folding_ranges(ls: Server, params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange] | None:
    path = ls.documents.path(params.text_document.uri)
    if not path or path.suffix == ".json":
        return None
    is_template = not path.name.endswith(SUFFIXES)
    found = folds(ls.documents.lines(path), is_template)
    return [lsp.FoldingRange(fold.first, fold.last, kind=fold.kind) for fold in found]


def _selection_ranges(ls: Server, params: lsp.SelectionRangeParams) -> list[lsp.SelectionRange] | None:
    path = ls.documents.path(params.text_document.uri)
    found = document_at(ls.engine, path) if path else None
    if not path or not found:
        return None
    ranges = []
    for position in params.positions:
        widest, *spans = selections(found[1], ls.places.offset(path, position))
        selection = lsp.SelectionRange(ls.places.range(path, *widest))
        for span in spans:
            selection = lsp.SelectionRange(ls.places.range(path, *span), selection)
        ranges.append(selection)
    return ranges


def _highlights(ls: Server, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight] | None:
    cursor = ls.cursor(params.text_document, params.position)
    if not cursor:
        return None
    read, write = lsp.DocumentHighlightKind.Read, lsp.DocumentHighlightKind.Write
    return [
        lsp.DocumentHighlight(ls.places.range(cursor.document.path, start, end), write if is_declaration else read)
        for start, end, is_declaration in highlights(cursor)
    ] or None


def _links(ls: Server, params: lsp.DocumentLinkParams) -> list[lsp.DocumentLink]:
    path = ls.documents.path(params.text_document.uri)
    found = document_at(ls.engine, path) if path else None
    if not path or not found:
        return []
    return [
        lsp.DocumentLink(ls.places.range(path, start, end), to if isinstance(to, str) else ls.documents.uri(to))
        for start, end, to in links(*found)
    ]
