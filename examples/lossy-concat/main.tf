variable "scratch_disks" {
  type    = list(object({ label = string }))
  default = [{ label = "scratch" }]
}

variable "archive_disks" {
  type    = list(object({ label = string, locked = bool }))
  default = [{ label = "archive", locked = true }]
}

locals {
  disks = concat(var.scratch_disks, var.archive_disks)
}

output "result" {
  value = jsonencode([
    for disk in local.disks : { label = disk.label, isLocked = try(disk.locked, false) }
  ])
}
