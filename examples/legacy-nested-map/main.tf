terraform {
  required_version = "< 0.12"
}

output "result" {
  value = {
    database = {
      engine = "postgres"
    }
  }
}
