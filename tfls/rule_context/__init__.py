"""What any rule may ask, and how what it reports gets its severity. Nothing here serves only one rule."""
