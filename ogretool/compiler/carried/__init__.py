"""The way back: what a scene that was made from a level still carries of it."""
