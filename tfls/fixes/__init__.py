"""Edits, and the repairs that several rules share."""
