- id: tfls
  name: tfls
  description: Check whatever the changed and deleted files can affect.
  entry: tfls check --staged
  language: python
  files: \.((tf|tofu|tfvars|tftest|tofutest)(\.json)?|tftpl|hcl)$
  always_run: true
  require_serial: true
- id: tfls-fmt
  name: tfls fmt
  description: Format Terraform files as `terraform fmt` does.
  entry: tfls fmt
  language: python
  files: \.(tf|tofu|tfvars|(tftest|tofutest|tfmock|tfquery)\.hcl)$
