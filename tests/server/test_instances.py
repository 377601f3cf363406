"""Code lenses, and notes on what an edit destroys."""

import os

import pytest
from lsprotocol import types as lsp

from tests.cli.repositories import committed, git
from tests.server.editor import NEOVIM

pytestmark = pytest.mark.asyncio

USERS = """\
variable "names" {
  default = ["a", "b"]
}

resource "terraform_data" "user" {
  count = length(var.names)
  input = var.names[count.index]
}
"""
BY_KEY = [("count = length(var.names)", "for_each = toset(var.names)"), ("var.names[count.index]", "each.key")]
DISK = 'resource "terraform_data" "disk" {\n  input = 1\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n'
CALL = 'module "users" {\n  source = "../users"\n  names  = ["x", "y"]\n}\n'


def repeated(name, repetition):
    return f'resource "terraform_data" "{name}" {{\n  {repetition}\n}}\n'


async def test_a_lens_gives_the_instances_in_the_chosen_scenario_and_follows_edits(start):
    editor = await start({"main.tf": USERS + DISK, "prod.tfvars": 'names = ["p", "q", "r", "s", "t", "u"]\n'})
    editor.open("main.tf")
    assert await editor.lenses("main.tf") == {"user": "2 instances with the defaults: [0], [1]"}
    for old, new in BY_KEY:
        editor.replace("main.tf", old, new)
    before = len(editor.lens_refreshes)
    choice = {"uri": editor.uri("main.tf"), "name": "prod.tfvars"}
    await editor.client.protocol.send_request_async("tfls/chooseScenario", choice)
    await editor.until(lambda: len(editor.lens_refreshes) > before)
    assert await editor.lenses("main.tf") == {
        "user": '6 instances with prod.tfvars: ["p"], ["q"], ["r"], ["s"], ["t"], …'
    }
    assert await editor.lenses("prod.tfvars") == {}


async def test_a_lens_says_what_cannot_be_known_and_shows_no_secret(start):
    text = 'variable "open" {}\nvariable "secret" {\n  default = ["hunter2"]\n  sensitive = true\n}\n'
    text += "locals {\n  n = var.open + 1\n}\n" + 'module "calls" {\n  source = "./child"\n  count = 1\n}\n'
    text += repeated("none", "count = 0") + repeated("open", "count = local.n")
    text += repeated("secret", "for_each = toset(var.secret)") + repeated("failing", "count = [1][2]")
    editor = await start({"main.tf": text, "child/main.tf": ""}, NEOVIM)
    editor.open("main.tf")
    lenses = await editor.lenses("main.tf")
    assert lenses.pop("failing").startswith("Instances not known with the defaults: count fails: ")
    assert "hunter2" not in (secret := lenses.pop("secret")) and "sensitive" in secret
    assert lenses == {
        "calls": "1 instance with the defaults: [0]",
        "none": "No instances with the defaults",
        "open": "Instances not known with the defaults: count reads var.open",
    }


async def test_an_unsaved_edit_that_destroys_gets_a_note_whose_fix_ends_it(start):
    editor = committed(await start({"main.tf": USERS}))
    editor.open("main.tf")
    for old, new in BY_KEY:
        editor.replace("main.tf", old, new)
    (note,) = await editor.diagnostics("main.tf", "destroys")
    assert (note.severity, editor.covered("main.tf", note.range)) == (lsp.DiagnosticSeverity.Information, "user")
    assert "destroys `terraform_data.user[0]` and `terraform_data.user[1]`\n" in note.message
    (action,) = await editor.actions("main.tf", '"u‸ser"', only=["quickfix"])
    editor.apply(action.edit)
    assert 'from = terraform_data.user[1]\n  to   = terraform_data.user["b"]' in editor.text("main.tf")
    await editor.diagnostics("main.tf")
    editor.replace("main.tf", '["a", "b"]', '["a"]')
    (note,) = await editor.diagnostics("main.tf", "destroys")
    assert 'destroys `terraform_data.user["b"]`\n' in note.message
    assert not await editor.actions("main.tf", '"u‸ser"', only=["quickfix"])


async def test_a_note_is_on_the_renamed_block_or_where_one_was_until_the_commit(start):
    editor = committed(await start({"main.tf": DISK + USERS}))
    editor.open("main.tf", DISK.replace('"disk"', '"volume"'))
    renamed, deleted = await editor.diagnostics("main.tf", "destroys", "destroys")
    assert editor.covered("main.tf", renamed.range) == "volume"
    assert "`terraform_data.disk`" in renamed.message and "prevent_destroy" in renamed.message
    assert "`terraform_data.user[0]`" in deleted.message
    editor.write("main.tf", editor.text("main.tf"))
    committed(editor)
    await editor.diagnostics("main.tf")


async def test_a_note_names_the_callers_and_environments_and_can_be_switched_off(start):
    files = {"users/main.tf": USERS, "live/main.tf": CALL, "own/main.tf": USERS, "own/prod.tfvars": 'names = ["p"]\n'}
    editor = committed(await start(files))
    editor.open("users/main.tf", USERS.replace('"user"', '"person"'))
    editor.open("own/prod.tfvars", "names = []\n")
    (in_the_child,) = await editor.diagnostics("users/main.tf", "destroys")
    assert "`module.users.terraform_data.user[1]`, in `../live`" in in_the_child.message
    (by_tfvars,) = await editor.diagnostics("own/main.tf", "destroys")
    assert "`terraform_data.user[0]`, with `prod.tfvars`" in by_tfvars.message
    editor.configure(compareWithHead=False)
    await editor.diagnostics("own/main.tf")


@pytest.mark.skipif(os.name == "nt", reason="the program is a shell script")
async def test_comparing_runs_nothing_that_the_checkout_names(start, tmp_path):
    editor = committed(await start({"main.tf": DISK, ".gitattributes": "* filter=f diff=d\n"}))
    script = tmp_path / "marking"
    script.write_text(f'#!/bin/sh\ntouch "{tmp_path}/ran"\ncat\n')
    script.chmod(0o755)
    for key in ("filter.f.clean", "filter.f.process", "diff.d.textconv", "core.fsmonitor", "core.pager"):
        git(editor.folder, "config", key, script)
    editor.write("main.tf", DISK.replace("disk", "disc"))
    editor.open("main.tf")
    await editor.diagnostics("main.tf", "destroys")
    assert not (tmp_path / "ran").exists()
