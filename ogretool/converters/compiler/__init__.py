"""The level compiler: a scene becomes faces, brushes, light, entities and a tree."""
