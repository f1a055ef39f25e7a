"""How much of ioquake3's hunk, its one block of memory of fixed size, a level takes."""

from ogretool.model.level import Level

DEFAULT_MEGABYTES = 128

# Of each record once it is loaded, for collision and for the default renderer, opengl2, on 64 bits.
_LOADED_BYTES = {
    "planes": 60,
    "brush_sides": 16,
    "brushes": 56,
    "nodes": 104,
    "leaves": 112,
    "leaf_faces": 8,
    "leaf_brushes": 4,
    "vertices": 60,
    "indices": 4,
    "faces": 310,
    "light_grid": 8,
}
_FOR_THE_GAME_AND_BOTS = 8 << 20


def hunk_megabytes(level: Level) -> int:
    """The least `com_hunkMegs` that loads it. The whole file stays in the hunk while its lumps are copied out."""
    lumps = {name: getattr(level, name) for name in _LOADED_BYTES}
    in_file = sum(lump.nbytes for lump in (*lumps.values(), *level.lightmaps, level.visibility))
    loaded = sum(len(lump) * _LOADED_BYTES[name] for name, lump in lumps.items()) + level.visibility.nbytes
    return int(in_file + loaded + _FOR_THE_GAME_AND_BOTS) >> 20
