"""What is drawn: the scene's surfaces, and a sky where it is open."""
