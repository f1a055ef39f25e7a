"""Quake 3's `.map`, the source text of a level, as Radiant and TrenchBroom save it."""

from ogretool.formats.quake_map.reader import read

__all__ = ["read"]
