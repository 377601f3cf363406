"""`tfls eval`."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.tools import ENVIRONMENT, tool

NETWORK = {
    "main.tf": """
        variable "cidr" { default = "10.0.0.0/16" }
        variable "token" {
          default   = "hunter2"
          sensitive = true
        }
        variable "owner" { type = string }
        locals {
          zones  = [for i in range(2) : cidrsubnet(var.cidr, 8, i)]
          labels = { id = aws_subnet.a[1].id, cidr = aws_subnet.a[1].cidr_block, owner = var.owner, token = var.token }
        }
        resource "aws_subnet" "a" {
          count      = length(local.zones)
          cidr_block = local.zones[count.index]
        }
        module "team" {
          source   = "./team"
          for_each = toset(["ops"])
          name     = each.key
        }
        output "team" { value = module.team["ops"].greeting }
        """,
    "team/main.tf": """
        variable "name" {}
        resource "terraform_data" "member" {
          for_each = { for name in ["b", "a"] : "${var.name}-${name}" => 1 }
        }
        resource "terraform_data" "off" { count = 0 }
        output "greeting" { value = templatefile("${path.module}/hello.tftpl", { name = var.name, at = path.module }) }
        """,
    "team/hello.tftpl": "%{ if true ~}\nhello ${name} in ${at}%{ endif ~}\n",
}
LISTING = """\
local.zones = ["10.0.0.0/24", "10.0.1.0/24"]
local.labels = {
  cidr  = "10.0.1.0/24"
  id    = (known after apply)
  owner = (not known to tfls)
  token = (sensitive)
}
output.team = "hello ops in team"

aws_subnet.a[0]
aws_subnet.a[1]
module.team["ops"]
module.team["ops"].terraform_data.member["ops-a"]
module.team["ops"].terraform_data.member["ops-b"]
module.team["ops"].terraform_data.off (no instances)
"""


def test_it_lists_values_and_instances(project, tfls):
    run = tfls(project(NETWORK), "eval")
    assert (run.status, run.out) == (0, LISTING)
    assert "no value for `owner`" in run.err


def test_json_has_masks_and_errors(project, tfls):
    run = tfls(project(NETWORK), "eval", "--format", "json", "[1, var.token, uuid()]", "local.zones[2]", "2 / 8")
    assert run.status == 1
    assert run.json == {
        "[1, var.token, uuid()]": {"value": [1, None, None], "unknown": [False, False, True], "sensitive": [False, True, False]},
        "local.zones[2]": {"error": run.json["local.zones[2]"]["error"]},
        "2 / 8": {"value": 0.25, "unknown": False, "sensitive": False},
    }  # fmt: skip


@pytest.mark.parametrize(
    "expression",
    [
        *("var.token", "upper(var.token)", "[for c in split(\"-\", var.token) : c]", "{ (var.token) = 1 }"),
        *("tonumber(var.token)", "cidrhost(var.token, 1)", "{ a = 1 }[var.token]", "jsonencode(local.labels.token)"),
        *("{ for n in [1, 2] : var.token => n }", "[for c in [var.token] : c + 1]", "[for c in split(\"-\", var.token) : c + 1]"),
        *('"%{ if true }${var.token}%{ endif }"', "file(var.token)", 'coalesce("", var.token)', "try(var.token, 1)"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("form", ["text", "json"])
def test_a_secret_is_not_shown(project, tfls, expression, form):
    run = tfls(project(NETWORK), "eval", "--format", form, expression)
    assert "sensitive" in run.out + run.err
    assert "hunter2" not in (run.out + run.err).lower()


def test_a_secret_is_shown_when_asked_for(project, tfls):
    assert tfls(project(NETWORK), "eval", "--show-sensitive", "upper(var.token)").out == '"HUNTER2"\n'


def test_a_failure_is_named_where_it_is_read(project, tfls):
    made = project("locals {\n  a = [][0]\n  b = [local.a]\n  c = local.c\n  d = (\n}\n")
    found = tfls(made, "eval", "--format", "json").json
    assert found["local.b"]["error"] == f"`local.a` fails: {found['local.a']['error']}"
    assert [found[name]["error"] for name in ("local.c", "local.d")] == ["it refers to itself", "it has a syntax error"]


@pytest.mark.parametrize(
    ("arguments", "text", "said"),
    [
        (["1 +"], "", "cannot read `1 +`"),
        (["--var", "size"], "", "--var size: expected NAME=VALUE"),
        (["--var", "sise=1"], "", "--var sise: the module has no variable `sise`"),
        (["--var", "size=big"], "", "--var size: "),
        (["--var", "names=[a]"], "", "--var names: an input cannot refer to a name"),
        (["--var-file", "none.tfvars"], "", "--var-file none.tfvars: no such file"),
        (["--var-file", "x.tfvars"], "\nsize = [", "x.tfvars:2: "),
        (["--var-file", "x.tfvars"], "size = max(1)", "x.tfvars:1: an input cannot call a function"),
        (["--var-file", "x.tfvars"], "size = 1\nsize = 2", "x.tfvars:2: `size` is set twice"),
        (["--var-file", "x.tfvars"], "names = 1", "x.tfvars:1: "),
    ],
)
def test_a_bad_input_is_named(project, tfls, arguments, text, said):
    made = project('variable "size" { type = number }\nvariable "names" { type = list(string) }\n')
    made.write("x.tfvars", text)
    run = tfls(made, "eval", *arguments)
    assert (run.status, run.out) == (2, "")
    assert said in run.err


PLANNED = {
    "main.tf": """
        variable "a" { default = "default" }
        variable "b" { default = "default" }
        variable "c" { default = "default" }
        variable "d" { default = "default" }
        variable "e" { default = "default" }
        variable "f" { default = "default" }
        variable "untyped" {}
        variable "anything" { type = any }
        variable "sized" { type = object({ n = number, unit = optional(string, "GB") }) }
        module "factory" {
          source = "./modules/factory"
          folder = "data"
        }
        locals { template = "$${a}!" }
        output "inputs" { value = [var.a, var.b, var.c, var.d, var.e, var.f, var.untyped, var.anything, var.sized] }
        output "factory" { value = module.factory }
        output "places" { value = [path.module, path.root, abspath("x/../y") == "${path.cwd}/y", terraform.workspace] }
        output "files" { value = [filemd5("bom.txt"), filebase64("bom.txt"), file("bom.txt"), try(file("none"), 0)] }
        output "template" { value = templatestring(local.template, { a = 1 }) }
        output "many" { value = sum([for pair in setproduct(range(30), range(30)) : pair[0] * pair[1] + length(pair)]) }
        """,
    "modules/factory/main.tf": """
        variable "folder" { type = string }
        locals {
          files = { for f in fileset(var.folder, "**/*.yaml") : trimsuffix(basename(f), ".yaml") => "${var.folder}/${f}" }
          raw   = { for name, file in local.files : name => try(yamldecode(file(file)), {}) }
        }
        resource "terraform_data" "each" {
          count = 40
          input = count.index
        }
        output "sizes" { value = { for name, data in local.raw : name => try(data.size, null) } }
        output "last" { value = [terraform_data.each[39].input, basename(path.module), path.module] }
        """,
    "data/a.yaml": "size: 1\n",
    "data/deep/b.yaml": "other: [x]\n",
    "bom.txt": "\ufeffa\r\n",
    "terraform.tfvars": 'c = "tfvars"\nd = "tfvars"\n',
    "z.auto.tfvars.json": '{"d": "auto ${x}", "e": "auto"}',
    "named.json": '{"e": "file", "f": "file"}',
}


def test_values_equal_those_of_terraform(project, tfls, monkeypatch):
    made = project(PLANNED)
    environment = {"TF_VAR_b": "env", "TF_VAR_c": "env", "TF_VAR_sized": '{ n = "2" }', "TF_VAR_other": "x"}
    options = ["--var=e=first", "--var-file=named.json", "--var=f=a=${b}", "--var=untyped=[1]", "--var=anything=[1]"]

    def terraform(*arguments):
        command = [tool("terraform-1.15.5", "terraform"), *arguments]
        return subprocess.run(command, cwd=made.folder, env=ENVIRONMENT | environment, capture_output=True, check=True)

    for name, text in environment.items():
        monkeypatch.setenv(name, text)
    ours = {name: result["value"] for name, result in tfls(made, "eval", "--format=json", *options).json.items()}
    terraform("init")
    terraform("apply", "-auto-approve", *(option[1:] for option in options))
    real = {f"output.{name}": one["value"] for name, one in json.loads(terraform("output", "-json").stdout).items()}
    assert ours == {"local.template": "${a}!", **real}


@pytest.mark.parametrize("command", ["eval", "type"])
def test_a_folder_that_is_no_module_is_named_unless_an_expression_is_given(project, tfls, command):
    made = project({"app/main.tf": "locals { a = 1 }\n"})
    assert "there are no Terraform files in `.`; name a module with `-C`" in tfls(made, command).err
    assert tfls(made, command, "1 + 1").err == tfls(made, command, "-C", "app").err == ""


@pytest.mark.parametrize("command", ["check", "type", "eval", "annotate"])
def test_a_broken_schema_file_is_named_though_no_provider_is_used(tfls, project, command):
    made = project({"main.tf": 'variable "a" {}\noutput "o" { value = var.a }\n', "s.json": '{"provider_schemas": {}}'})
    assert "s.json" not in tfls(made, command, "--schemas", "s.json").err
    made.write("s.json", "{")
    run = tfls(made, command, "--schemas", "s.json")
    assert "cannot use the schemas in" in run.err
    assert run.status == 2 or command in ("type", "eval")


def test_a_text_that_is_overridden_is_not_parsed(project, tfls, monkeypatch):
    monkeypatch.setenv("TF_VAR_zones", "a,b")
    made = project({"main.tf": 'variable "zones" {\n  type = list(string)\n}\n', "terraform.tfvars": 'zones = ["a"]\n'})
    assert tfls(made, "eval", "var.zones").out == '["a"]\n'
    assert tfls(made, "eval", "--var", "zones=b", "--var", 'zones=["c"]', "var.zones").out == '["c"]\n'
    assert tfls(made, "eval", "--var", "zones=b", "var.zones").status == 2


def test_on_windows_a_variable_keeps_the_case_of_its_name(project, tfls, monkeypatch):
    """There `os.environ` has each name in capitals, and only `nt.environ` has it as it was set."""
    monkeypatch.setenv("TF_VAR_ZONE", "capitals")
    monkeypatch.setitem(sys.modules, "nt", SimpleNamespace(environ={"TF_VAR_zone": "a"}))
    monkeypatch.setattr("tfls.scenarios.given_inputs.sys", SimpleNamespace(platform="win32"))
    made = project('variable "zone" {}\nvariable "ZONE" {\n  default = "b"\n}\n')
    assert tfls(made, "eval", "[var.zone, var.ZONE]").out == '["a", "b"]\n'
