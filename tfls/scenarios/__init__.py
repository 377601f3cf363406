"""Every source of inputs, in Terraform's precedence. No other layer above inference binds variables."""
