"""Code actions that extract a local, or inline one."""

from collections.abc import Collection
from pathlib import Path

from lsprotocol import types as lsp

from tfls.ide.cursor import cursor_at, document_at
from tfls.ide.refactoring.extract_local import extract_local
from tfls.ide.refactoring.inline_local import InlineRefusedError, inline_local, inline_title, local_at
from tfls.server.server import Server

EXTRACT = lsp.CodeActionKind.RefactorExtract.value
INLINE = lsp.CodeActionKind.RefactorInline.value


def offers(
    server: Server, path: Path, start: int, end: int, kinds: Collection[str], context: lsp.CodeActionContext
) -> list[lsp.CodeAction]:
    """Unasked, only a selection gets any, or else the light bulb would be on in every expression."""
    is_asked_for = context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
    extractions = _extraction(server, path, start, end) if EXTRACT in kinds and (is_asked_for or start < end) else []
    return extractions + (_inlining(server, path, start) if INLINE in kinds and is_asked_for else [])


def _extraction(server: Server, path: Path, start: int, end: int) -> list[lsp.CodeAction]:
    found = document_at(server.engine, path)
    action = extract_local(server.engine, *found, start, end) if found else None
    return [lsp.CodeAction(action.title, EXTRACT, edit=server.workspace_edit(action.edits))] if action else []


def _inlining(server: Server, path: Path, offset: int) -> list[lsp.CodeAction]:
    cursor = cursor_at(server.engine, path, offset)
    local = local_at(cursor) if cursor else None
    if not cursor or not local:
        return []
    try:
        action = inline_local(server.engine, cursor, local)
    except InlineRefusedError as refusal:
        disabled = lsp.CodeAction(inline_title(local), INLINE, disabled=lsp.CodeActionDisabled(str(refusal)))
        return [disabled] if server.supports("text_document.code_action.disabled_support") else []
    return [lsp.CodeAction(action.title, INLINE, edit=server.workspace_edit(action.edits))]
