- id: tfls
  name: tfls
  description: Check the modules that changed, and those that call them.
  entry: tfls check --with-callers
  language: python
  files: \.((tf|tofu|tfvars)(\.json)?|tftpl|(tftest|tofutest)\.(hcl|json))$
  require_serial: true
- id: tfls-fmt
  name: tfls fmt
  description: Format Terraform files as `terraform fmt` does.
  entry: tfls fmt
  language: python
  files: \.(tf|tofu|tfvars|(tftest|tofutest|tfmock|tfquery)\.hcl)$
