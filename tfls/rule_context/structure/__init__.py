"""Checks that need no values: each block against the model of the language and its provider's schema."""
