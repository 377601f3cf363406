"""Examples in the reports, and what an earlier release's settings mean for the rules that give them."""

import json
from dataclasses import replace

import pytest

from tests.tools import run_terraform
from tfls.checking.catalog import RULES
from tfls.inference.expressions import handlers
from tfls.syntax import tree

NODES = """
variable "name" {
  type = string
  validation {
    condition     = can(regex("^[A-Z]{2}-[0-9]+$", var.name))
    error_message = "Like AB-1."
  }
}
variable "range" {
  type = string
  validation {
    condition     = can(cidrhost(var.range, 0))
    error_message = "A range."
  }
}
variable "tier" {
  type = string
  validation {
    condition     = contains(["gold", "tin"], var.tier)
    error_message = "Gold or tin."
  }
}
variable "node" {
  type    = object({ zone = optional(string), linux = optional(object({ pages = optional(object({ size = number })) })) })
  default = {}
}
output "size" {
  value = var.node.linux == null ? [var.name, var.range, var.tier] : [var.node.linux.pages.size]
}
"""
GUARDED = """
terraform {
  required_version = ">= 1.3"
}
variable "peers" {
  type    = list(string)
  default = null
}
output "has_peers" {
  value = var.peers != null && length(var.peers) > 0
}
"""
UNSET_IN_A_STRING = """
variable "host" {
  type    = object({ domain = optional(string) })
  default = {}
}
output "name" {
  value = "a.${var.host.domain}"
}
"""
CALLER = """
variable "range" {
  type    = string
  default = ""
}
variable "zones" {
  type    = list(string)
  default = null
}
module "child" {
  source = "./child"
  range  = var.range
}
output "zones" {
  value = length(var.zones)
}
"""
CHILD = """
variable "range" {
  type = string
}
resource "terraform_data" "checked" {
  lifecycle {
    precondition {
      condition     = length(var.range) > 6
      error_message = "A range is needed."
    }
  }
}
"""
BEHIND_ANOTHER = """
variable "teams" {
  type    = map(string)
  default = null
}
resource "terraform_data" "first" {
  for_each = { for name, lead in var.teams : name => lead }
}
resource "terraform_data" "second" {
  for_each = { for name, lead in var.teams : lead => name }
  input    = terraform_data.first[each.value].id
}
"""


def plan_errors(made, example, version="1.15.5"):
    made.write("terraform.tfvars.json", json.dumps(example["variables"]))
    lines = run_terraform(made.folder, "plan", "-json", version=version).stdout.splitlines()
    return [
        message["diagnostic"]["range"]["start"]["line"]
        for message in map(json.loads, lines)
        if message["@level"] == "error"
    ]


def test_the_text_shows_only_what_matters_and_the_whole_example_fails_under_terraform(project, tfls):
    made = project(NODES)
    shown = tfls(made, "check").out
    assert "`pages` is null unless it is set, and `.size` is read from it\n" in shown
    assert "example: node = { linux = {} }\n" in shown
    [finding] = [found for found in tfls(made, "check", "--format", "json").json if "example" in found]
    assert finding["example"] == {
        "module": ".",
        "variables": {"name": "AA-1", "range": "10.0.0.0/16", "tier": "gold", "node": {"linux": {}}},
    }
    assert plan_errors(made, finding["example"]) == [finding["line"]]


def test_an_example_names_a_version_if_the_newest_does_not_fail(project, tfls):
    made = project(GUARDED)
    [finding] = tfls(made, "check", "--format", "json").json
    assert finding["example"]["terraform"] == "1.5.7"
    assert plan_errors(made, finding["example"], "1.5.7") == [finding["line"]]
    assert plan_errors(made, finding["example"]) == []
    assert tfls(project(GUARDED.replace("1.3", "1.12")), "check").status == 0


def test_an_example_meets_the_preconditions_of_a_child(project, tfls):
    made = project({"main.tf": CALLER, "child/main.tf": CHILD})
    [finding] = [found for found in tfls(made, "check", "--format", "json").json if "example" in found]
    run_terraform(made.folder, "get")
    assert plan_errors(made, finding["example"]) == [finding["line"]]


def test_a_for_each_waits_for_all_that_its_block_reads(project, tfls):
    made = project(BEHIND_ANOTHER)
    findings = tfls(made, "check", "--hints", "--format", "json").json
    [finding] = [found for found in findings if found["rule"] == "null-access"]
    assert plan_errors(made, finding["example"]) == [finding["line"]]


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": UNSET_IN_A_STRING.replace('}"', '}" # tfls: ignore[type-error]')},
        {"main.tf": UNSET_IN_A_STRING, "tfls.toml": 'rules = { type-error = "off" }'},
        {"main.tf": UNSET_IN_A_STRING, "tfls.toml": 'ignore = [{ path = "main.tf", rule = "type-error" }]'},
    ],
)
def test_silencing_type_errors_hides_no_null_access(project, tfls, files):
    assert [found["rule"] for found in tfls(project(files), "check", "--format", "json").json] == ["null-access"]


@pytest.mark.parametrize("where", ["inference", "rule"])
def test_an_internal_error_exits_2(project, tfls, monkeypatch, caplog, where):
    if where == "rule":
        monkeypatch.setitem(RULES, "lost-order", replace(RULES["lost-order"], check=lambda review: 1 / 0))
    else:
        monkeypatch.setitem(handlers.HANDLERS, tree.Unary, lambda context, node: 1 / 0)
    run = tfls(project('output "a" {\n  value = !true\n}\n'), "check")
    assert (run.status, run.out) == (2, "No findings in 1 module, but the check is not complete.\n")
    assert "tfls: internal error" in run.err
    caplog.clear()
