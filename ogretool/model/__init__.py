"""What assets are, and their own arithmetic. No I/O."""
