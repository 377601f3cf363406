"""Handlers for code actions. They go by the present text, never by the diagnostics that the client sends back."""

import asyncio
import functools
from pathlib import Path

from lsprotocol import types as lsp

from tfls.checking.findings import Finding
from tfls.ide.add_type import add_type, untyped_variable
from tfls.ide.code_actions import Action, fix_all, quick_fixes
from tfls.ide.cursor import cursor_at, module_folder
from tfls.ide.fetch_notes import NOT_FETCHED, is_cured_by_fetching
from tfls.server.capabilities import (
    ACTION_KINDS,
    APPLY_EDIT,
    EXTRACT,
    FETCH,
    FIX_ALL,
    INLINE,
    QUICK_FIX,
    REWRITE,
    takes_action_literals,
)
from tfls.server.checks import Checks
from tfls.server.client import MessageType
from tfls.server.requests import refactorings
from tfls.server.requests.comparing import Comparing
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Snapshot, Workers, content_modified

# How long a menu waits for a type, before it offers to work that out once it is chosen.
_MENU_SECONDS = 3
_FETCH_TITLE = "Fetch the modules and providers that this module needs"
_NO_TYPE_FITS = "no type fits: it is not known, or would change a value. `tfls annotate --diff` says why."


def register(server: Server, checks: Checks, workers: Workers, comparing: Comparing) -> None:
    actions = _Actions(server, checks, workers, comparing)

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
    async def on_code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction] | list[lsp.Command]:
        path = server.documents.path(params.text_document.uri)
        offers = await actions.offers(path, *server.places.span(path, params.range), params.context) if path else []
        # A client that does not apply the server's edits either could do nothing with a command.
        if takes_action_literals(server.client) or not server.client.supports("workspace.applyEdit"):
            return offers
        ready = ((one.title, server.converter.unstructure(one.edit)) for one in offers if one.edit)
        commands = [one.command for one in offers if one.command]
        return [*(lsp.Command(title, APPLY_EDIT, arguments=[edit]) for title, edit in ready), *commands]

    @server.command(APPLY_EDIT)
    def on_apply_edit(edit: lsp.WorkspaceEdit) -> None:
        server.client.ask("workspace/applyEdit", {"edit": server.converter.unstructure(edit)})

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def on_resolve(unresolved: lsp.CodeAction) -> lsp.CodeAction:
        documents = server.documents
        match unresolved.data:
            case [str(uri), version, int(at)] if (path := documents.path(uri)) and documents.version(path) == version:
                if action := await actions.type_for(path, at):
                    unresolved.edit = server.places.workspace_edit(action.edits)
                else:
                    server.client.tell(_NO_TYPE_FITS, MessageType.INFO)
        return unresolved


class _Actions:
    def __init__(self, server: Server, checks: Checks, workers: Workers, comparing: Comparing) -> None:
        self._server = server
        self._comparing = comparing
        self._checks = checks
        self._workers = workers
        self._proof: tuple[object, asyncio.Task[list[Action]]] | None = None

    async def offers(self, path: Path, start: int, end: int, context: lsp.CodeActionContext) -> list[lsp.CodeAction]:
        server, only = self._server, context.only or (QUICK_FIX, lsp.CodeActionKind.Refactor)
        asked = tuple(f"{getattr(kind, 'value', kind)}." for kind in only)
        wanted = [kind for kind in ACTION_KINDS if f"{kind}.".startswith(asked)]
        is_asked_for = context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
        version = server.documents.version(path)
        # Unasked, only a selection is offered a refactoring, or else the light bulb would be on in every expression.
        extracts = EXTRACT in wanted and (is_asked_for or start < end)
        offered = await self._fixes(path, start, end) if QUICK_FIX in wanted else []
        offered += self._moving(path, start, end) if QUICK_FIX in wanted else []
        offered += await self._fetching(path, start, end) if QUICK_FIX in wanted else []
        offered += await self._fix_all(path) if FIX_ALL in wanted else []
        offered += await self._typing(path, start, is_asked_for) if REWRITE in wanted else []
        offered += await refactorings.extraction(server, self._workers, path, start, end) if extracts else []
        if INLINE in wanted and is_asked_for:
            offered += await refactorings.inlining(server, self._workers, path, start)
        if server.documents.version(path) != version:
            raise content_modified()
        return offered

    async def type_for(self, path: Path, offset: int) -> Action | None:
        return await self._workers.run("Adding a type", functools.partial(_type_for, path, offset))

    async def _fixes(self, path: Path, start: int, end: int) -> list[lsp.CodeAction]:
        """The editor asks at every move of the cursor and then cancels, so a proof goes on, and the last is kept."""
        while True:
            findings = [finding for finding in await self._findings_in(path) if finding.rule != NOT_FETCHED]
            touched = self._touched(findings, path, start, end)
            if not touched:
                return []
            question = self._server.engine.revision, *touched
            asked, proof = self._proof or (None, None)
            if proof and asked == question and not _has_failed(proof):
                return [self._converted(one, QUICK_FIX) for one in await asyncio.shield(proof) if self._can_apply(one)]
            if proof and not proof.done():
                await asyncio.wait([proof])
            else:
                work = functools.partial(_proven_fixes, path, touched, len(findings))
                proof = asyncio.create_task(self._workers.run("Trying fixes", work))
                proof.add_done_callback(_has_failed)
                self._proof = question, proof

    def _moving(self, path: Path, start: int, end: int) -> list[lsp.CodeAction]:
        fixes = {note.finding: note.fix for note in self._comparing.notes_in(path) if note.fix}
        touched = (fixes[finding] for finding in self._touched(list(fixes), path, start, end)[:1])
        return [self._converted(fix, QUICK_FIX) for fix in touched if self._can_apply(fix)]

    async def _fetching(self, path: Path, start: int, end: int) -> list[lsp.CodeAction]:
        server = self._server
        findings = await self._findings_in(path) if server.session.settings.is_trusted else []
        touched = self._touched(list(filter(is_cured_by_fetching, findings)), path, start, end)
        command = lsp.Command(title=_FETCH_TITLE, command=FETCH, arguments=[server.documents.uri(path)])
        diagnostics = list(map(server.diagnostic, touched))
        return [lsp.CodeAction(command.title, QUICK_FIX, diagnostics=diagnostics, command=command)] if touched else []

    def _touched(self, findings: list[Finding], path: Path, start: int, end: int) -> list[Finding]:
        """In Neovim the cursor is seldom on the very word, so the rest of the line counts."""
        touched = [found for found in findings if found.location.start <= end and start <= found.location.end]
        line = self._server.documents.lines(path).position(start)[0]
        return touched or [finding for finding in findings if finding.location.line == line]

    async def _fix_all(self, path: Path) -> list[lsp.CodeAction]:
        work = functools.partial(_all_safe, path)
        action = await self._workers.run("Trying fixes", work) if await self._findings_in(path) else None
        return [self._converted(action, FIX_ALL)] if action else []

    async def _typing(self, path: Path, offset: int, is_asked_for: bool) -> list[lsp.CodeAction]:
        server, cursor = self._server, cursor_at(self._server.engine, path, offset)
        if not cursor or not untyped_variable(cursor):
            return []
        data = [server.documents.uri(path), server.documents.version(path), offset]
        later = [lsp.CodeAction("Add a type from the uses and the callers", REWRITE, data=data)]
        resolves = "edit" in (server.client.supports("textDocument.codeAction.resolveSupport.properties") or ())
        # Reading every caller is too much for a cursor that only passes by, so that waits for the choice.
        if not is_asked_for:
            return later if resolves else []
        try:
            async with asyncio.timeout(_MENU_SECONDS if resolves else None):
                action = await self.type_for(path, offset)
        except TimeoutError:
            return later
        return [self._converted(action, REWRITE)] if action else []

    async def _findings_in(self, path: Path) -> list[Finding]:
        while self._checks.is_behind(path) and self._checks.step():
            await asyncio.sleep(0)
        return self._checks.findings_in(path)

    def _converted(self, action: Action, kind: str) -> lsp.CodeAction:
        return lsp.CodeAction(
            action.title,
            kind,
            diagnostics=[self._server.diagnostic(action.finding)] if action.finding else None,
            is_preferred=action.is_preferred or None,
            edit=self._server.places.workspace_edit(action.edits),
        )

    def _can_apply(self, action: Action) -> bool:
        operations = self._server.client.supports("workspace.workspaceEdit.resourceOperations") or ()
        is_missing = self._server.documents.is_missing
        return lsp.ResourceOperationKind.Create in operations or not any(is_missing(e.path) for e in action.edits)


def _has_failed(proof: asyncio.Task[list[Action]]) -> bool:
    """Also takes the error of a proof that nobody waits for any more, which asyncio would log."""
    return proof.done() and (proof.cancelled() or proof.exception() is not None)


def _proven_fixes(path: Path, touched: list[Finding], count_in_file: int, snapshot: Snapshot) -> list[Action]:
    actions = quick_fixes(snapshot.engine, touched)
    safe = [action for action in actions if action.is_safe]
    bulk = _all_safe(path, snapshot) if safe and count_in_file > 1 else None
    return [*actions, bulk] if bulk and all(bulk.edits != action.edits for action in safe) else actions


def _all_safe(path: Path, snapshot: Snapshot) -> Action | None:
    folder = module_folder(snapshot.engine, path)
    return fix_all(snapshot.engine, folder, path) if folder else None


def _type_for(path: Path, offset: int, snapshot: Snapshot) -> Action | None:
    cursor = cursor_at(snapshot.engine, path, offset)
    variable = cursor and untyped_variable(cursor)
    return add_type(snapshot.engine, cursor.module, variable) if cursor and variable else None
