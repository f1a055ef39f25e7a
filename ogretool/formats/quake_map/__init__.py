"""Quake 3's `.map`, the source text of a level, as Radiant and TrenchBroom save it."""

from ogretool.formats.quake_map.reader import read
from ogretool.formats.quake_map.writer import write

__all__ = ["read", "write"]
