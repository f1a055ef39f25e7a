"""A level's scene in a shape that survives an editor such as Blender, and the way back from that shape.

Editors keep geometry, names and a node's extras, and nothing else. So the level's own meshes wait in the side file, and
whatever comes back is compared with them, triangle by triangle.
"""
