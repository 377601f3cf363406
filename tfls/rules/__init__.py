"""One file for each rule, and nothing else. No rule imports another."""
