"""DotScene: read in each exporter's dialect, and written as OGRE's loader really reads it."""

from ogretool.formats.dotscene.reader import read
from ogretool.formats.dotscene.writer import write

__all__ = ["read", "write"]
