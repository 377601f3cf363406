"""The handlers for completion, signature help, navigation, the outline and rename."""

from lsprotocol import types as lsp

from tfls.ide.completion import complete
from tfls.ide.signature_help import signature_help
from tfls.ide.suggestions import SuggestionKind
from tfls.server.server import Server

_COMPLETION_KINDS: dict[SuggestionKind, lsp.CompletionItemKind] = {
    "variable": lsp.CompletionItemKind.Variable,
    "attribute": lsp.CompletionItemKind.Field,
    "argument": lsp.CompletionItemKind.Property,
    "block": lsp.CompletionItemKind.Struct,
    "namespace": lsp.CompletionItemKind.Module,
    "function": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
}


def register(server: Server) -> None:
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))(_completion)
    server.feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(["(", ","]))(_signature_help)


def _completion(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList | None:
    place = ls.place(params.text_document, params.position)
    if not place:
        return None
    found = complete(ls.engine, *place)
    replaced = ls.documents.range(place[0], found.start, found.end)
    items = [
        lsp.CompletionItem(
            label=suggestion.label,
            kind=_COMPLETION_KINDS[suggestion.kind],
            detail=suggestion.detail or None,
            documentation=suggestion.documentation or None,
            sort_text=f"{rank:05}",
            text_edit=lsp.TextEdit(replaced, suggestion.text or suggestion.label),
        )
        for rank, suggestion in enumerate(found.suggestions)
    ]
    return lsp.CompletionList(is_incomplete=False, items=items)


def _signature_help(ls: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    place = ls.place(params.text_document, params.position)
    found = signature_help(ls.engine, *place) if place else None
    if not found:
        return None
    by_range = ls.supports(
        "text_document.signature_help.signature_information.parameter_information.label_offset_support"
    )
    parameters = [
        lsp.ParameterInformation((start, end) if by_range else found.label[start:end])
        for start, end in found.parameters
    ]
    # Clients take a missing index for the first parameter, and one past the end for none.
    active = len(parameters) if found.active is None else found.active
    return lsp.SignatureHelp([lsp.SignatureInformation(found.label, parameters=parameters)], 0, active)
