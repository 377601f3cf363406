"""Formatting, colours, folds, selections, highlights, links and workspace symbols over LSP."""

import pytest
from lsprotocol import types as lsp

from tests.server.editor import NEOVIM, VS_CODE

pytestmark = pytest.mark.asyncio
in_both_editors = pytest.mark.parametrize("profile", [VS_CODE, NEOVIM])
STYLE = lsp.FormattingOptions(8, insert_spaces=False)

MAIN = """\
# One,
# two.
locals {
  text = <<-EOT
    🙂 ${upper(var.name)}
    %{for item in var.list}${item.id}%{endfor}
  EOT
  file = templatefile("${path.module}/a.tftpl", { name = var.name })
}

module "child" {
  source = "./child"
}
"""
FILES = {
    "main.tf": MAIN,
    "a.tftpl": "${name}",
    "variables.tf": 'variable "name" {}\nvariable "list" {}\n',
    "child/main.tf": '/* 🙂 */ output "the_name" {\n  value = 1\n}\n',
}


async def opened(start, profile=VS_CODE, **options):
    editor = await start(FILES, profile, **options)
    editor.open("main.tf")
    return editor, editor.client, editor.document("main.tf")


@in_both_editors
async def test_formatting_a_range_and_then_the_file(start, profile):
    editor = await start({"main.tf": 'locals {\r\na="🙂${ b }"\r\n\tcc="${\r\nd\r\n}"\r\n}'}, profile)
    editor.open("main.tf")
    client, document = editor.client, editor.document("main.tf")
    line = lsp.Range(lsp.Position(1, 0), lsp.Position(2, 0))
    edits = await client.text_document_range_formatting_async(lsp.DocumentRangeFormattingParams(document, line, STYLE))
    editor.apply(lsp.WorkspaceEdit({document.uri: edits}))
    assert editor.text("main.tf") == 'locals {\r\n  a = "🙂${b}"\r\n\tcc="${\r\nd\r\n}"\r\n}'
    edits = await client.text_document_formatting_async(lsp.DocumentFormattingParams(document, STYLE))
    editor.apply(lsp.WorkspaceEdit({document.uri: edits}))
    assert editor.text("main.tf") == 'locals {\r\n  a  = "🙂${b}"\r\n  cc = d\r\n}'


async def test_a_file_with_a_syntax_error_is_not_formatted(start):
    editor = await start({"main.tf": "locals {\na=[\n}\n"})
    editor.open("main.tf")
    parameters = lsp.DocumentFormattingParams(editor.document("main.tf"), STYLE)
    assert await editor.client.text_document_formatting_async(parameters) is None
    assert [shown.message for shown in editor.client.messages] == [
        "tfls: main.tf was not formatted: line 2: this `[` is never closed"
    ]


@in_both_editors
async def test_semantic_tokens_in_a_heredoc(start, profile):
    editor, client, document = await opened(start, profile)
    heredoc = lsp.Range(editor.at("main.tf", "🙂"), editor.at("main.tf", "%{endfor}"))
    whole = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(document))
    part = await client.text_document_semantic_tokens_range_async(lsp.SemanticTokensRangeParams(document, heredoc))
    roles = editor.capabilities.semantic_tokens_provider.legend.token_types

    def decoded(data):
        line = column = 0
        for down, right, length, role, _ in zip(*[iter(data)] * 5, strict=True):
            line, column = line + down, right + (0 if down else column)
            place = lsp.Range(lsp.Position(line, column), lsp.Position(line, column + length))
            yield f"{editor.covered('main.tf', place)}:{roles[role]}"

    expected = (
        "locals:keyword text:variable upper:function var:namespace name:variable "
        "item:parameter var:namespace list:variable item:parameter id:property"
    )
    assert " ".join(decoded(part.data)) == expected
    assert " ".join(decoded(whole.data)).startswith(f"{expected} file:variable templatefile:function")


async def test_folds_selections_and_highlights(start):
    editor, client, document = await opened(start)
    folds = await client.text_document_folding_range_async(lsp.FoldingRangeParams(document))
    assert [(fold.start_line, fold.end_line) for fold in folds] == [(0, 1), (2, 7), (3, 5), (10, 11)]

    here = editor.at("main.tf", "upper(var.n‸ame")
    [selection] = await client.text_document_selection_range_async(lsp.SelectionRangeParams(document, [here]))
    steps = [selection, selection.parent, selection.parent.parent]
    assert [editor.covered("main.tf", step.range) for step in steps] == ["name", "var.name", "upper(var.name)"]

    found = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(document, here))
    assert [(one.range.start.line, editor.covered("main.tf", one.range)) for one in found] == [(4, "name"), (7, "name")]


async def test_links(start):
    editor, client, document = await opened(start)
    links = await client.text_document_document_link_async(lsp.DocumentLinkParams(document))
    assert [(editor.covered("main.tf", link.range), link.target) for link in links] == [
        ("${path.module}/a.tftpl", editor.uri("a.tftpl")),
        ("./child", editor.uri("child/main.tf")),
    ]


@in_both_editors
async def test_workspace_symbols_follow_buffers_and_the_disk(start, profile):
    editor, client, _ = await opened(start, profile)

    async def search(query):
        return await client.workspace_symbol_async(lsp.WorkspaceSymbolParams(query))

    variable, output = await search("name")
    assert (variable.name, output.name, output.container_name) == ("var.name", "output.the_name", "child")
    assert editor.covered("child/main.tf", output.location.range) == "the_name"
    editor.replace("main.tf", "text =", "typed_name =")
    editor.write("child/main.tf", "")
    assert [symbol.name for symbol in await search("tname")] == ["local.typed_name"]


async def test_as_a_companion_it_leaves_out_what_the_other_server_has(start):
    editor, _, _ = await opened(start, options={"companion": True})
    offered = editor.capabilities
    assert not (offered.document_formatting_provider or offered.semantic_tokens_provider or offered.definition_provider)
    assert offered.inlay_hint_provider and offered.rename_provider and offered.code_action_provider
    editor.replace("main.tf", "locals {", 'locals {\n  a = tolist(["a"]) == []\n  c = var.nonesuch\n  b = [')
    await editor.diagnostics("main.tf", "impossible-comparison")
