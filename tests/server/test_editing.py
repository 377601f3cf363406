"""The main job over LSP: open, edit, hover, diagnostics and fixes."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from lsprotocol import types as lsp

from tests.server.editor import NEOVIM, VS_CODE
from tests.server.samples import ESCAPED, LOSSY, NEVER_EQUAL, VARIABLES

pytestmark = pytest.mark.asyncio
in_both_editors = pytest.mark.parametrize("profile", [VS_CODE, NEOVIM])

CALLER = 'module "child" {\n  source = "../child"\n  size   = "large"\n}\n'
CHILD = 'variable "size" {\n  type = string\n}\n'


@in_both_editors
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_a_lossy_conversion_is_shown_and_fixed(start, profile, line_end):
    text = LOSSY.replace("disks = concat", "disks = /* 🙂é\u2028 */ concat").replace("\n", line_end)
    editor = await start({"main.tf": text, "variables.tf": VARIABLES}, profile)
    editor.open("main.tf")

    [diagnostic] = await editor.diagnostics("main.tf", "lossy-conversion")
    assert editor.covered("main.tf", diagnostic.range) == "concat(var.plain, var.guarded)"
    assert diagnostic.message.startswith("`locked` changes from `bool` to `string`\n")
    assert diagnostic.severity == lsp.DiagnosticSeverity.Warning
    assert editor.uri("variables.tf") in [related.location.uri for related in diagnostic.related_information]
    page = Path(unquote(urlsplit(diagnostic.code_description.href).path))
    assert page.read_text().startswith("# lossy-conversion")

    hover = await editor.hover("main.tf", "var.‸plain")
    assert editor.covered("main.tf", hover.range) == "var.plain"
    assert "var.plain: list(object({ label = string }))" in hover.contents.value
    hover = await editor.hover("main.tf", "local.‸disks")
    assert "local.disks: list(map(string))" in hover.contents.value
    assert f"[main.tf:2]({editor.uri('main.tf')}#L2," in hover.contents.value

    editor.replace("main.tf", "var.plain", "var.guarded")
    await editor.diagnostics("main.tf")
    editor.replace("main.tf", "var.guarded", "var.plain")
    await editor.diagnostics("main.tf", "lossy-conversion")

    [preferred] = [action for action in await editor.actions("main.tf", "concat") if action.is_preferred]
    editor.apply(preferred.edit)
    await editor.diagnostics("main.tf")
    assert "merge({ locked = false }" in editor.text("main.tf")
    assert editor.text("main.tf").count("\n") == editor.text("main.tf").count(line_end)
    assert "locked = bool" in (await editor.hover("main.tf", "local.‸disks")).contents.value


@in_both_editors
async def test_escaped_quotes_in_json_are_shown_and_fixed(start, profile):
    editor = await start({"main.tf.json": ESCAPED.replace("KEY=", "🙂=")}, profile)
    editor.open("main.tf.json")
    await editor.diagnostics("main.tf.json", "escaped-interpolation")
    assert "list(string)" in (await editor.hover("main.tf.json", "names")).contents.value

    editor.apply((await editor.actions("main.tf.json", "db"))[0].edit)
    await editor.diagnostics("main.tf.json", "missing-element")
    assert r'"🙂=${var.keys[\"db\"]}"' in editor.text("main.tf.json")


async def test_ignoring_in_json_creates_the_settings_file(start):
    editor = await start({"main.tf.json": ESCAPED})
    editor.open("main.tf.json")
    ignore = (await editor.actions("main.tf.json", "db"))[-1]
    assert ignore.title == "Ignore `escaped-interpolation` here, in `tfls.toml`"
    await editor.diagnostics("main.tf.json", "escaped-interpolation")
    editor.apply(ignore.edit)
    await editor.diagnostics("main.tf.json")


async def test_fix_all_is_given_only_when_asked_for(start):
    text = 'locals {\n  a = list("x")\n  b = list("y")\n}\n'
    editor = await start({"main.tf": text})
    editor.open("main.tf")
    assert {action.kind for action in await editor.actions("main.tf", "list")} == {"quickfix"}
    [action] = await editor.actions("main.tf", "locals", only=[lsp.CodeActionKind.SourceFixAll])
    await editor.diagnostics("main.tf", "removed-function", "removed-function")
    editor.apply(action.edit)
    assert editor.text("main.tf") == 'locals {\n  a = tolist(["x"])\n  b = tolist(["y"])\n}\n'


async def test_a_type_is_worked_out_only_once_it_is_chosen(start):
    editor = await start({"child/main.tf": 'variable "size" {}\n', "root/main.tf": CALLER}, NEOVIM)
    editor.open("child/main.tf")
    [offer] = await editor.actions("child/main.tf", "size", trigger_kind=lsp.CodeActionTriggerKind.Automatic)
    assert offer.edit is None
    editor.apply((await editor.client.code_action_resolve_async(offer)).edit)
    assert editor.text("child/main.tf") == CHILD


async def test_an_unsaved_edit_reaches_a_closed_sibling_until_it_is_discarded(start):
    editor = await start({"main.tf": LOSSY, "variables.tf": VARIABLES})
    editor.open("variables.tf")
    await editor.diagnostics("main.tf", "lossy-conversion")
    editor.replace("variables.tf", "label = string }", "label = string, locked = bool }")
    await editor.diagnostics("main.tf")
    editor.open("main.tf")
    editor.close("variables.tf")
    await editor.diagnostics("main.tf", "lossy-conversion")
    editor.close("main.tf")
    await editor.diagnostics("main.tf")


async def test_open_callers_follow_an_edit_and_others_a_save(start):
    editor = await start({"child/main.tf": CHILD, "near/main.tf": CALLER, "far/main.tf": CALLER})
    editor.open("near/main.tf")
    editor.open("child/main.tf")
    await editor.diagnostics("near/main.tf")

    editor.replace("child/main.tf", "string", "number")
    await editor.diagnostics("near/main.tf", "invalid-value")
    assert editor.uri("far/main.tf") not in editor.client.diagnostics

    editor.save("child/main.tf")
    await editor.diagnostics("far/main.tf", "invalid-value")
    [reports] = editor.client.progress_reports.values()
    await editor.until(lambda: reports[-1].kind == "end")
    assert reports[0].title == "Checking callers"

    editor.replace("child/main.tf", "number", "string")
    await editor.diagnostics("far/main.tf")


async def test_a_harmless_conversion_is_a_faint_hint(start):
    editor = await start({"main.tf": 'locals {\n  ports = tolist([8080, "auto"])\n}\n'})
    editor.open("main.tf")
    [diagnostic] = await editor.diagnostics("main.tf", "lossy-conversion")
    assert diagnostic.severity == lsp.DiagnosticSeverity.Hint


async def test_a_template_is_read_with_the_variables_that_it_is_given(start):
    module = 'output "a" {\n  value = templatefile("${path.module}/files/a.tftpl", { port = 80 })\n}\n'
    editor = await start({"main.tf": module, "files/a.tftpl": "listen ${port}\n"})
    editor.open("files/a.tftpl")
    assert "port: number" in (await editor.hover("files/a.tftpl", "port")).contents.value
    editor.replace("files/a.tftpl", "port", "prot")
    await editor.diagnostics("files/a.tftpl", "unknown-reference")


async def test_a_burst_of_edits_ends_in_the_diagnostics_of_the_last(start):
    editor = await start({"main.tf": NEVER_EQUAL})
    editor.open("main.tf")
    await editor.diagnostics("main.tf", "impossible-comparison")
    for _ in range(200):
        editor.replace("main.tf", "locals", "\nlocals")
    await editor.until(lambda: editor.client.diagnostics[editor.uri("main.tf")][0].range.start.line == 201)
    assert "list(string)" in (await editor.hover("main.tf", "tolist")).contents.value


async def test_an_example_follows_the_other_findings_and_goes_with_its_cause(start):
    text = 'variable "name" {\n  type    = string\n  default = null\n}\noutput "o" {\n  value = upper(var.name)\n}\n'
    editor = await start({"main.tf": text})
    editor.open("main.tf")
    [diagnostic] = await editor.diagnostics("main.tf", "null-access")
    assert "\nexample: every optional variable left out\n" in diagnostic.message
    editor.replace("main.tf", "null", '"a"')
    await editor.diagnostics("main.tf")
    editor.replace("main.tf", '"a"', "null")
    await editor.diagnostics("main.tf", "null-access")
