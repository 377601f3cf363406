"""Code actions that extract a local, or inline one."""

import functools
from pathlib import Path

from lsprotocol import types as lsp

from tfls.ide.cursor import cursor_at, document_at
from tfls.ide.refactoring.extract_local import extract_local, extractable
from tfls.ide.refactoring.inline_local import InlineRefusedError, inline_local, inline_title, local_at
from tfls.server.capabilities import EXTRACT, INLINE
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Snapshot, Workers


async def extraction(server: Server, workers: Workers, path: Path, start: int, end: int) -> list[lsp.CodeAction]:
    found = document_at(server.engine, path)
    if not found or not extractable(server.engine, *found, start, end):
        return []
    return await workers.run("Trying a new local", functools.partial(_extraction, path, start, end))


def _extraction(path: Path, start: int, end: int, snapshot: Snapshot) -> list[lsp.CodeAction]:
    found = document_at(snapshot.engine, path)
    action = extract_local(snapshot.engine, *found, start, end) if found else None
    return [lsp.CodeAction(action.title, EXTRACT, edit=snapshot.places.workspace_edit(action.edits))] if action else []


async def inlining(server: Server, workers: Workers, path: Path, offset: int) -> list[lsp.CodeAction]:
    cursor = cursor_at(server.engine, path, offset)
    if not cursor or not local_at(cursor):
        return []
    offered = await workers.run("Looking for the uses of a local", functools.partial(_inlining, path, offset))
    shows_refusals = server.client.supports("textDocument.codeAction.disabledSupport")
    return [action for action in offered if shows_refusals or not action.disabled]


def _inlining(path: Path, offset: int, snapshot: Snapshot) -> list[lsp.CodeAction]:
    cursor = cursor_at(snapshot.engine, path, offset)
    local = local_at(cursor) if cursor else None
    if not cursor or not local:
        return []
    try:
        action = inline_local(snapshot.engine, cursor, local)
    except InlineRefusedError as refusal:
        return [lsp.CodeAction(inline_title(local), INLINE, disabled=lsp.CodeActionDisabled(str(refusal)))]
    return [lsp.CodeAction(action.title, INLINE, edit=snapshot.places.workspace_edit(action.edits))]
