- id: tfls
  name: tfls
  description: Find values that Terraform changes silently.
  entry: tfls check
  language: python
  files: \.((tf|tofu|tfvars)(\.json)?|tftpl)$
  require_serial: true
