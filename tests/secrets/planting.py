"""Modules in which a marked secret comes from some source, and meets uses that tfls has something to say about."""

import json
import random
import re

MARK = "hunt3r"
# A number has no letters to mark.
DIGITS = "90817"
DATA = {
    "text": f"{MARK}-a\\b <{MARK}> %z",
    "pin": f"00{DIGITS}",
    "yaml": f"{MARK}: 0{DIGITS}\n{MARK}: no\n{MARK}x: *{MARK}\n",
    "document": f"{MARK}: 0{DIGITS}\n{MARK}: [1]\n",
    "names": [MARK, MARK, "b"],
    "table": {f"{MARK}_key": {f"{MARK}_inner": 1, "on": False}, "other": {f"{MARK}_inner": "x", "on": "y"}},
}
VALUE = json.dumps(DATA)
READER = "locals {\n  s = %s\n}\n"
CHILD = 'variable "s" {\n  sensitive = true\n}\n' + READER % "var.s"

# Each gives files, of which the first is to get the uses. Those read `local.s`.
SOURCES = {
    "default": {"main.tf": f'variable "s" {{\n  sensitive = true\n  default={VALUE}\n}}\n' + READER % "var.s"},
    "ephemeral": {"main.tf": f'variable "s" {{\n  ephemeral = true\n  default={VALUE}\n}}\n' + READER % "var.s"},
    "optional": {
        "main.tf": f'variable "s" {{\n  sensitive = true\n  default={{}}\n  type = object({{ inner = optional(any, {VALUE}) }})\n}}\n'
        + READER % "var.s.inner"
    },
    "tfvars": {"main.tf": CHILD, "terraform.tfvars": f's={VALUE} # was {MARK}\nss = "{MARK}"\n'},
    "named tfvars": {"main.tf": CHILD, "prod.tfvars.json": json.dumps({"s": DATA})},
    "mistyped": {
        "main.tf": 'variable "s" {\n  sensitive = true\n  type = object({ pin = number, table = map(object({ on = bool })) })\n}\n'
        + READER % "var.s",
        "terraform.tfvars": f"s = {VALUE}\n",
        "other.tfvars": f"s = {MARK}\n",
        "broken.tfvars": f's = "a" {MARK}\ns = "\\q{MARK}"\n',
    },
    "function": {"main.tf": READER % f"sensitive({json.dumps(DATA | {'table': {'other': {'on': MARK}}})})"},
    "file": {"main.tf": READER % 'yamldecode(sensitive(file("${path.module}/s.yaml")))', "s.yaml": VALUE},
    "decoded": {"main.tf": READER % 'sensitive(jsondecode(file("${path.module}/s.json")))', "s.json": VALUE},
    "argument": {"child/main.tf": CHILD, "main.tf": f'module "a" {{\n  source = "./child"\n  s={VALUE}\n}}\n'},
    "output": {
        "main.tf": 'module "a" {\n  source = "./child"\n}\n' + READER % "module.a.s",
        "child/main.tf": 'output "s" {\n  sensitive = true\n  value = jsondecode(file("${path.module}/s.json"))\n}\n',
        "child/s.json": VALUE,
    },
    "test": {"main.tf": CHILD, "a.tftest.hcl": f'run "a" {{\n  variables {{\n    s={VALUE}\n  }}\n}}\n'},
    "resource": {"main.tf": READER % "{}" + f'resource "aws_db_instance" "a" {{\n  password="C:\\new\\q{MARK}"\n}}\n'},
}
USES = [
    "local.s",
    'regex("^x$", local.s.text)',
    'regex("\\\\\\\\d+", local.s.text)',
    'can(regex("a\\\\b", local.s.text))',
    'regex("(${local.s.text}", "a")',
    "tonumber(local.s.text)",
    "local.s.text + 1",
    "tostring(tonumber(local.s.pin))",
    "parseint(local.s.text, 10)",
    "format(local.s.text, 1)",
    "cidrhost(local.s.text, 1)",
    "timeadd(local.s.text, local.s.text)",
    "formatdate(local.s.text, local.s.text)",
    "yamldecode(local.s.yaml)",
    "yamldecode(local.s.document)",
    "jsondecode(local.s.text)",
    "file(local.s.text)",
    "templatestring(local.s.text, {})",
    "{ a = 1 }[local.s.text]",
    "[1][local.s.pin]",
    'lookup({ a = 1 }, local.s.text, "")',
    "local.s.table.hunter_key",
    "try(local.s.table.hunter_key, 1)",
    "local.s.table[*].hunter_key",
    "local.s.table + 1",
    "local.s.table == []",
    "true ? local.s.table : [1]",
    "true ? local.s.table : { a = { b = [] } }",
    "jsonencode(tomap(local.s.table))",
    "jsonencode(concat(tolist([{ a = 1 }]), tolist([local.s.table.other])))",
    "jsonencode({ (local.s.text) = jsonencode({}) })",
    "{ for name in local.s.names : name => 1 }",
    "{ for key, row in local.s.table : key => timestamp() }",
    "[for name in local.s.names : tonumber(name)]",
    "[for key, row in local.s.table : row.hunter_inner]",
    "[for key, row in local.s.table : { a = 1 }[key]]",
    "max(local.s.names...)",
    "zipmap(local.s.names, [1, 2, 3])",
    '"%{ for name in local.s.names }${name + 1}%{ endfor }"',
    '"{\\"a\\": \\"${local.s.text}\\"}"',
    'templatefile("${path.module}/a.tftpl", local.s)',
    "var.mode == local.s.text ? var.unset + 1 : 0",
    "contains(local.s.names, var.mode) ? var.unset + 1 : 0",
]
BLOCKS = [
    'resource "terraform_data" "a" {\n  for_each = local.s.table\n  input = tonumber(each.key)\n}\n',
    'resource "terraform_data" "b" {\n  for_each = toset(local.s.names)\n  input = each.value\n}\n',
    'resource "aws_instance" "a" {\n  dynamic "ebs_block_device" {\n    for_each = local.s.table\n    content {\n      device_name = "a"\n      iops = ebs_block_device.key\n    }\n  }\n}\n',
    'resource "aws_cloudwatch_event_target" "a" {\n  input_transformer {\n    input_template = jsonencode({ a = local.s.text })\n  }\n}\n',
    'output "a" {\n  value = local.s\n  precondition {\n    condition = local.s.pin == ""\n    error_message = "It is ${local.s.text}."\n  }\n}\n',
]
PLANNED = """
resource "terraform_data" "whole" {
  input            = local.s
  triggers_replace = [for key, row in local.s.table : { (key) = "${row.on}-${timestamp()}" }]
}
resource "terraform_data" "keyed" {
  for_each = local.s.table
  input    = each.key
}
resource "aws_iam_policy" "encoded" {
  name   = "${local.s.text}-${terraform_data.whole.id}"
  policy = jsonencode({ Statement = local.s.table, Id = terraform_data.whole.id })
  tags   = { (local.s.text) = local.s.pin }
}
resource "aws_instance" "nested" {
  dynamic "ebs_block_device" {
    for_each = local.s.table
    content {
      device_name = ebs_block_device.key
    }
  }
}
module "far" {
  source = "acme/far/aws"
  secret = local.s
}
"""
INPUTS = 'variable "mode" {\n  type = string\n}\nvariable "unset" {\n  type = number\n  default = null\n}\n'


def planted(source, seed, count):
    """The files of a module with some of the uses."""
    chooser, files = random.Random(f"{source} {seed}"), dict(SOURCES[source])
    uses = "".join(f"  use{at} = {use}\n" for at, use in enumerate(chooser.sample(USES, count)))
    first = next(iter(files))
    files[first] += f"{INPUTS}locals {{\n{uses}}}\n" + "".join(chooser.sample(BLOCKS, count * len(BLOCKS) // len(USES)))
    return files | {first.replace("main.tf", "a.tftpl"): "${text + 1}"}


def leaks(text):
    return [text[max(found.start() - 80, 0) : found.end() + 20] for found in re.finditer(f"{MARK}|{DIGITS}", text)][:3]
