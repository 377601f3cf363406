"""Terraform's blocks, addresses, scopes and file kinds, and which version has what."""
