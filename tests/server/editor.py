"""An editor played by pytest-lsp's client, against the real server process."""

import asyncio
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest_lsp
from lsprotocol import types as lsp

from tests.tools import ROOT

VS_CODE, NEOVIM = "visual-studio-code", "neovim"
COMMAND = [sys.executable, "-m", "tfls", "serve"]
_PATIENCE_SECONDS = 60


class Editor:
    """Files are named relative to `folder`. A place is the text that starts there, or has `‸` where it is."""

    def __init__(self, folder):
        self.folder = folder
        self.client = pytest_lsp.make_test_lsp_client()
        self.texts, self.versions, self.uris = {}, {}, {}
        self.registrations, self.hint_refreshes, self.lens_refreshes = [], [], []

        @self.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.registrations += params.registrations

        @self.client.feature(lsp.WORKSPACE_INLAY_HINT_REFRESH)
        def refresh(params):
            self.hint_refreshes.append(params)

        @self.client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)
        def refresh_lenses(params):
            self.lens_refreshes.append(params)

    async def start(self, profile, options=None, roots=("",), command=COMMAND):
        capabilities = pytest_lsp.client_capabilities(profile) if isinstance(profile, str) else profile
        folders = [lsp.WorkspaceFolder(self.uri(root), root) for root in roots]
        await self.client.start_io(*command, cwd=ROOT)
        parameters = lsp.InitializeParams(capabilities, initialization_options=options, workspace_folders=folders)
        self.capabilities = (await self.client.initialize_session(parameters)).capabilities

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def uri(self, name):
        return self.uris.get(name) or (self.folder / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.folder / name).read_bytes().decode()

    def open(self, name, text=None):
        self.texts[name], self.versions[name] = self.text(name) if text is None else text, 1
        item = lsp.TextDocumentItem(self.uri(name), "terraform", 1, self.texts[name])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def replace(self, name, old, new):
        start = self.texts[name].index(old)
        self._change(name, lsp.Range(self._position(name, start), self._position(name, start + len(old))), new)

    def save(self, name):
        self.write(name, self.texts[name])
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document(name)))

    def configure(self, **settings):
        self.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams({"tfls": settings}))

    def at(self, name, place):
        return self._position(name, self.text(name).index(place.replace("‸", "")) + max(place.find("‸"), 0))

    def covered(self, name, range_):
        return self.text(name)[self._offset(name, range_.start) : self._offset(name, range_.end)]

    async def until(self, condition):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not condition():
                await asyncio.sleep(0.01)

    async def diagnostics(self, name, *codes):
        """Waits until the file's diagnostics have just these codes. A scrap leaves much unread, which is passed over."""

        def shown():
            found = self.client.diagnostics.get(self.uri(name))
            return found and [one for one in found if "unused" not in one.code or one.code in codes]

        def published():
            return None if (found := shown()) is None else [diagnostic.code for diagnostic in found]

        try:
            await self.until(lambda: published() == list(codes))
        except TimeoutError:
            raise AssertionError(f"{name} has {published()}, not {codes}") from None
        return shown()

    async def hover(self, name, place):
        return await self.client.text_document_hover_async(lsp.HoverParams(self.document(name), self.at(name, place)))

    async def hints(self, name):
        whole = lsp.Range(lsp.Position(0, 0), lsp.Position(10_000, 0))
        hints = await self.client.text_document_inlay_hint_async(lsp.InlayHintParams(self.document(name), whole))
        return [hint.label for hint in hints]

    async def lenses(self, name):
        lenses = await self.client.text_document_code_lens_async(lsp.CodeLensParams(self.document(name)))
        return {self.covered(name, lens.range).strip('"'): lens.command.title for lens in lenses}

    async def actions(self, name, place, **context):
        here = lsp.Range(self.at(name, place), self.at(name, place))
        parameters = lsp.CodeActionParams(self.document(name), here, lsp.CodeActionContext([], **context))
        return await self.client.text_document_code_action_async(parameters)

    async def terraform_version(self, name):
        answer = await self.client.protocol.send_request_async("tfls/terraformVersion", {"uri": self.uri(name)})
        return answer and (answer.version, answer.source)

    def apply(self, edit):
        changes = list((edit.changes or {}).items())
        for change in edit.document_changes or ():
            if isinstance(change, lsp.CreateFile):
                self.write(self._name(change.uri), "")
            else:
                name = self._name(change.text_document.uri)
                assert change.text_document.version == (self.versions[name] if name in self.texts else None)
                changes.append((change.text_document.uri, change.edits))
        for uri, edits in changes:
            name = self._name(uri)
            if name not in self.texts:
                self.open(name)
            for text_edit in reversed(edits):
                self._change(name, text_edit.range, text_edit.new_text)

    def _change(self, name, range_, new):
        text = self.texts[name]
        self.texts[name] = text[: self._offset(name, range_.start)] + new + text[self._offset(name, range_.end) :]
        self.versions[name] += 1
        document = lsp.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = lsp.TextDocumentContentChangePartial(range_, new)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def _name(self, uri):
        return Path(unquote(urlsplit(uri).path)).relative_to(self.folder).as_posix()

    def _units(self, text):
        is_utf8 = self.capabilities.position_encoding == "utf-8"
        return len(text.encode()) if is_utf8 else len(text.encode("utf-16-le")) // 2

    def _position(self, name, offset):
        before = self.text(name)[:offset]
        return lsp.Position(before.count("\n"), self._units(before.rpartition("\n")[2]))

    def _offset(self, name, position):
        text = self.text(name)
        start = [0, *(found.end() for found in re.finditer("\n", text))][position.line]
        return next(end for end in range(start, len(text) + 1) if self._units(text[start:end]) == position.character)
