"""What a rule is, and all that it may know of a module."""
