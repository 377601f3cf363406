"""The faults that the server and the editors are tested on."""

VARIABLES = """\
variable "plain" {
  type = list(object({ label = string }))
}

variable "guarded" {
  type = list(object({ label = string, locked = bool }))
}
"""

LOSSY = """\
locals {
  disks = concat(var.plain, var.guarded)
  locks = [for disk in local.disks : try(disk.locked, false)]
}

output "locks" {
  value = jsonencode(local.locks)
}
"""

ESCAPED = r"""{
  "variable": { "keys": { "type": "map(string)" } },
  "locals": {
    "names": "${keys(var.keys)}",
    "key": "KEY=${var.keys[\\\"db\\\"]}"
  }
}
"""

NEVER_EQUAL = 'locals {\n  empty = tolist(["a"]) == []\n}\n'

ZONES = """variable "cidr" { default = "10.0.0.0/16" }
output "zones" { value = [for i in range(30) : cidrsubnet(var.cidr, 8, i)] }
"""

NEW_MODULE = """\
variable "vpc" {
  type = string
}

resource "aws_subnet" "main" {
  vpc_id     = var.vpc
  cidr_block = "10.0.0.0/24"
}

output "arn" {
  value = aws_subnet.main.arn
}
"""

UNTYPED = """variable "pool" {
  type = any
}
output "size" { value = try(var.pool.max_size, 3) + 1 }
"""
