"""Terraform of any size, in the style of real modules."""

import json
from pathlib import Path

_HEADER = """\
variable "create" {
  type    = bool
  default = true
}

variable "tags" {
  type    = map(string)
  default = {}
}

locals {
  create = var.create && length(var.tags) < 50
}
"""
_SERVICE = """
variable "service_N" {
  type = object({
    name  = string
    ports = optional(list(number), [80])
    rules = optional(map(object({ cidr = string, open = optional(bool, true) })), {})
  })
  default = { name = "service-N" }
}

locals {
  name_N  = lower(replace(var.service_N.name, "_", "-"))
  rules_N = { for key, rule in var.service_N.rules : key => rule.cidr if rule.open }
  ports_N = distinct(concat(var.service_N.ports, [443]))
}

resource "aws_security_group" "service_N" {
  count = local.create ? 1 : 0
  name  = "${local.name_N}-group"
  tags  = merge(var.tags, { Name = local.name_N })

  dynamic "ingress" {
    for_each = local.ports_N
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = values(local.rules_N)
    }
  }
}

output "group_N" {
  value = try(aws_security_group.service_N[0].id, null)
}
"""
_LINES_OF_A_STACK = 700
_TERRAGRUNT_ROOT = """\
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "state", key = "${path_relative_to_include()}/terraform.tfstate" }
}
"""
_UNIT = """\
include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../stack"
}
"""
_DEPENDENCY = """
dependency "first" {
  config_path = "../unit0"
}
"""
_STACKS = """\
variable "stacks" {
  type = map(map(string))
}

module "stack" {
  source   = "./stack"
  for_each = var.stacks
  tags     = each.value
}
"""


def module(folder: Path, lines: int) -> Path:
    services = (_SERVICE.replace("_N", f"_{n}").replace("-N", f"-{n}") for n in range(lines // _SERVICE.count("\n")))
    return _write(folder / "main.tf", _HEADER + "".join(services))


def repository(folder: Path, modules: int, lines_each: int = 80) -> Path:
    """Each module but the first calls a shared one."""
    for number in range(modules):
        main = module(folder / f"module{number}", lines_each)
        if number:
            _write(main.with_name("calls.tf"), 'module "shared" {\n  source = "../module0"\n  tags   = var.tags\n}\n')
    return main


def environments(folder: Path, count: int) -> Path:
    """A root module, and a tfvars file for each environment."""
    _write(folder / "backend.tf", 'terraform {\n  backend "s3" {}\n}\n')
    for number in range(count):
        _write(folder / f"environment{number}.tfvars", _inputs(number))
    return module(folder, _LINES_OF_A_STACK)


def units(folder: Path, count: int) -> Path:
    """Terragrunt units that run one module. Each includes one root file, and all but the first depend on that one."""
    _write(folder / "root.hcl", _TERRAGRUNT_ROOT)
    for number in range(count):
        inputs = _inputs(number, "dependency.first.outputs.group_0" if number else '"none"')
        text = f"{_UNIT}{_DEPENDENCY * bool(number)}\ninputs = {{\n{inputs}}}\n"
        _write(folder / f"live/unit{number}/terragrunt.hcl", text)
    return module(folder / "stack", _LINES_OF_A_STACK)


def instances(folder: Path, count: int) -> Path:
    """A root module whose one call has an instance for each of its stacks, with ten resources in each."""
    module(folder / "stack", 10 * _SERVICE.count("\n"))
    stacks = "".join(f'  stack{n} = {{ Owner = "team-{n}" }}\n' for n in range(count // 10))
    _write(folder / "terraform.tfvars", f"stacks = {{\n{stacks}}}\n")
    return _write(folder / "main.tf", _STACKS)


def _inputs(number: int, peer: str = '"none"') -> str:
    tags = f'tags = {{ Environment = "environment-{number}", Peer = {peer} }}\n'
    return tags + "".join(f'service_{n} = {{ name = "app-{number}", ports = [{8000 + number}] }}\n' for n in range(3))


def synthesized(folder: Path, megabytes: int) -> Path:
    """A `cdk.tf.json` on one line."""
    document = json.dumps(
        {"image": "nginx", "environment": [{"name": f"KEY_{n}", "value": "v" * 20} for n in range(12)]}
    )

    def task(number: int) -> dict[str, object]:
        metadata = {"path": f"stack/task{number}", "uniqueId": f"task{number}"}
        input_ = {"name": f'${{var.names["task{number}"]}}', "count": number, "definition": document}
        return {"//": {"metadata": metadata}, "input": input_}

    tasks = {f"task{number}": task(number) for number in range(megabytes * 2**20 // len(json.dumps(task(10_000))))}
    stack = {"variable": {"names": {"type": "map(string)"}}, "resource": {"terraform_data": tasks}}
    return _write(folder / "cdk.tf.json", json.dumps(stack, separators=(",", ":")))


def chain(folder: Path, length: int) -> Path:
    links = "".join(f"  link{n} = merge(local.link{n + 1}, {{ depth = {n} }})\n" for n in range(length))
    return _write(folder / "main.tf", f'locals {{\n{links}  link{length} = {{ name = "end" }}\n}}\n')


def _write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path
