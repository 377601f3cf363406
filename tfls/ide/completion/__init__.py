"""What may be typed at the cursor. `complete.py` finds the kind of place, and each other file serves one kind."""
