"""The level compiler. `stages` runs it; each stage adds to a `Draft`, which `assembly` turns into a level."""

from ogretool.converters.compiler.stages import compile_level

__all__ = ["compile_level"]
