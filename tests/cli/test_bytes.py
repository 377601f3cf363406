"""Bytes are taken as Terraform takes them, and none of a user's can steer a terminal or a code host."""

import json
import re
import subprocess
import sys

import pytest

from tests.tools import applied_outputs, run_terraform

BOM = "\ufeff"
READERS = """\
output "text" { value = file("d.csv") }
output "rows" { value = csvdecode(file("d.csv")) }
output "yaml" { value = yamldecode(file("d.yaml")) }
output "json" { value = can(jsondecode(file("d.json"))) }
output "page" { value = templatefile("t.tftpl", { names = ["a", "b"] }) }
output "here" {
  value = <<-E
    a

      ${"b"} %{ if true ~}
    c%{ endif }
  E
}
"""


def test_values_keep_a_bom_and_crlf_where_terraform_does(project, tfls):
    files = {"main.tf": READERS, "d.csv": "a\n1\n", "d.yaml": "a: 1\n", "d.json": "1"}
    files["t.tftpl"] = "x\n%{ for name in names ~}\n${name}\n%{ endfor }\n"
    made = project({name: BOM + text.replace("\n", "\r\n") for name, text in files.items()})
    found = {
        name.removeprefix("output."): row["value"] for name, row in tfls(made, "eval", "--format", "json").json.items()
    }
    assert found == applied_outputs(made.folder)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("main.tf", b"# caf\xe9\n/* \xff\xfe */\nlocals {\n  a = 1 // \x00\xc3\n}\n"),
        ("main.tf", b"locals {\n  a = <<E\n# caf\xe9\nE\n}\n"),
        ("main.tf", "locals {}\n".encode("utf-16")),
        ("main.tf.json", b'{"//": "caf\xe9", "locals": {"a": "\xe9"}}'),
        ("main.tf.json", BOM.encode() + b"{}"),
        ("terraform.tfvars.json", BOM.encode() + b"{}"),
        ("terraform.tfvars", BOM.encode() + b"# \xe9\n"),
        ("main.tf", BOM.encode() + b'output "o" {\n  value = jsondecode(file("bom.json"))\n}\n'),
    ],
)
def test_a_file_is_refused_just_where_terraform_refuses_it(project, tfls, name, content):
    made = project({"other.tf": "", "bom.json": BOM + "{}"})
    (made.folder / name).write_bytes(content)
    assert tfls(made, "check").status == ('"@level":"error"' in run_terraform(made.folder, "plan", "-json").stdout)


@pytest.mark.parametrize("command", [["check", "--fix"], ["check", "--add-ignores"], ["fmt"]])
def test_edits_and_their_diffs_keep_every_byte_of_a_comment(project, tfls, command):
    before = b'# caf\xe9\r\nlocals {\r\n  a =  list("\xc3\xa9") /* \xff */\r\n}\r\n'
    made = project("")
    path = made.folder / "main.tf"
    path.write_bytes(BOM.encode() + before)
    diff = subprocess.run([sys.executable, "-m", "tfls", *command, "--diff"], cwd=made.folder, capture_output=True)
    subprocess.run(["git", "apply"], input=diff.stdout, cwd=made.folder, check=True, capture_output=True)
    patched = path.read_bytes()
    path.write_bytes(BOM.encode() + before)
    assert tfls(made, *command).status == 0
    assert path.read_bytes() == patched != BOM.encode() + before
    assert b"# caf\xe9\r\n" in patched and b"/* \xff */\r\n" in patched


@pytest.mark.parametrize(
    "command",
    [
        *(["check", "--format", form] for form in ("text", "json", "sarif", "github", "gitlab")),
        *(["check", "--diff"], ["fmt", "--diff"], ["fmt", "--check"], ["annotate", "--diff"]),
        *([name, "--format", form] for name in ("type", "eval") for form in ("text", "json")),
        *(["type", 'local.o["\\u001b"]'], ["check", "no\x1b"]),
    ],
)
def test_control_characters_are_escaped_in_every_output(project, tfls, command):
    text = 'variable "v" {} # \x1b[31m\nlocals {\n  o = { "k\\u009b\\u202e" = var.v + 1 }\n  a = local.o["\\u001bz"]\n  b =  list(1) # \x9b\n}\n'
    run = tfls(project({"m\x1b.tf": text, "tfls.toml": '"k\\u001b\\n::error::x" = 1'}), *command)
    assert "\\u001b" in run.out + run.err
    assert not re.search("(?m)[\x1b\x9b\u202e]|^::error::x", run.out + run.err)


def test_a_code_host_gets_paths_from_the_top_of_the_checkout(project, tfls):
    made = project({".git/HEAD": "", "infra/main.tf": 'locals {\n  a = { b = 1 }["c"]\n}\n'})
    made.folder /= "infra"
    assert "file=infra/main.tf," in tfls(made, "check", "--format", "github").out
    assert '"uri": "infra/main.tf"' in tfls(made, "check", "--format", "sarif").out
    assert tfls(made, "check", "--format", "json").json[0]["file"] == "main.tf"


def test_sarif_doubles_braces_and_lets_no_link_form(project, tfls):
    made = project(
        "locals {\n"
        + "".join(f"  a{n} = {{ b = 1 }}[{json.dumps(key)}]\n" for n, key in enumerate(["x[0]{1}", "[a](1)"]))
        + "}\n"
    )
    first, second = (
        row["message"]["text"] for row in tfls(made, "check", "--format", "sarif").json["runs"][0]["results"]
    )
    assert "x[0]{{1}}" in first
    assert "\\[a\\](1)" in second


@pytest.mark.parametrize("name", ["d.json", "m.tf.json"])
def test_a_check_sees_a_bom_come_and_go(project, tfls, name):
    made = project({"main.tf": 'output "o" {\n  value = jsondecode(file("d.json"))\n}\n', "d.json": "{}"})
    for bom in ("", BOM, ""):
        made.write(name, bom + "{}")
        assert tfls(made, "check").status == len(bom)
