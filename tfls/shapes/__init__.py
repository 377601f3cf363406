"""The shape that an untyped input must have, as its module reads it."""
