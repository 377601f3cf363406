"""What a module comes to in a scenario: its values, its instances and their arguments, and how two of those differ."""
