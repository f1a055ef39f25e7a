"""Pictures of meshes, scenes and levels, with no GPU. `picture.draw_picture` is the way in.

`view` places the eye and `geometry` gathers the triangles. `tracing` finds the surfaces at each pixel and hands them,
as `fragments`, to a painter: `shaded` follows the materials, and `diagram` draws wireframes and collision shapes.
"""
