"""OGRE's binary `.mesh`."""

from ogretool.formats.mesh.reader import read
from ogretool.formats.mesh.writer import write

__all__ = ["read", "write"]
