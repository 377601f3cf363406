"""No answer of the server holds a planted secret."""

import re

import pytest
from lsprotocol import types as lsp

from tests.secrets.planting import SOURCES, leaks, planted
from tests.server.editor import VS_CODE, Editor
from tfls.language.file_kinds import is_terraform


async def answers(editor, name):
    ask, document = editor.client.protocol.send_request_async, editor.document(name)
    yield await editor.hints(name)
    yield await ask("textDocument/documentSymbol", lsp.DocumentSymbolParams(document))
    yield await ask("textDocument/documentLink", lsp.DocumentLinkParams(document))
    # One place in each word and bracket, and after each dot.
    for found in re.finditer(r"\w+|[\[{]", editor.text(name)):
        place = lsp.TextDocumentPositionParams(document, editor._position(name, found.start()))
        is_step = editor.text(name)[found.start() - 1] == "."
        yield await ask("textDocument/hover", lsp.HoverParams(document, place.position))
        yield await ask("tfls/wholeValue", place)
        yield is_step and await ask("textDocument/completion", lsp.CompletionParams(document, place.position))


@pytest.mark.asyncio
async def test_no_request_gives_a_secret_away(tmp_path):
    editor, found = Editor(tmp_path.resolve()), {}
    await editor.start(VS_CODE)
    for number, source in enumerate(SOURCES):
        files = {f"{number}/{name}": text for name, text in planted(source, 2, 9).items()}
        for name, text in files.items():
            editor.write(name, text)
        for name in filter(is_terraform, files):
            editor.open(name)
            await editor.until(lambda name=name: editor.uri(name) in editor.client.diagnostics)
            told = [answer async for answer in answers(editor, name)]
            for diagnostic in editor.client.diagnostics[editor.uri(name)][:3]:
                parameters = lsp.CodeActionParams(
                    editor.document(name), diagnostic.range, lsp.CodeActionContext([], ["quickfix"])
                )
                told += [action.title for action in await editor.client.text_document_code_action_async(parameters)]
            found[source, name] = leaks("\n".join(map(repr, [*told, *editor.client.diagnostics[editor.uri(name)]])))
            editor.close(name)
    found["messages"] = leaks(repr([editor.client.messages, editor.client.log_messages]))
    await editor.stop()
    assert {place: lines for place, lines in found.items() if lines} == {}
