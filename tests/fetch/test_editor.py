import os
import signal

import psutil
import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.fetch.remote import HOST, calling, requiring
from tests.server.editor import VS_CODE, Editor

pytestmark = pytest.mark.asyncio


def fetching(editor, *arguments):
    return editor.client.workspace_execute_command_async(lsp.ExecuteCommandParams("tfls.fetch", list(arguments)))


async def test_the_action_of_a_note_fetches_what_the_unsaved_text_needs(start, remote):
    remote.release_provider("1.0.0")
    editor = await start({"main.tf": ""}, options={"trusted": True})
    pets = "".join(f'resource "random_pet" "{name}" {{}}\n' for name in "ab")
    editor.open("main.tf", calling(f"{HOST}/acme/network/any", "1.0.0", "size = []") + requiring("1.0.0") + pets)
    notes = await editor.diagnostics("main.tf", "not-fetched", "not-fetched")
    assert {note.severity for note in notes} == {lsp.DiagnosticSeverity.Hint}
    (action,) = await editor.actions("main.tf", 'module "‸m"', only=["quickfix"])
    # lsprotocol reads any action with a command as a bare command, and turns the nested one into text.
    assert "tfls.fetch" in str(action.command)
    assert editor.uri("main.tf") in str(action.command)
    assert len((await fetching(editor, editor.uri("main.tf")))["fetched"]) == 2
    await editor.diagnostics("main.tf", "invalid-value")
    position = lsp.DefinitionParams(editor.document("main.tf"), editor.at("main.tf", "s‸ize"))
    (place,) = await editor.client.text_document_definition_async(position)
    assert "/fetched/modules/" in getattr(place, "target_uri", getattr(place, "uri", ""))
    with pytest.raises(JsonRpcException):
        await editor.client.text_document_rename_async(lsp.RenameParams(position.text_document, position.position, "b"))


async def test_nothing_is_fetched_without_trust(start, remote):
    editor = await start({"main.tf": calling(f"{HOST}/acme/network/any")})
    editor.open("main.tf")
    await editor.diagnostics("main.tf", "not-fetched")
    assert not await editor.actions("main.tf", 'module "‸m"', only=["quickfix"])
    with pytest.raises(JsonRpcException, match="trusted"):
        await fetching(editor)
    assert remote.requests == []


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
async def test_sigterm_leaves_no_program_running(tmp_path, remote):
    editor = Editor(tmp_path / "project")
    editor.folder.mkdir()
    editor.write("main.tf", calling(f"{HOST}/acme/slow/any"))
    await editor.start(VS_CODE, {"trusted": True})
    editor.client.workspace_execute_command(lsp.ExecuteCommandParams("tfls.fetch"))
    await editor.until(remote.is_waiting.is_set)
    server = editor.client._server
    [command] = psutil.Process(server.pid).children()
    server.send_signal(signal.SIGTERM)
    assert await server.wait() == 128 + signal.SIGTERM
    await editor.client.stop()
    await editor.until(lambda: not command.is_running() or command.status() == psutil.STATUS_ZOMBIE)
