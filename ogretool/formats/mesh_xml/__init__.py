"""OGRE's `.mesh.xml`."""

from ogretool.formats.mesh_xml.reader import read
from ogretool.formats.mesh_xml.writer import write

__all__ = ["read", "write"]
