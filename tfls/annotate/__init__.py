"""Writes types for untyped inputs, and proves them."""
