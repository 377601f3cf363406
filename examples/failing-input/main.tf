variable "node_config" {
  type = object({
    linux = optional(object({
      hugepages = optional(object({ size = number }))
    }))
  })
  default = {}
}

output "page_size" {
  value = var.node_config.linux == null ? 0 : var.node_config.linux.hugepages.size
}
