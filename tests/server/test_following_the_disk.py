"""What a `git checkout` does to the files, and a check of the whole workspace."""

import pytest
from lsprotocol import types as lsp

from tests.server.samples import NEVER_EQUAL

pytestmark = pytest.mark.asyncio

CHILD = "child/main.tf"
FILES = {
    CHILD: 'output "size" {\n  value = 1\n}\n',
    "main.tf": 'module "child" {\n  source = "./child"\n}\noutput "size" {\n  value = module.child.size\n}\n',
}


async def codes_of_caller(editor):
    await editor.until(lambda: editor.client.diagnostics.get(editor.uri("main.tf")))
    return [diagnostic.severity for diagnostic in editor.client.diagnostics[editor.uri("main.tf")]]


async def test_a_reloaded_file_counts_as_saved_for_its_closed_callers(start):
    editor = await start(FILES)
    editor.open(CHILD)
    editor.replace(CHILD, "size", "count")
    editor.save(CHILD)
    assert await codes_of_caller(editor) == [lsp.DiagnosticSeverity.Error]

    editor.write(CHILD, FILES[CHILD])
    editor.replace(CHILD, "count", "size")
    await editor.diagnostics("main.tf")

    editor.write(CHILD, FILES[CHILD].replace("size", "other"))
    editor.replace(CHILD, "size", "other")
    assert await codes_of_caller(editor) == [lsp.DiagnosticSeverity.Error]


async def test_a_closed_file_of_an_open_module_changes(start):
    editor = await start({**FILES, "child/other.tf": ""})
    editor.open("child/other.tf")
    await editor.diagnostics("child/other.tf")
    editor.write(CHILD, "")
    assert await codes_of_caller(editor) == [lsp.DiagnosticSeverity.Error]


async def test_the_unchanged_tab_of_a_renamed_file_leaves_its_module(start):
    text = FILES[CHILD] + NEVER_EQUAL
    editor = await start({"old.tf": text, "other.tf": ""})
    editor.open("old.tf")
    editor.open("other.tf")
    await editor.diagnostics("old.tf", "impossible-comparison")
    (editor.folder / "old.tf").rename(editor.folder / "new.tf")
    await editor.diagnostics("new.tf", "impossible-comparison")
    await editor.diagnostics("old.tf")
    assert await editor.hover("old.tf", "empty") is None

    (editor.folder / "new.tf").rename(editor.folder / "old.tf")
    await editor.diagnostics("old.tf", "impossible-comparison")

    (editor.folder / "old.tf").unlink()
    await editor.diagnostics("old.tf")
    editor.replace("old.tf", "value = 1", "value = 2")
    await editor.diagnostics("old.tf", "impossible-comparison")


async def test_a_client_that_asked_for_the_version_hears_that_it_changed(start):
    editor = await start({"main.tf": "", ".terraform-version": "1.5.7"})
    changes = []
    editor.client.feature("tfls/terraformVersionChanged")(lambda params: changes.append(params))
    editor.open("main.tf")
    assert await editor.terraform_version("main.tf") == ("1.5.7", ".terraform-version")
    editor.write(".terraform-version", "0.11.14")
    await editor.until(lambda: changes)
    assert await editor.terraform_version("main.tf") == ("0.11.14", ".terraform-version")

    editor.replace("main.tf", "", "locals {\n  a = var.b\n}\n")
    [error] = await editor.diagnostics("main.tf", "syntax-error")
    assert "read as Terraform 0.11.14, chosen by .terraform-version" in error.message


async def test_findings_of_a_workspace_check_stay_until_they_are_put_right(start):
    editor = await start({"a/main.tf": NEVER_EQUAL, "b/main.tf": NEVER_EQUAL, "c/main.tf": ""})
    summary = await editor.client.workspace_execute_command_async(lsp.ExecuteCommandParams("tfls.check"))
    assert summary == {"modules": 3, "errors": 0, "warnings": 2}
    editor.open("a/main.tf")
    editor.replace("a/main.tf", "== []", "")
    await editor.diagnostics("a/main.tf")
    await editor.diagnostics("b/main.tf", "impossible-comparison")

    editor.close("a/main.tf")
    await editor.diagnostics("a/main.tf", "impossible-comparison")
    editor.write("b/main.tf", "")
    await editor.diagnostics("b/main.tf")
