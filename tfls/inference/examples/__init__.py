"""Finds the inputs for which a module fails: proposes them from a condition, and confirms them in a scenario."""
