"""Terragrunt's files, read by the same inference as a module: which module each unit runs, and with what."""
