"""What providers say of their resources, and the archives that hold it."""
