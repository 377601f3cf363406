"""What a module does with each part of an input."""
