"""The built-in functions: one table, and code for those whose result depends on their arguments."""
