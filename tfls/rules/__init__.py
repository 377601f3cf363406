"""A file for each rule, or a folder if it has helpers of its own. No rule imports another."""
