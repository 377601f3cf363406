"""Terraform's types and the rules that relate them. Knows nothing of syntax or of values."""
