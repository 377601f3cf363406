"""What both operators and functions do with values."""
