"""Completion, signature help, navigation, the outline and rename over LSP."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.server.editor import NEOVIM, VS_CODE

pytestmark = pytest.mark.asyncio
in_both_editors = pytest.mark.parametrize("profile", [VS_CODE, NEOVIM])

FILES = {
    "child/main.tf": 'variable "db" {\n  type = object({ host = string, port = number })\n}\n'
    'locals {\n  url = "🙂é ${var.db.host}"\n}\n',
    "main.tf": 'module "child" {\n  source = "./child"\n  db     = { host = "🙂", port = 1 }\n}\n',
}
CHILD = "child/main.tf"


def place(editor, text):
    return {"text_document": editor.document(CHILD), "position": editor.at(CHILD, text)}


@in_both_editors
async def test_completion_and_signature_help_while_typing(start, profile):
    editor = await start(FILES, profile)
    editor.open(CHILD)
    editor.replace(CHILD, 'var.db.host}"', 'split(".", var.db.ho')

    found = await editor.client.text_document_completion_async(lsp.CompletionParams(**place(editor, "db.ho‸")))
    assert [(item.label, item.detail) for item in found.items] == [("host", "string"), ("port", "number")]
    assert editor.covered(CHILD, found.items[0].text_edit.range) == "ho"

    shown = await editor.client.text_document_signature_help_async(lsp.SignatureHelpParams(**place(editor, "db.ho‸")))
    assert shown.signatures[0].label == "split(separator: string, str: string) -> list(string)"
    assert shown.active_parameter == 1
    assert shown.signatures[0].documentation.value.startswith("The pieces")

    await editor.diagnostics(CHILD, "syntax-error")
    editor.replace(CHILD, "db.ho", 'db.host)[0]}"')
    await editor.diagnostics(CHILD)


@in_both_editors
async def test_navigation_and_rename_reach_a_caller_that_is_not_open(start, profile):
    editor = await start(FILES, profile)
    editor.open(CHILD)
    client, here = editor.client, place(editor, "var.‸db")

    [definition] = await client.text_document_definition_async(lsp.DefinitionParams(**here))
    assert definition.range.start == editor.at(CHILD, '"‸db"')

    context = lsp.ReferenceContext(include_declaration=False)
    uses = await client.text_document_references_async(lsp.ReferenceParams(context=context, **here))
    assert [use.uri for use in uses] == [editor.uri(CHILD), editor.uri("main.tf")]

    prepared = await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**here))
    assert editor.covered(CHILD, prepared.range) == prepared.placeholder == "db"

    editor.apply(await client.text_document_rename_async(lsp.RenameParams(new_name="database", **here)))
    assert editor.text(CHILD) == FILES[CHILD].replace("db", "database")
    assert '  source   = "./child"\n  database = { host = "🙂"' in editor.text("main.tf")


async def test_a_refused_rename_gives_its_reason(start):
    editor = await start(FILES)
    editor.open(CHILD)
    with pytest.raises(JsonRpcException, match="Cannot rename: Terraform reserves `count`"):
        await editor.client.text_document_rename_async(lsp.RenameParams(new_name="count", **place(editor, "var.‸db")))


async def test_symbols_are_nested_only_for_a_client_that_takes_that(start):
    async def symbols(profile):
        editor = await start(FILES, profile)
        editor.open(CHILD)
        return await editor.client.text_document_document_symbol_async(lsp.DocumentSymbolParams(editor.document(CHILD)))

    _, nested = await symbols(VS_CODE)
    assert [(symbol.name, symbol.detail) for symbol in nested.children] == [("url", "string")]
    flat = [(symbol.name, symbol.container_name) for symbol in await symbols(lsp.ClientCapabilities())]
    assert flat == [('variable "db"', None), ("locals", None), ("url", "locals")]


@in_both_editors
async def test_a_local_is_extracted_and_inlined_again(start, profile):
    text = 'output "name" {\n  value = ["🙂", upper("a")]\n}\n'
    editor = await start({"main.tf": text}, profile)
    editor.open("main.tf")
    assert list(await editor.actions("main.tf", "upper", trigger_kind=lsp.CodeActionTriggerKind.Automatic)) == []
    [extract] = await editor.actions("main.tf", "upper", only=["refactor.extract"])
    editor.apply(extract.edit)
    assert editor.text("main.tf").startswith('locals {\n  name = upper("a")\n}\n')
    [inline] = await editor.actions("main.tf", "local.‸name", only=["refactor.inline"])
    editor.apply(inline.edit)
    assert editor.text("main.tf") == text


async def completions(editor, place):
    parameters = lsp.CompletionParams(editor.document("main.tf"), editor.at("main.tf", place))
    return {item.label: item for item in (await editor.client.text_document_completion_async(parameters)).items}


@pytest.mark.parametrize("profile", [VS_CODE, lsp.ClientCapabilities()])
async def test_a_function_that_is_accepted_before_a_name_leaves_the_name(start, profile):
    editor = await start({"main.tf": "locals {\n  a = tosvar.names\n}\n"}, profile)
    editor.open("main.tf")
    edit = (await completions(editor, "tos‸var"))["toset"].text_edit
    ranges = [edit.insert, edit.replace] if profile == VS_CODE else [edit.range]
    assert (edit.new_text, [editor.covered("main.tf", one) for one in ranges]) == (
        "toset",
        ["tos", "tosvar"][: len(ranges)],
    )


async def test_a_resource_type_brings_its_required_arguments(start):
    editor = await start({"main.tf": 'resource "aws_subn"\n'})
    editor.open("main.tf")
    edit = (await completions(editor, "subn‸"))["aws_subnet"].text_edit
    assert (editor.covered("main.tf", edit.range), edit.new_text) == (
        'aws_subn"',
        'aws_subnet" "${1:this}" {\n  vpc_id = $10\n}',
    )


async def test_a_companion_completes_only_from_inferred_types(start):
    editor = await start({"main.tf": "locals {\n  a = { b = 1 }\n  c = local.a.b\n}\n"}, options={"companion": True})
    editor.open("main.tf")
    assert (list(await completions(editor, "local.‸a")), list(await completions(editor, "a.‸b"))) == ([], ["b"])


async def test_a_renamed_module_call_gets_a_moved_block(start):
    editor = await start(FILES)
    editor.open("main.tf")
    here = editor.document("main.tf"), editor.at("main.tf", '"‸child"')
    editor.apply(await editor.client.text_document_rename_async(lsp.RenameParams(*here, "db")))
    assert editor.text("main.tf").endswith("moved {\n  from = module.child\n  to   = module.db\n}\n")
    assert "terraform init" in editor.client.messages[0].message
