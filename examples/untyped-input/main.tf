variable "subnets" {
  type    = any
  default = {}
}

locals {
  ranges = { for name, subnet in var.subnets : name => cidrsubnet("10.0.0.0/16", try(subnet.bits, 8), subnet.number) }
}

output "ranges" {
  value = local.ranges
}
