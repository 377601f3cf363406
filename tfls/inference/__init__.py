"""The value of every expression, and the facts that rules judge. Reads no file and reports no finding."""
