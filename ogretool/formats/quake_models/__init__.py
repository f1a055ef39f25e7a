"""The static models that a Quake 3 map places. They are Z up, and their materials are the game's shaders."""
