"""What a call would do, and who asked for it."""
