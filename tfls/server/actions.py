"""Handlers for code actions. They go by the present text, never by the diagnostics that the client sends back."""

import asyncio
from pathlib import Path

from lsprotocol import types as lsp

from tfls.checking.findings import Finding
from tfls.ide.add_type import add_type, untyped_variable
from tfls.ide.code_actions import Action, fix_all, quick_fixes
from tfls.ide.cursor import cursor_at, module_folder
from tfls.server import refactorings
from tfls.server.checks import Checks
from tfls.server.diagnostics import diagnostic
from tfls.server.server import Server

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value
_REWRITE = lsp.CodeActionKind.RefactorRewrite.value
_FIX_ALL = "source.fixAll.tfls"
_KINDS = (_QUICK_FIX, _REWRITE, refactorings.EXTRACT, refactorings.INLINE, _FIX_ALL)


def register(server: Server, checks: Checks) -> None:
    documents, engine = server.documents, server.engine
    last_offer: dict[object, list[Action]] = {}

    def converted(action: Action, kind: str) -> lsp.CodeAction:
        return lsp.CodeAction(
            action.title,
            kind,
            diagnostics=[diagnostic(server, action.finding)] if action.finding else None,
            is_preferred=action.is_preferred or None,
            edit=server.workspace_edit(action.edits),
        )

    def can_apply(action: Action) -> bool:
        operations = server.supports("workspace.workspace_edit.resource_operations") or ()
        return lsp.ResourceOperationKind.Create in operations or not any(
            server.is_missing(e.path) for e in action.edits
        )

    def all_safe(path: Path) -> Action | None:
        folder = module_folder(engine, path)
        return fix_all(engine, folder, path) if folder and checks.findings_in(path) else None

    def fixes(path: Path, start: int, end: int) -> list[Action]:
        findings = checks.findings_in(path)
        touched = [found for found in findings if found.location.start <= end and start <= found.location.end]
        if not touched:
            # In Neovim the cursor is seldom on the very word, so the rest of the line counts.
            line = documents.lines(path).position(start)[0]
            touched = [finding for finding in findings if finding.location.line == line]
        # The editor asks at every move of the cursor, and proving fixes is slow.
        if (engine.revision, *touched) not in last_offer:
            actions = proven_fixes(path, touched, len(findings))
            last_offer.clear()
            last_offer[engine.revision, *touched] = actions
        return last_offer[engine.revision, *touched]

    def proven_fixes(path: Path, touched: list[Finding], count_in_file: int) -> list[Action]:
        actions = list(filter(can_apply, quick_fixes(engine, touched)))
        safe = [action for action in actions if action.is_safe]
        bulk = all_safe(path) if safe and count_in_file > 1 else None
        return [*actions, bulk] if bulk and all(bulk.edits != action.edits for action in safe) else actions

    async def type_for(path: Path, offset: int) -> Action | None:
        version = documents.version(path)
        for _ in engine.index_callers():
            await asyncio.sleep(0)
        cursor = cursor_at(engine, path, offset)
        variable = cursor and untyped_variable(cursor)
        if not cursor or not variable or version != documents.version(path):
            return None
        with server.working("Adding a type") as report:
            report(f"reading the values of {variable.address}")
            return add_type(engine, cursor.module, variable)

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(list(_KINDS), resolve_provider=True))
    async def on_code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        path, only = documents.path(params.text_document.uri), params.context.only
        if not path:
            return []
        start, end = documents.offset(path, params.range.start), documents.offset(path, params.range.end)
        asked = [f"{getattr(kind, 'value', kind)}." for kind in only or (_QUICK_FIX, lsp.CodeActionKind.Refactor)]
        wanted = [kind for kind in _KINDS if f"{kind}.".startswith(tuple(asked))]
        offered = [converted(action, _QUICK_FIX) for action in fixes(path, start, end)] if _QUICK_FIX in wanted else []
        if _FIX_ALL in wanted and (action := all_safe(path)):
            offered.append(converted(action, _FIX_ALL))
        cursor = cursor_at(engine, path, start) if _REWRITE in wanted else None
        if cursor and untyped_variable(cursor):
            # Reading every caller is too much for a cursor that only passes by, so that waits for the choice.
            if params.context.trigger_kind != lsp.CodeActionTriggerKind.Automatic:
                offered += [converted(action, _REWRITE)] if (action := await type_for(path, start)) else []
            elif "edit" in (server.supports("text_document.code_action.resolve_support.properties") or ()):
                data = [params.text_document.uri, documents.version(path), start]
                offered.append(lsp.CodeAction("Add a type from the uses and the callers", _REWRITE, data=data))
        return offered + refactorings.offers(server, path, start, end, wanted, params.context)

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def on_resolve(unresolved: lsp.CodeAction) -> lsp.CodeAction:
        match unresolved.data:
            case [str(uri), version, int(offset)] if (path := documents.path(uri)) and documents.version(
                path
            ) == version:
                if action := await type_for(path, offset):
                    unresolved.edit = server.workspace_edit(action.edits)
                else:
                    reason = (
                        "tfls: no type fits: it is not known, or would change a value. `tfls annotate --diff` says why."
                    )
                    server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, reason))
        return unresolved
