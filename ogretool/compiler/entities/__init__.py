"""What the game spawns: nodes with a class, and a place for each to stand."""
