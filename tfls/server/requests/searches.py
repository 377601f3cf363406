"""The handlers that search the workspace: references, rename and symbols."""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tfls.ide.navigation import references
from tfls.ide.refactoring.rename import RenameRefusedError, prepare_rename, rename
from tfls.ide.workspace_symbols import Declaration, SymbolIndex
from tfls.server import positions
from tfls.server.requests.language_features import symbol_kind
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Snapshot, Workers
from tfls.syntax.source import Lines
from tfls.workspace.files import read_text


def register(server: Server, workers: Workers) -> None:
    index = SymbolIndex()

    @server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
    async def on_references(params: lsp.ReferenceParams) -> list[lsp.Location]:
        place = server.place(params.text_document, params.position)
        work = place and functools.partial(_references, *place, params.context.include_declaration)
        return await workers.run("Finding references", work) if work else []

    @server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    async def on_prepare_rename(params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
        place = server.place(params.text_document, params.position)
        return await workers.run("Preparing to rename", functools.partial(_placeholder, *place)) if place else None

    @server.feature(lsp.TEXT_DOCUMENT_RENAME)
    async def on_rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        place = server.place(params.text_document, params.position)
        if not place:
            return None
        edit, doubts = await workers.run("Renaming", functools.partial(_rename, *place, params.new_name))
        for doubt in doubts:
            server.client.tell(doubt)
        return edit

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def on_workspace_symbol(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        work = functools.partial(_symbols, index, params.query)
        return await workers.run("Finding symbols", work, outlasts_edits=True)


def _references(path: Path, offset: int, with_declarations: bool, snapshot: Snapshot) -> list[lsp.Location]:
    found = references(snapshot.engine, path, offset, with_declarations)
    return [snapshot.places.location(*location[:3]) for location in found]


def _placeholder(path: Path, offset: int, snapshot: Snapshot) -> lsp.PrepareRenamePlaceholder:
    with _refusal_as_error():
        name, text = prepare_rename(snapshot.engine, path, offset)
    return lsp.PrepareRenamePlaceholder(snapshot.places.range(*name[:3]), text)


def _rename(path: Path, offset: int, new_name: str, snapshot: Snapshot) -> tuple[lsp.WorkspaceEdit, list[str]]:
    doubts: list[str] = []
    with _refusal_as_error():
        edits = rename(snapshot.engine, path, offset, new_name, doubts.append)
    return snapshot.places.workspace_edit(edits), doubts


@contextlib.contextmanager
def _refusal_as_error() -> Iterator[None]:
    """Editors show the message of a failed request where the new name is typed."""
    try:
        yield
    except RenameRefusedError as refusal:
        raise JsonRpcException(f"Cannot rename: {refusal}.", lsp.LSPErrorCodes.RequestFailed.value) from None


def _symbols(index: SymbolIndex, query: str, snapshot: Snapshot) -> list[lsp.SymbolInformation]:
    """Files are read past the workspace, which would keep and poll each one."""
    engine, documents = snapshot.engine, snapshot.places.documents

    @functools.cache
    def lines(path: Path) -> Lines:
        text = engine.files.buffers.get(path) or read_text(path)
        return Lines(text if isinstance(text, str) else "")

    def symbol(one: Declaration) -> lsp.SymbolInformation:
        ends = (positions.position_of(lines(one.path), at, documents.encoding) for at in (one.start, one.end))
        location = lsp.Location(documents.uri(one.path), lsp.Range(*(lsp.Position(*end) for end in ends)))
        root = next((root for root in engine.roots if one.path.is_relative_to(root)), one.path.parent)
        folder = Path(os.path.relpath(one.path.parent, root)).as_posix()
        return lsp.SymbolInformation(location, one.address, symbol_kind(one.block), container_name=folder)

    return [symbol(one) for one in index.search(engine, query)]
