"""What holds at a place: the conditions that lead there, which value a read gives, and taints."""
