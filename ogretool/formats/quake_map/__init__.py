"""Quake 3's `.map`, the source text of a level, as Radiant and TrenchBroom save it."""

from typing import TYPE_CHECKING

from ogretool.formats.context import ReadContext
from ogretool.formats.quake_map.writer import write

if TYPE_CHECKING:
    from ogretool.model.scene import Scene

__all__ = ["read", "write"]


def read(data: bytes, context: ReadContext) -> "Scene":
    # The parser's patterns and the scene's classes take a tenth of the time of writing a level, which needs neither.
    from ogretool.formats.quake_map import reader

    return reader.read(data, context)
