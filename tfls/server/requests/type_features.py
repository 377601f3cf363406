"""Handlers that show what inference knows: hover and inlay hints."""

from lsprotocol import types as lsp

from tfls import markdown
from tfls.ide.hover import hover
from tfls.ide.inlay_hints import Hint, inlay_hints
from tfls.server.requests import markup
from tfls.server.requests.server import Server


def register(server: Server) -> None:
    documents, places, engine = server.documents, server.places, server.engine

    def reads_markdown() -> bool:
        return lsp.MarkupKind.Markdown in (server.client.supports("textDocument.hover.contentFormat") or ())

    def tooltip(hint: Hint) -> str | lsp.MarkupContent | None:
        if not hint.detail or not reads_markdown():
            return hint.detail or None
        render = markdown.prose if hint.kind == "conversions" else markdown.code_block
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, render(hint.detail))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def on_hover(params: lsp.HoverParams) -> lsp.Hover | None:
        cursor = server.cursor(params.text_document, params.position)
        found = cursor and hover(cursor, with_documentation=not server.session.is_companion, scenarios=server.scenarios)
        if not cursor or not found:
            return None
        content = markup.hover_content(found, documents, reads_markdown())
        return lsp.Hover(content, places.range(cursor.document.path, found.start, found.end))

    @server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
    def on_inlay_hint(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
        path = documents.path(params.text_document.uri)
        if not path or not server.session.settings.hints:
            return []
        start, end = places.offset(path, params.range.start), places.offset(path, params.range.end)
        return [
            lsp.InlayHint(
                places.position(path, hint.offset),
                hint.label,
                kind=lsp.InlayHintKind.Type,
                tooltip=tooltip(hint),
                padding_left=hint.is_apart,
            )
            for hint in inlay_hints(engine, path, start, end, server.session.settings.hints)
        ]
