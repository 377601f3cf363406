"""Text to trees: native syntax, the 0.11 dialect, JSON and templates. Knows nothing of types."""
