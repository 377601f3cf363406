"""What is known of a value: its type, any constants in it, and the marks of what happened to it on its way."""
