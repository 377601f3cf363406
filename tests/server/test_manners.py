"""The protocol around the main job: settings, folders, the disk, URIs, poor clients and failures."""

import json
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInternalError

from tests.server.editor import NEOVIM, VS_CODE
from tests.server.samples import LOSSY, NEVER_EQUAL, VARIABLES

pytestmark = pytest.mark.asyncio
PROJECT = {"main.tf": LOSSY, "variables.tf": VARIABLES}
BOX = {"block": {"attributes": {"size": {"type": "number", "optional": True}}}}
SCHEMAS = json.dumps({"format_version": "1.0", "provider_schemas": {"acme": {"resource_schemas": {"acme_box": BOX}}}})
OLD_MAP = 'locals {\n  a = map("k", "v")\n}\n'


@pytest.mark.parametrize(("profile", "encoding"), [(VS_CODE, "utf-16"), (NEOVIM, "utf-8")])
async def test_capabilities(start, profile, encoding):
    capabilities = (await start({}, profile)).capabilities
    assert capabilities.position_encoding == encoding
    assert capabilities.text_document_sync.change == lsp.TextDocumentSyncKind.Incremental
    assert capabilities.diagnostic_provider is None


async def test_a_client_with_no_capabilities_gets_plain_text_and_plain_edits(start):
    editor = await start(PROJECT, lsp.ClientCapabilities(), roots=())
    editor.open("main.tf")
    contents = (await editor.hover("main.tf", "local.‸disks")).contents
    assert contents.kind == lsp.MarkupKind.PlainText
    assert contents.value.startswith("local.disks: list(map(string))\n") and contents.value.endswith("(main.tf:2)")
    edit = (await editor.actions("main.tf", "concat"))[0].edit
    assert list(edit.changes) == [editor.uri("main.tf")] and edit.document_changes is None


async def test_changed_settings_take_effect_at_once(start):
    editor = await start({"main.tf": OLD_MAP}, options={"terraformVersion": "0.13.7", "schemas": ""})
    editor.open("main.tf")
    await editor.diagnostics("main.tf")
    assert await editor.terraform_version("main.tf") == ("0.13.7", "the settings")
    editor.configure(terraformVersion="")
    await editor.diagnostics("main.tf", "removed-function")
    assert await editor.terraform_version("package.json") is None


async def test_each_kind_of_inlay_hint_can_be_switched_off(start):
    editor = await start(PROJECT, NEOVIM)
    editor.open("main.tf")
    assert "locked: bool → string" in await editor.hints("main.tf")
    editor.configure(inlayHints={"conversions": False, "locals": False})
    assert await editor.hints("main.tf") == [": map(string)"]
    assert editor.hint_refreshes


async def test_a_bad_setting_earns_one_message_and_its_default(start):
    editor = await start({"main.tf": OLD_MAP}, options={"terraformVersion": "soon"})
    editor.open("main.tf")
    await editor.until(lambda: editor.client.messages)
    editor.configure(terraformVersion="soon", inlayHints=7)
    await editor.until(lambda: len(editor.client.messages) > 1)
    await editor.diagnostics("main.tf", "removed-function")
    assert [message.message.split("`")[1] for message in editor.client.messages] == ["terraformVersion", "inlayHints"]


async def test_a_relative_schemas_setting_is_in_the_workspace_folder(start):
    files = {"main.tf": 'resource "acme_box" "a" {}\n', "schemas.json": SCHEMAS}
    editor = await start(files, options={"schemas": "schemas.json"})
    editor.open("main.tf")
    assert "size = number" in (await editor.hover("main.tf", '"‸a"')).contents.value


@pytest.mark.parametrize("profile", [VS_CODE, NEOVIM])
async def test_changes_on_disk_are_noticed_with_or_without_watching(start, profile):
    editor = await start(PROJECT, profile)
    editor.open("main.tf")
    await editor.diagnostics("main.tf", "lossy-conversion")
    editor.write("variables.tf", VARIABLES.replace("guarded", "renamed"))
    if profile == VS_CODE:
        assert [found.method for found in editor.registrations] == [lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES]
        event = lsp.FileEvent(editor.uri("variables.tf"), lsp.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
    await editor.diagnostics("main.tf", "unknown-reference")
    editor.write("tfls.toml", '[rules]\nunknown-reference = "off"\n')
    await editor.diagnostics("main.tf")


async def test_callers_are_found_in_a_folder_that_is_added_later(start):
    caller = 'module "child" {\n  source = "../first"\n  nope   = 1\n}\n'
    editor = await start({"first/main.tf": "", "second/main.tf": caller}, roots=["first"])
    editor.open("first/main.tf")
    event = lsp.WorkspaceFoldersChangeEvent([lsp.WorkspaceFolder(editor.uri("second"), "second")], [])
    editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))
    editor.save("first/main.tf")
    await editor.diagnostics("second/main.tf", "unknown-reference")


async def test_answers_use_the_clients_own_spelling_of_a_uri(start, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "a b+c%20(é)").symlink_to(tmp_path / "real")
    editor = await start(PROJECT, folder="a b+c%20(é)")
    editor.uris["main.tf"] = editor.uri("main.tf").replace("%2B", "+").replace("%C3%A9", "%c3%a9")
    editor.open("main.tf")
    [diagnostic] = await editor.diagnostics("main.tf", "lossy-conversion")
    assert {related.location.uri for related in diagnostic.related_information} == set(map(editor.uri, PROJECT))


async def test_other_json_and_other_schemes_are_left_alone(start):
    editor = await start({"main.tf": NEVER_EQUAL, "package.json": "{ broken"})
    editor.uris["old.tf"] = "git:/project/main.tf?HEAD"
    editor.open("package.json")
    editor.open("old.tf", NEVER_EQUAL)
    editor.replace("package.json", "broken", "worse")
    editor.open("main.tf")
    await editor.diagnostics("main.tf", "impossible-comparison")
    assert await editor.hover("package.json", "worse") is None
    assert await editor.hover("old.tf", "tolist") is None
    assert list(editor.client.diagnostics) == [editor.uri("main.tf")]


async def test_an_internal_error_costs_one_request(start):
    program = """
from tfls.server import app
from tfls.server.requests import type_features
working = type_features.hover
type_features.hover = lambda cursor, **options: working(cursor, **options) if cursor.offset else 1 / 0
raise SystemExit(app.serve())
"""
    editor = await start(PROJECT, command=[sys.executable, "-c", program], logs_errors=True)
    editor.open("main.tf")
    with pytest.raises(JsonRpcInternalError):
        await editor.hover("main.tf", "locals")
    assert "list(map(string))" in (await editor.hover("main.tf", "disks")).contents.value
    assert editor.client.messages == []
