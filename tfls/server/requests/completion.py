"""The handler for completion."""

from pathlib import Path

from lsprotocol import types as lsp

from tfls import markdown
from tfls.ide.completion.complete import Completions, complete
from tfls.ide.suggestions import Suggestion, SuggestionKind
from tfls.server.requests.server import Server

_KINDS: dict[SuggestionKind, lsp.CompletionItemKind] = {
    "variable": lsp.CompletionItemKind.Variable,
    "attribute": lsp.CompletionItemKind.Field,
    "key": lsp.CompletionItemKind.Property,
    "argument": lsp.CompletionItemKind.Property,
    "block": lsp.CompletionItemKind.Struct,
    "type": lsp.CompletionItemKind.Class,
    "namespace": lsp.CompletionItemKind.Module,
    "function": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
    "value": lsp.CompletionItemKind.EnumMember,
    "file": lsp.CompletionItemKind.File,
    "folder": lsp.CompletionItemKind.Folder,
    "snippet": lsp.CompletionItemKind.Snippet,
}
# What only inferred types and validations tell, so that another server does not offer it too.
_OURS_ALONE = ("attribute", "key", "value", "file")
_ITEM = "textDocument.completion.completionItem"


def register(server: Server) -> None:
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION)(_completion)


def _completion(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList | None:
    place = ls.place(params.text_document, params.position)
    if not place:
        return None
    found = complete(ls.engine, *place)
    is_after_slash = params.context is not None and params.context.trigger_character == "/"
    wanted = [
        one
        for one in found.suggestions
        if (one.kind in _OURS_ALONE or not ls.session.is_companion)
        and (one.kind in ("file", "folder") or not is_after_slash)
        and (one.kind != "snippet" or ls.client.supports(f"{_ITEM}.snippetSupport"))
    ]
    items = _Items(ls, *place, found)
    return lsp.CompletionList(is_incomplete=found.is_partial, items=[items.item(*pair) for pair in enumerate(wanted)])


class _Items:
    def __init__(self, server: Server, path: Path, offset: int, found: Completions) -> None:
        places = server.places
        self.inserted, self.replaced = (places.range(path, found.start, end) for end in (offset, found.end))
        self.to_line_end = places.range(path, found.start, found.snippet_end) if found.snippet_end else None
        # Neovim replaces nothing after the cursor, so a label's closing quote would end up after the block.
        leaves_quote = server.client.name == "Neovim" and (found.snippet_end or 0) > offset
        self.takes_snippets = server.client.supports(f"{_ITEM}.snippetSupport") and not leaves_quote
        self.takes_both_ranges = server.client.supports(f"{_ITEM}.insertReplaceSupport")
        self.takes_details = server.client.supports(f"{_ITEM}.labelDetailsSupport")
        self.takes_tags = server.client.supports(f"{_ITEM}.tagSupport")
        self.takes_markdown = lsp.MarkupKind.Markdown in (server.client.supports(f"{_ITEM}.documentationFormat") or ())
        command = server.session.settings.suggest_command
        self.suggest = lsp.Command("Suggest", command) if command else None

    def item(self, rank: int, suggestion: Suggestion) -> lsp.CompletionItem:
        is_snippet = bool(suggestion.snippet and self.takes_snippets)
        is_marked = suggestion.is_required and self.takes_details
        return lsp.CompletionItem(
            label=suggestion.label,
            label_details=lsp.CompletionItemLabelDetails(description="required") if is_marked else None,
            kind=_KINDS[suggestion.kind],
            tags=[lsp.CompletionItemTag.Deprecated] if suggestion.is_deprecated and self.takes_tags else None,
            detail=suggestion.detail or None,
            documentation=self._documentation(suggestion.documentation),
            sort_text=f"{rank:05}",
            insert_text_format=lsp.InsertTextFormat.Snippet if is_snippet else None,
            text_edit=self._edit(suggestion.snippet if is_snippet else suggestion.text or suggestion.label, is_snippet),
            command=self.suggest if suggestion.asks_again and (is_snippet or not suggestion.snippet) else None,
        )

    def _documentation(self, text: str) -> str | lsp.MarkupContent | None:
        is_markdown = text and self.takes_markdown
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown.prose(text)) if is_markdown else text or None

    def _edit(self, text: str, is_snippet: bool) -> lsp.TextEdit | lsp.InsertReplaceEdit:
        """A client that takes one range gets the one that loses nothing after the cursor."""
        if is_snippet and self.to_line_end:
            return lsp.TextEdit(self.to_line_end, text)
        if self.takes_both_ranges and self.inserted != self.replaced:
            return lsp.InsertReplaceEdit(text, self.inserted, self.replaced)
        return lsp.TextEdit(self.inserted, text)
