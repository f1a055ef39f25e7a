"""OGRE's `.skeleton.xml`."""

from ogretool.formats.skeleton_xml.reader import read
from ogretool.formats.skeleton_xml.writer import write

__all__ = ["read", "write"]
