"""Convert, inspect and validate the scenes, meshes and Quake 3 levels of OGRE games.

The names in `__all__` are the public API. They load on first use, so importing the package is quick.
"""

__version__ = "0.1.0"
