"""Declarations, and the order and the memory in which they are inferred."""
