"""Quake 3 `.shader` scripts. A game has thousands of shaders, so a script is split first and parsed on demand."""

from ogretool.formats.quake_shader.reader import Definition, parse_shader, split_script
from ogretool.formats.quake_shader.writer import write_shaders

__all__ = ["Definition", "parse_shader", "split_script", "write_shaders"]
