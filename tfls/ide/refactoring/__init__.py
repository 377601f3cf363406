"""Edits that keep what a module means, or say why they cannot."""
