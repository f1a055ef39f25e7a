"""The level compiler. `stages` runs a package for each stage, in this order:

carried     what an earlier level left in the scene
gathering   all other meshes and materials, as triangles and shaders
entities    nodes with a class
brushes     collision
light       lightmaps and the light grid
faces       what is drawn
visibility  the tree, and what each part of it can see

Up to `faces` they add to a `Draft`, which `assembly` turns into a level.
"""

from ogretool.compiler.stages import compile_level

__all__ = ["compile_level"]
