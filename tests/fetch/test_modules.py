import os
import subprocess
import sys

import pytest

from tests.fetch.remote import HOST, calling, network
from tests.tools import ROOT, terraform, tool
from tfls.workspace.module_source import parse_source, remote_module

NETWORK = f"{HOST}/acme/network/any"


def messages(tfls, made):
    return [finding["message"] for finding in tfls(made, "check", "--format", "json", "--jobs", "1").json]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def started(made):
    command, environment = [sys.executable, "-m", "tfls", "fetch"], os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen(command, cwd=made.folder, env=environment, stderr=subprocess.PIPE, text=True)


def test_each_module_is_fetched_once_and_then_checked_offline(project, tfls, remote, program):
    inner = (
        calling(NETWORK, "1.0.0", "size = var.size") + 'variable "size" {}\noutput "o" {\n  value = module.m.half\n}\n'
    )
    made = project(
        {
            "a/main.tf": calling(remote.commit({"main.tf": inner}), body="size = 2")
            + 'terraform {\n  backend "local" {\n    path = "touched"\n  }\n}\n',
            "b/main.tf": calling(NETWORK, "~> 2.0", "width = 1\n  size = 1"),
            "c/main.tf": calling(f"{NETWORK}//modules/part", "~>2.0"),
        }
    )
    before = contents(made.folder)
    assert messages(tfls, made) == []
    run = tfls(made, "fetch", program)
    assert (run.status, run.out.splitlines()[-1]) == (0, "3 module packages and 0 providers are ready.")
    assert f"fetching module {NETWORK} ~> 2.0" in run.err
    assert len(remote.downloads()) == 2
    assert contents(made.folder) == before
    remote.requests.clear()
    assert tfls(made, "fetch", program).err == ""
    found = messages(tfls, made)
    assert len(found) == 2
    assert "`size`" in found[0]
    assert "`name`" in found[1]
    assert tfls(made, "eval", "-C", "a", "module.m.o").out.strip() == "5"
    assert tfls(made, "check", "--strict", "a").status == 0
    assert remote.requests == []


def test_it_goes_on_past_what_it_cannot_get_and_names_it(project, tfls, remote, program):
    calls = {
        "a/main.tf": calling(NETWORK, "~> 9.0"),
        "b/main.tf": calling(f"{HOST}/private/network/any", "1.0.0", "size = 1"),
        "c/main.tf": calling(f"{HOST}/acme/broken/any", "1.0.0"),
        "d/main.tf": calling(remote.commit({"main.tf": ""}).replace("ref=main", "ref=gone")),
        "e/main.tf": calling(NETWORK, "1.0.0", "size = 1"),
        "f/main.tf": calling(f"{NETWORK}//nowhere", "1.0.0"),
    }
    made = project(calls)
    run = tfls(made, "fetch", program)
    reasons = {line.split("`")[1]: line for line in run.err.splitlines() if "could not fetch" in line}
    assert (run.status, list(reasons)) == (1, ["a", "b", "c", "d", "f"])
    for folder, cause in zip("abcdf", ["no available version", "401", "EOF", "gone", "nowhere"], strict=True):
        assert cause in reasons[folder]
    assert "5 modules that are not installed (`tfls fetch`)" in tfls(made, "check").out
    remote.log_in()
    assert tfls(made, "fetch", program, "b").status == 0
    assert tfls(made, "check", "--strict", "b", "e").status == 0


def test_refresh_moves_only_what_is_open_and_prune_keeps_only_what_is_needed(project, tfls, remote, tmp_path):
    branch = remote.commit({"main.tf": 'variable "old" {}\n'})
    made = project(
        calling(NETWORK, "~> 1.0", "size = 1")
        + calling(NETWORK, "2.0.0", "width = 1", "pinned")
        + calling(branch, body="old = 1", name="branch")
    )
    tfls(made, "fetch")
    remote.modules["acme/network"]["1.1.0"] = network("renamed")
    remote.commit({"main.tf": 'variable "new" {}\n'})
    remote.requests.clear()
    assert (tfls(made, "fetch").status, messages(tfls, made)) == (0, [])
    assert "at 1.1.0" in tfls(made, "fetch", "--refresh").out
    assert len(remote.downloads()) == 1
    assert {"`renamed`", "`new`"} <= {word for message in messages(tfls, made) for word in message.split()}
    assert "1 that nothing here needs removed" in tfls(made, "fetch", "--prune").out
    assert tfls(made, "fetch").err == ""


def test_what_is_not_needed_goes_once_the_store_is_too_large(project, tfls, remote, monkeypatch):
    first, second = (project(calling(NETWORK, version)) for version in ("1.0.0", "2.0.0"))
    tfls(first, "fetch")
    monkeypatch.setattr("tfls.limits.FETCHED_BYTES", 1)
    tfls(second, "fetch")
    assert (len(messages(tfls, first)), len(messages(tfls, second))) == (0, 1)


def test_what_init_installed_wins(project, tfls, remote):
    made = project(calling(NETWORK, ">= 1.0", "size = 1"))
    tfls(made, "fetch")
    assert messages(tfls, made) != []
    del remote.modules["acme/network"]["2.0.0"]
    subprocess.run([terraform(), "get"], cwd=made.folder, check=True, capture_output=True)
    assert messages(tfls, made) == []


def test_a_fetched_module_is_blamed_only_for_the_arguments_and_is_never_written(project, tfls, remote, tmp_path):
    made = project(calling(NETWORK, "1.0.0", 'size = "many"'))
    tfls(made, "fetch")
    before = contents(tmp_path / "cache/fetched")
    found = tfls(made, "check", "--hints", "--fix", "--unsafe-fixes", "--format", "json").json
    assert [(finding["file"], finding["line"]) for finding in found] == [("main.tf", 4)]
    assert contents(tmp_path / "cache/fetched") == before
    assert made.workspace.is_read_only(made.workspace.fetched.module_folder(parse_source(NETWORK), "1.0.0") / "main.tf")


@pytest.mark.skipif(os.name == "nt", reason="the path would need escaping")
def test_a_source_that_is_the_users_own_folder_is_left_as_it_is(project, tfls, remote):
    remote.commit({"main.tf": 'variable "size" {}\n'})
    before, made = contents(remote.folder), project(calling(remote.folder / "repository"))
    assert tfls(made, "fetch").status == 0
    assert len(messages(tfls, made)) == 1
    tfls(project(""), "fetch", "--prune")
    assert contents(remote.folder) == before


def test_a_hook_of_git_keeps_its_repository(project, tfls, remote, monkeypatch, tmp_path):
    made = project(calling(remote.commit({"main.tf": ""})))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    assert tfls(made, "fetch").status == 0
    assert not (tmp_path / "index").exists()


def test_no_credential_of_a_source_is_shown_or_kept(project, tfls, remote, tmp_path):
    url = remote.url.replace("//", "//me:hunter2@") + "/acme/{}/any/1.0.0/package.tar.gz?token=hunter2"
    made = project(calling(url.format("broken")) + calling(url.format("network"), name="whole"))
    run = tfls(made, "fetch")
    assert (run.status, run.out.count("Fetched")) == (1, 1)
    assert "hunter2" not in run.out + run.err + repr(contents(tmp_path / "cache"))


def test_a_fetch_that_is_killed_leaves_nothing_half_done(project, tfls, remote, tmp_path):
    made = project(calling(f"{HOST}/acme/slow/any", "1.0.0"))
    with started(made) as process:
        assert remote.is_waiting.wait(60)
        process.kill()
    assert "1 module that is not installed" in tfls(made, "check").out
    remote.go.set()
    assert tfls(made, "fetch").status == 0
    assert len(messages(tfls, made)) == 1


def test_of_two_at_once_the_second_waits_and_downloads_nothing(project, remote):
    made = project(calling(f"{HOST}/acme/slow/any", "1.0.0"))
    with started(made) as first:
        assert remote.is_waiting.wait(60)
        with started(made) as second:
            told = second.stderr.readline()
            remote.go.set()
    assert "waiting for another fetch" in told
    assert (first.returncode, second.returncode, len(remote.downloads())) == (0, 0, 1)


def test_a_module_for_opentofu_is_fetched_with_tofu_and_a_missing_program_is_named(project, tfls, remote, monkeypatch):
    made = project({"main.tofu": calling(NETWORK, "~> 9.0")})
    monkeypatch.setenv("PATH", "")
    assert "`tofu` or `terraform` was not found on PATH" in tfls(made, "fetch").err
    monkeypatch.setenv("PATH", str(tool("opentofu", "tofu").parent))
    assert "no available version" in tfls(made, "fetch").err
    assert tfls(made, "fetch", "--program", "absent").status == 2


def test_a_source_that_is_made_of_locals_is_fetched(project, tfls, remote):
    made = project(calling("${local.host}/acme/network/any", "1.0.0") + f'locals {{\n  host = "{HOST}"\n}}\n')
    assert tfls(made, "fetch").status == 0
    assert any("`size`" in message for message in messages(tfls, made))


def test_a_version_that_is_worked_out_is_not_guessed(project, tfls, remote):
    tfls(project(calling(NETWORK)), "fetch")
    made = project(calling(NETWORK, body="version = var.v\n  size = 1") + 'variable "v" {}\n')
    assert "cannot read its `source` and `version`" in tfls(made, "fetch").err
    assert not any("`size`" in message for message in messages(tfls, made))


def test_the_inputs_of_a_terragrunt_unit_are_held_to_its_fetched_source(project, tfls, remote):
    branch = remote.commit({"main.tf": 'variable "name" {}\n'})
    sources = {"registry": f"tfr://{NETWORK}//modules/part?version=1.0.0", "git": branch.replace("?", "//?")}
    unit = 'terraform {{\n  source = "{}"\n}}\ninputs = {{\n  name = "a"\n  zz_invented = 1\n}}\n'
    made = project({f"{name}/terragrunt.hcl": unit.format(source) for name, source in sources.items()})
    assert messages(tfls, made) == []
    assert tfls(made, "fetch").status == 0
    assert ["zz_invented" in message for message in messages(tfls, made)] == [True, True]
    assert "Not checked" not in tfls(made, "check").out
    assert remote_module("tfr:///acme/network/any?version=1.0.0")[::2] == ("acme/network/any", "1.0.0")
