"""The handlers for signature help, definitions and the outline."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types as lsp

from tfls.ide.document_symbols import Heading, document_symbols
from tfls.ide.navigation import definitions
from tfls.ide.signature_help import signature_help
from tfls.server.requests.server import Server

_SYMBOL_KINDS: dict[str, lsp.SymbolKind] = {
    "variable": lsp.SymbolKind.Variable,
    "local": lsp.SymbolKind.Constant,
    "output": lsp.SymbolKind.Property,
    "module": lsp.SymbolKind.Module,
    "resource": lsp.SymbolKind.Class,
    "block": lsp.SymbolKind.Struct,
}


def register(server: Server) -> None:
    server.feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP)(_signature_help)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_document_symbols)


def symbol_kind(block: str) -> lsp.SymbolKind:
    return _SYMBOL_KINDS.get(block, lsp.SymbolKind.Class)


def _signature_help(ls: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    place = ls.place(params.text_document, params.position)
    found = signature_help(ls.engine, *place) if place else None
    if not found:
        return None
    by_range = ls.client.supports(
        "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport"
    )
    parameters = [
        lsp.ParameterInformation((start, end) if by_range else found.label[start:end])
        for start, end in found.parameters
    ]
    # Clients take a missing index for the first parameter, and one past the end for none.
    active = len(parameters) if found.active is None else found.active
    formats = ls.client.supports("textDocument.signatureHelp.signatureInformation.documentationFormat") or ()
    summary = (
        lsp.MarkupContent(lsp.MarkupKind.Markdown, found.summary)
        if lsp.MarkupKind.Markdown in formats
        else found.summary
    )
    return lsp.SignatureHelp([lsp.SignatureInformation(found.label, summary, parameters)], 0, active)


def _definition(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    place = ls.place(params.text_document, params.position)
    return [ls.places.location(*found[:3]) for found in definitions(ls.engine, *place)] if place else []


def _document_symbols(
    ls: Server, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    path = ls.documents.path(params.text_document.uri)
    if not path:
        return []
    headings = document_symbols(ls.engine, path)
    if ls.client.supports("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return [_nested_symbol(ls, path, heading) for heading in headings]
    return list(_flat_symbols(ls, path, headings, None))


def _nested_symbol(ls: Server, path: Path, heading: Heading) -> lsp.DocumentSymbol:
    return lsp.DocumentSymbol(
        name=heading.name,
        kind=_SYMBOL_KINDS[heading.kind],
        range=ls.places.range(path, *heading.extent),
        selection_range=ls.places.range(path, *heading.selection),
        detail=heading.detail or None,
        children=[_nested_symbol(ls, path, child) for child in heading.children],
    )


def _flat_symbols(
    ls: Server, path: Path, headings: Iterable[Heading], container: str | None
) -> Iterator[lsp.SymbolInformation]:
    for heading in headings:
        location, kind = ls.places.location(path, *heading.extent), _SYMBOL_KINDS[heading.kind]
        yield lsp.SymbolInformation(location=location, name=heading.name, kind=kind, container_name=container)
        yield from _flat_symbols(ls, path, heading.children, heading.name)
