"""Configurations that a real program plans, each with the one change after which it is at fault."""

import subprocess
from typing import NamedTuple

import pytest

from tests.tools import ENVIRONMENT, terraform, tool


class Working(NamedTuple):
    """`slip` is a file's name, a part of its text and what replaces that. `rule` then has a finding."""

    program: str
    files: dict
    slip: tuple = ()
    rule: str = ""


OLD_PIN = 'terraform {\n  required_version = "~> 0.11.0"\n}\n'
OLD_CHILD = 'variable "word" {}\noutput "said" {\n  value = "${var.word}"\n}\n'
OLD_CALL = (
    'module "m" {\n  source = "./m"\n  word = "${upper("a")}"\n}\noutput "o" {\n  value = "${module.m.said}"\n}\n'
)
SWITCHED = """\
variable "tier" { default = "free" }
resource "terraform_data" "paid" {
  input = { pro = 2 }[var.tier]
  lifecycle { enabled = var.tier != "free" }
}
output "o" { value = { "0" = "none" }[length([for r in [terraform_data.paid] : r.id if r != null])] }
"""
FORWARDING = {
    "main.tf": 'locals {\n  all = { cidr = "a", home = "b" }\n}\nmodule "site" {\n  source = "./site"\n  all = local.all\n}\n',
    "site/db/main.tf": 'variable "all" { type = object({ cidr = string }) }\n',
}
FORWARDER = 'variable "all" {}\nmodule "db" {\n  source = "./db"\n  all = var.all\n}\n'
MIXED = 'variable "all" {\n  type = map(any)\n  default = { name = "a", size = 3 }\n}\n'

CASES = {
    "a file that starts with #": Working(
        "1.15.5", {"#1.tf": "locals { a = 1 }\n", "main.tf": 'output "o" { value = local.a }\n'}
    ),
    "tfvars that are never loaded": Working(
        "1.15.5",
        {
            "main.tf": 'variable "a" { default = 1 }\n',
            "._a.tfvars": "{%",
            "a.example.tfvars": "a = YOURS",
            "b.tfvars": "a = 2",
        },
        ("b.tfvars", "2", "YOURS"),
        "unknown-reference",
    ),
    "a hidden automatic tfvars file": Working(
        "1.15.5",
        {"main.tf": 'variable "a" { type = number }\n', ".my.auto.tfvars": "a = 1\n"},
        (".my.auto.tfvars", "1", '"x"'),
        "invalid-value",
    ),
    "a tfvars value that is overridden": Working(
        "1.15.5",
        {"main.tf": 'variable "n" { type = number }\n', "terraform.tfvars": 'n = "TODO"\n', "a.auto.tfvars": "n = 3\n"},
        ("a.auto.tfvars", "n = 3", ""),
        "invalid-value",
    ),
    "an overridden required_version": Working(
        "1.15.5",
        {
            "main.tf": OLD_PIN + 'output "o" { value = [for x in [1] : x] }\n',
            "a_override.tf": 'terraform { required_version = ">= 0.11" }\n',
        },
        ("a_override.tf", 'required_version = ">= 0.11"', ""),
        "syntax-error",
    ),
    "rare spellings": Working(
        "1.15.5",
        {
            "main.tf": 'variable "\\u0061" { default = 1.e2 }\nlocals {\n  a·b = var.a\n  ကို = core :: abs(local.a·b)\n}\n'
        },
        ("main.tf", "a·b =", "a“b ="),
        "syntax-error",
    ),
    "path.root and a bare path in a child": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" { source = "./m" }\n',
            "m/main.tf": 'locals {\n  a = jsondecode(file("${path.root}/c.json")).a\n  b = jsondecode(file("c.json")).a\n}\n',
            "c.json": '{"a": 1}',
            "m/c.json": '{"b": 1}',
        },
        ("m/main.tf", "path.root", "path.module"),
        "type-error",
    ),
    "a key that a module on the way reads": Working(
        "1.15.5",
        {**FORWARDING, "site/main.tf": FORWARDER + 'output "o" { value = var.all.home }\n'},
        ("site/main.tf", "var.all.home", "1"),
        "dropped-attribute",
    ),
    "a key that a module on the way encodes": Working(
        "1.15.5", {**FORWARDING, "site/main.tf": FORWARDER + 'output "o" { value = jsonencode(var.all) }\n'}
    ),
    "JSON that is only hashed": Working(
        "1.15.5",
        {"main.tf": MIXED + 'output "o" { value = sha1(jsonencode(var.all)) }\n'},
        ("main.tf", "sha1", "chomp"),
        "lossy-conversion",
    ),
    "JSON in a local that is only hashed": Working(
        "1.15.5",
        {
            "main.tf": MIXED
            + 'locals { a = jsonencode(var.all) }\nresource "terraform_data" "a" {\n  input = md5(local.a)\n  triggers_replace = var.all\n}\n'
        },
        ("main.tf", "md5", "chomp"),
        "lossy-conversion",
    ),
    "tfvars that another tool renders": Working(
        "1.15.5",
        {"main.tf": 'variable "a" { default = 1 }\n', "a.tfvars": 'a = "x-${STAGE}"\n', "b.tfvars": "a = {{ a }}\n"},
        ("a.tfvars", "STAGE", "var.stage"),
        "unknown-reference",
    ),
    "an overridden argument": Working(
        "1.15.5",
        {"main.tf": 'output "o" { value = file("absent") }\n', "override.tf": 'output "o" { value = 1 }\n'},
        ("override.tf", "value", "sensitive"),
        "missing-file",
    ),
    "a child that only 0.13 runs": Working(
        "0.13.7",
        {
            "main.tf": 'terraform { required_version = "~> 0.13.0" }\nmodule "m" { source = "./m" }\n',
            "m/main.tf": 'variable "a" {\n  type = "string"\n  default = "a"\n}\noutput "o" { value = list(var.a) }\n',
        },
        ("main.tf", "~> 0.13.0", ">= 0.13"),
        "removed-function",
    ),
    "0.11: a list in brackets": Working(
        "0.11.14",
        {
            "main.tf": 'variable "a" { default = ["a"] }\nlocals { a = ["${var.a}"] }\noutput "o" { value = "${join(",", flatten(local.a))}" }\noutput "p" { value = "${join(",", local.a)}" }\n'
        },
        ("main.tf", '"${var.a}"', "var.a"),
        "type-error",
    ),
    "a number or a word": Working(
        "1.15.5",
        {"main.tf": 'variable "n" { default = 1 }\noutput "o" { value = ({ idle = var.n < 0 ? "never" : 30 }) }\n'},
        ("main.tf", "({", "jsonencode({"),
        "lossy-conversion",
    ),
    "a default that the caller replaces": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  text = "a"\n}\n',
            "m/main.tf": 'variable "text" { default = {} }\noutput "o" { value = upper(var.text) }\n',
        },
        ("main.tf", 'text = "a"', ""),
        "type-error",
    ),
    "a default that is meant to be used": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  pool = { zone = "a" }\n}\n',
            "m/main.tf": 'variable "pool" { default = { zone = "a" } }\noutput "o" { value = index(["a"], var.pool.zone) }\n',
        },
        ("m/main.tf", 'zone = "a"', 'zone = "b"'),
        "type-error",
    ),
    "a default that asks to be replaced": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  pool = { size = "2" }\n}\n',
            "m/main.tf": 'variable "pool" { default = { size = "CHANGE_ME" } }\noutput "o" { value = var.pool.size + 1 }\n',
        },
        ("m/main.tf", "CHANGE_ME", "large"),
        "type-error",
    ),
    "a default that asks to be replaced, beside settings that are off": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  pool = { size = "2" }\n}\n',
            "m/main.tf": 'variable "pool" { default = { size = "<size>", name = "", mode = "none" } }\n'
            'output "o" { value = var.pool.size + 1 }\n',
        },
        ("m/main.tf", "<size>", "large"),
        "type-error",
    ),
    "an optional attribute that the caller gives": Working(
        "1.15.5",
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  all = [{ size = 1 }, { size = 2 }]\n}\n',
            "m/main.tf": 'variable "all" { type = list(object({ size = optional(number) })) }\n'
            'output "o" { value = [for one in var.all : one.size + 1] }\n',
        },
        ("main.tf", "size = 2", ""),
        "null-access",
    ),
    "a block that is not enabled": Working(
        "opentofu", {"main.tf": SWITCHED}, ("main.tf", '!= "free"', '!= "pro"'), "type-error"
    ),
    "short circuits in OpenTofu 1.11": Working(
        "opentofu",
        {
            "main.tf": 'terraform { required_version = "~> 1.11.0" }\nlocals { a = length([]) > 0 && [][0] }\n',
            ".tool-versions": "",
        },
        (".tool-versions", "", "terraform 1.11.4"),
        "type-error",
    ),
    "a templatestring that gives an object": Working(
        "opentofu",
        {"main.tf": 'locals { t = "$${a}" }\noutput "o" { value = templatestring(local.t, { a = { k = 1 } }).k }\n'},
        ("main.tf", "$${a}", "$${a}!"),
        "type-error",
    ),
    "0.11: a heredoc's end, a string of several lines, and `locals =`": Working(
        "0.11.14",
        {"main.tf": 'locals = {\n  a = <<END\nneverEND\n}\noutput "o" {\n  value = "${md5("\n${local.a}\n")}"\n}\n'},
        ("main.tf", "local.a", "local.b"),
        "unknown-reference",
    ),
    "0.11: JSON in a tfvars file": Working(
        "0.11.14",
        {"main.tf": OLD_CHILD, "terraform.tfvars": '{"word": "${a.b}"}'},
        ("terraform.tfvars", '}"}', ""),
        "syntax-error",
    ),
    "0.11: text in a tfvars file": Working(
        "0.11.14", {"main.tf": OLD_PIN + OLD_CHILD, "terraform.tfvars": 'word = "${a.b}"'}
    ),
    "0.11: an argument twice": Working(
        "0.11.14",
        {"main.tf": 'module "m" {\n  source = "./m"\n  word = "a"\n  word = "a"\n}\n', "m/main.tf": OLD_CHILD},
        ("main.tf", '"a"\n}', '"b"\n}'),
        "syntax-error",
    ),
    "0.11: `list`": Working(
        "0.11.14",
        {"main.tf": 'output "o" {\n  value = "${list("a")}"\n}\n'},
        ("main.tf", '"${list("a")}"', 'list("a")'),
        "removed-function",
    ),
    "0.11: a map without `=`": Working(
        "0.11.14",
        {"main.tf": 'variable "a" {\n  default {\n    b = 1\n  }\n}\noutput "o" {\n  value = "${var.a}"\n}\n'},
        ("main.tf", "var.a", "lenght(var.a)"),
        "type-error",
    ),
    "0.11: a child goes with its caller": Working(
        "0.11.14",
        {
            "main.tf": OLD_PIN + OLD_CALL,
            "m/main.tf": OLD_CHILD + 'locals {\n  a = "${2 * var.on}"\n}\nvariable "on" { default = true }\n',
        },
        ("main.tf", "m.said", "m.told"),
        "type-error",
    ),
    "0.11: a caller goes with its child": Working(
        "0.11.14",
        {
            "main.tf": OLD_CALL + 'locals {\n  a = "${2 * var.on}"\n}\nvariable "on" { default = true }\n',
            "m/main.tf": OLD_PIN + OLD_CHILD,
        },
        ("main.tf", "word =", "ward ="),
        "unknown-reference",
    ),
}

TERRAGRUNT = {
    "app/main.tf": 'resource "acme_a" "a" {\n  provider = acme.west\n  name = var.env\n}\n',
    "live/a/terragrunt.hcl": 'include { path = "../root.hcl" }\nterraform {\n  source = "../..//app"\n}\n'
    'inputs = { env = "a" }\n',
    "live/shared.txt": 'variable "env" {}\n',
    "live/root.hcl": 'generate "a" {\n  path = "a.tf"\n  contents = file("shared.txt")\n}\n'
    'generate "b" {\n  path = "b.tf"\n  contents = <<END\nprovider "acme" { alias = "west" }\nEND\n}\n',
}
DEPLOYED = {
    "main.tf": """\
terraform {
  backend "local" {}
}
variable "pager" { type = bool }
variable "alerts" { type = bool }
resource "terraform_data" "pager" { count = var.pager ? 1 : 0 }
resource "terraform_data" "alert" {
  count = var.alerts ? 1 : 0
  input = terraform_data.pager[0].id
}
""",
    "env/dev/terraform.tfvars": "pager = false\nalerts = false\n",
    "env/prod/terraform.tfvars": "pager = true\nalerts = true\n",
    "env/prod/backend.tfvars": 'path = "prod"\n',
}

# These need a provider, another tool, or a version that is not out yet.
UNPLANNED = {
    "a required list that must not be empty": Working(
        "",
        {
            "main.tf": 'variable "zones" { type = list(string) }\nresource "terraform_data" "a" { count = length(var.zones) }\n'
            'output "o" { value = terraform_data.a[0].id }\n'
        },
        ("main.tf", "type = list(string)", "\ntype = list(string)\ndefault = []\n"),
        "missing-instance",
    ),
    "a required list in an object": Working(
        "",
        {
            "main.tf": 'variable "net" { type = object({ zones = list(string), nat = bool }) }\n'
            'resource "terraform_data" "a" { count = length(var.net.zones) }\n'
            'output "o" { value = var.net.nat ? terraform_data.a[0].id : null }\n'
        },
        ("main.tf", "list(string)", "optional(list(string), [])"),
        "missing-instance",
    ),
    "a file's permission as a bare number": Working(
        "",
        {"main.tf": 'resource "local_file" "a" {\nfilename = "a"\ncontent = "a"\nfile_permission = 0640\n}\n'},
        ("main.tf", "0640", "0040"),
        "lost-zeros",
    ),
    "a file that must exist, and that git ignores": Working(
        "",
        {
            "main.tf": 'variable "key" {\nvalidation {\ncondition = fileexists(var.key)\nerror_message = "No key."\n}\n}\n',
            "prod.tfvars": 'key = "deploy.pem"\n',
            ".gitignore": "*.pem\n",
        },
        (".gitignore", "pem", "log"),
        "failed-validation",
    ),
    "a deployed root's list with elements by default": Working(
        "",
        {
            "main.tf": 'terraform {\nbackend "local" {}\n}\nvariable "zones" {\ntype = list(string)\ndefault = ["a"]\n}\n'
            'resource "terraform_data" "a" { count = length(var.zones) }\noutput "o" { value = terraform_data.a[0].id }\n'
        },
        ("main.tf", '["a"]', "[]"),
        "missing-instance",
    ),
    "an input that one mode is said to require": Working(
        "",
        {
            "main.tf": 'variable "mode" { type = string }\n'
            'variable "task" {\ndefault = null\ndescription = "Required if the mode is ecs."\n}\n'
            'output "o" { value = var.mode == "ecs" ? upper(var.task) : "" }\n'
        },
        ("main.tf", "Required", "Not required"),
        "null-access",
    ),
    "a backend's settings in a file that is named as code": Working(
        "", {"backend.tf": 'bucket = "a"\n', "main.tf": "\n"}, ("main.tf", "\n", "locals {}\n"), "unknown-argument"
    ),
    "a list that a later provider makes a set": Working(
        "",
        {
            "main.tf": 'terraform {\nrequired_providers {\naws = { version = "~> 2.0" }\n}\n}\n'
            'resource "aws_acm_certificate" "a" {}\n'
            'output "o" { value = aws_acm_certificate.a.domain_validation_options[0] }\n'
        },
        ("main.tf", "2.0", "6.0"),
        "indexed-set",
    ),
    "two files of which a script deletes one": Working(
        "",
        {"a.tf": 'output "o" { value = 1 }\n', "b.tf": 'output "o" { value = 2 }\n', "ci.sh": 'rm -f "$dir/b.tf"\n'},
        ("ci.sh", "b.tf", "c.tf"),
        "duplicate-declaration",
    ),
    "an optional attribute that another one chooses by name": Working(
        "",
        {
            "main.tf": 'variable "action" {\ntype = object({ kind = string, fixed_reply = optional(list(string)) })\n}\n'
            'output "o" { value = var.action.kind == "fixed-reply" ? length(var.action.fixed_reply) : 0 }\n'
        },
        ("main.tf", "==", "!="),
        "null-access",
    ),
    "a null default that a pipeline replaces": Working(
        "",
        {
            "main.tf": 'terraform {\nbackend "local" {}\n}\nvariable "size" {}\nvariable "tenant" { default = null }\n'
            'output "o" { value = [var.size, upper(var.tenant)] }\n',
            "prod.tfvars": "size = 1\n",
            "deploy.sh": "export TF_VAR_tenant=a\n",
        },
        ("deploy.sh", "TF_VAR_", ""),
        "null-access",
    ),
    "a `can` beside a test for null": Working(
        "",
        {
            "main.tf": 'variable "net" { type = object({ zone = optional(string) }) }\n'
            'output "o" { value = can(var.net.zone) && var.net.zone != null }\n'
        },
        ("main.tf", "var.net.zone != null", "true"),
        "bypassed-fallback",
    ),
    "a null default that a script's tfvars file replaces": Working(
        "",
        {
            "main.tf": 'terraform {\nbackend "local" {}\n}\nvariable "tenant" { default = null }\n'
            'output "o" { value = upper(var.tenant) }\n',
            "deploy.sh": 'cat >"$TFVARS" <<EOF\ntenant = "$1"\nEOF\n',
        },
        ("deploy.sh", "tenant", "other"),
        "null-access",
    ),
    "a module in a repository beside this one": Working(
        "", {"main.tf": 'module "m" { source = "../other/m" }\n'}, ("main.tf", "../", "./"), "missing-module"
    ),
    "a number that a provider converts back": Working(
        "",
        {"main.tf": MIXED + 'resource "acme_a" "a" { size = var.all.size }\noutput "o" { value = var.all }\n'},
        ("main.tf", "value = var.all", "value = yamlencode(var.all)"),
        "lossy-conversion",
    ),
    "0.11: blocks that are repeated in a block": Working(
        "",
        {"main.tf": OLD_PIN + 'resource "acme_a" "a" {\n  rules {\n    rule { a = 1 }\n    rule { a = 2 }\n  }\n}\n'},
        ("main.tf", "a = 1", "a = 1 a = 2"),
        "duplicate-key",
    ),
    "names that Terragrunt generates": Working(
        "", TERRAGRUNT, ("app/main.tf", "var.env", "var.evn"), "unknown-reference"
    ),
    "an alias that Terragrunt generates": Working(
        "", TERRAGRUNT, ("app/main.tf", "acme.west", "acme.east"), "provider-wiring"
    ),
    "a module that Terragrunt does not run": Working(
        "", TERRAGRUNT, ("live/a/terragrunt.hcl", "//app", "//other"), "unknown-reference"
    ),
    "providers that a script gives Terragrunt": Working(
        "",
        {
            "main.tf": 'resource "acme_a" "a" {\n  provider = acme.west\n  size = 1\n}\n',
            "terragrunt.hcl": 'generate "p" {\n  path = "provider.tf"\n  contents = run_cmd("make")\n}\n',
        },
        ("main.tf", "= 1", "= var.size"),
        "unknown-reference",
    ),
    "encrypted files": Working(
        "",
        {
            "main.tf": 'variable "a" { default = null }\nlocals { a = [upper(var.a), jsondecode(file("a.json"))] }\n',
            "terraform.tfvars": "\0GITCRYPT\0(",
            "a.json": "\0GITCRYPT\0(",
            "b.tfvars": '{"data": "", "sops": {"mac": "ENC[AES256_GCM,data:]"}}',
        },
        ("terraform.tfvars", "GITCRYPT", ""),
        "syntax-error",
    ),
    "flags that no environment combines": Working(
        "", DEPLOYED, ("env/prod/terraform.tfvars", "pager = true", "pager = false"), "missing-instance"
    ),
    "a flag that an environment leaves open": Working(
        "", DEPLOYED, ("env/prod/terraform.tfvars", "pager = true", ""), "missing-instance"
    ),
    "flags in a module with no backend": Working(
        "", DEPLOYED, ("main.tf", 'backend "local" {}', ""), "missing-instance"
    ),
    "one of two inputs": Working(
        "",
        {
            "main.tf": 'variable "tag" { default = null }\nvariable "branch" { default = null }\n'
            'output "o" { value = var.tag != null ? var.tag : "refs/${var.branch}" }\n'
        },
        ("main.tf", "!=", "=="),
        "null-access",
    ),
    "the records that validate a certificate": Working(
        "",
        {
            "main.tf": 'resource "aws_acm_certificate" "a" {}\nresource "terraform_data" "a" {\n'
            "  for_each = { for one in aws_acm_certificate.a.domain_validation_options : one.domain_name => one }\n}\n"
        },
        ("main.tf", "domain_validation_options : one.domain_name", "validation_emails : one"),
        "unknown-until-apply",
    ),
    "an action after its resource": Working(
        "",
        {
            "main.tf": """\
resource "terraform_data" "app" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.acme_call.tell]
    }
  }
}
action "acme_call" "tell" {
  config { id = terraform_data.app.id }
}
"""
        },
        ("main.tf", "after_", "before_"),
        "reference-cycle",
    ),
    "the provider `local`": Working(
        "",
        {
            "main.tf": 'provider "local" { alias = "a" }\nlocals { a = local_file.f.id }\n'
            'resource "local_file" "f" {\n  provider = local.a\n  filename = "x"\n  content = "y"\n}\n'
        },
        ("main.tf", '"y"', "local.a"),
        "reference-cycle",
    ),
    "a block that overrides a dynamic one": Working(
        "",
        {
            "main.tf": 'resource "acme_a" "a" {\n  dynamic "rule" {\n    for_each = 1\n    content {}\n  }\n}\n',
            "override.tf": 'resource "acme_a" "a" {\n  rule {}\n}\n',
        },
        ("override.tf", "rule", "other"),
        "invalid-repetition",
    ),
    "a comment in a provider's block in JSON": Working(
        "",
        {"main.tf.json": '{"resource": {"acme_a": {"a": {"rule": {"//": "was ${var.old}"}}}}}'},
        ("main.tf.json", "//", "note"),
        "unknown-reference",
    ),
    "names that a newer version may have": Working(
        "",
        {
            "main.tf": 'terraform { required_version = "> 1.40.0" }\npolicy "a" {}\nvariable "a" { secrecy = 1 }\n'
            "locals { a = [frobnicate(1), terraform.planning, caller.id, terraform_data.a.store] }\n"
            'resource "terraform_data" "a" {}\nvariable "b" { type = secret(string) }\n'
        },
        ("main.tf", "1.40", "1.4"),
        "type-error",
    ),
    "a submodule that is not checked out": Working(
        "",
        {
            "main.tf": 'module "m" { source = "./lib/m" }\nlocals { a = file("${path.module}/lib/a.txt") }\n',
            ".gitmodules": '[submodule "lib"]\n\tpath = lib\n',
        },
        (".gitmodules", "path = lib", "path = other"),
        "missing-module",
    ),
}


def rules_in(made):
    folders = sorted({path.parent for path in made.folder.rglob("*.tf*")})
    return [finding.rule for folder in folders for finding in made.findings(folder=folder)]


@pytest.mark.parametrize("case", [pytest.param(case, id=name) for name, case in (CASES | UNPLANNED).items()])
def test_it_is_quiet_until_it_is_at_fault(project, case):
    made = project(case.files)
    assert rules_in(made) == []
    if case.slip:
        name, old, new = case.slip
        made.write(name, case.files[name].replace(old, new))
        assert case.rule in rules_in(made)


@pytest.mark.parametrize("case", [pytest.param(case, id=name) for name, case in CASES.items()])
def test_the_real_program_plans_it(project, case):
    program = tool("opentofu", "tofu") if case.program == "opentofu" else terraform(case.program)
    folder = project(case.files).folder
    for arguments in [["get"]] * any("/" in name for name in case.files) + [["plan", "-input=false"]]:
        run = subprocess.run([program, *arguments], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr


def test_a_file_that_is_too_new_for_its_version_has_one_finding(project):
    [finding] = project(OLD_PIN + "locals {\n  a = var.a\n  b = var.b\n}\n").findings()
    assert (finding.rule, len(finding.related)) == ("syntax-error", 1)


def test_a_dangling_link_is_only_a_hint(project):
    made = project('variable "a" {}\nmodule "m" {\n  source = "./shared/m"\n}\n')
    for name in ("terraform.tfvars", "backend.tf", "shared"):
        (made.folder / name).symlink_to(made.folder / "absent" / name)
    made.workspace.files.poll()
    assert [finding.severity for finding in made.findings(hints=True)] == ["hint", "hint"]


def test_a_module_in_a_sibling_checkout_is_no_fault(project):
    made = project({"main.tf": 'module "m" {\n  source = "../sibling"\n}\n'})
    assert [finding.rule for finding in made.findings()] == ["missing-module"]
    made.write(".git/HEAD", "")
    made.workspace.invalidate()
    assert made.findings() == []
