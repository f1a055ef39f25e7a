"""The records of a compiled level, in the layout of Quake 3's IBSP 46, and the names of their flags."""

from collections.abc import Mapping
from enum import IntEnum, IntFlag

import numpy as np

_INT = "<i4"
_FLOAT = "<f4"

SHADER = np.dtype([("name", "S64"), ("surface_flags", "<u4"), ("contents", "<u4")])
PLANE = np.dtype([("normal", _FLOAT, 3), ("distance", _FLOAT)])
NODE = np.dtype([("plane", _INT), ("children", _INT, 2), ("min", _INT, 3), ("max", _INT, 3)])
_FACES_AND_BRUSHES = [("first_face", _INT), ("face_count", _INT), ("first_brush", _INT), ("brush_count", _INT)]
LEAF = np.dtype([("cluster", _INT), ("area", _INT), ("min", _INT, 3), ("max", _INT, 3), *_FACES_AND_BRUSHES])
MODEL = np.dtype([("min", _FLOAT, 3), ("max", _FLOAT, 3), *_FACES_AND_BRUSHES])
BRUSH = np.dtype([("first_side", _INT), ("side_count", _INT), ("shader", _INT)])
BRUSH_SIDE = np.dtype([("plane", _INT), ("shader", _INT)])
VERTEX = np.dtype(
    [("position", _FLOAT, 3), ("uv", _FLOAT, 2), ("lightmap_uv", _FLOAT, 2), ("normal", _FLOAT, 3), ("colour", "u1", 4)]
)
FOG = np.dtype([("name", "S64"), ("brush", _INT), ("visible_side", _INT)])
FACE = np.dtype(
    [
        ("shader", _INT),
        ("fog", _INT),
        ("type", _INT),
        ("first_vertex", _INT),
        ("vertex_count", _INT),
        ("first_index", _INT),
        ("index_count", _INT),
        ("lightmap", _INT),
        ("lightmap_corner", _INT, 2),
        ("lightmap_size", _INT, 2),
        ("origin", _FLOAT, 3),
        ("vectors", _FLOAT, (3, 3)),
        ("patch_size", _INT, 2),
    ]
)
GRID_POINT = np.dtype([("ambient", "u1", 3), ("directed", "u1", 3), ("polar", "u1"), ("azimuth", "u1")])

LIGHTMAP_SIZE = 128
NO_LIGHTMAP, WHITE_LIGHTMAP, VERTEX_LIT = -1, -2, -3


class FaceType(IntEnum):
    POLYGON = 1
    PATCH = 2
    MESH = 3
    FLARE = 4
    FOLIAGE = 5
    """Wolfenstein's instanced grass. No file of version 46 has it."""


class Contents(IntFlag):
    SOLID = 0x1
    LAVA = 0x8
    SLIME = 0x10
    WATER = 0x20
    FOG = 0x40
    NOTTEAM1 = 0x80
    NOTTEAM2 = 0x100
    NOBOTCLIP = 0x200
    AREAPORTAL = 0x8000
    PLAYERCLIP = 0x10000
    MONSTERCLIP = 0x20000
    TELEPORTER = 0x40000
    JUMPPAD = 0x80000
    CLUSTERPORTAL = 0x100000
    DONOTENTER = 0x200000
    BOTCLIP = 0x400000
    MOVER = 0x800000
    ORIGIN = 0x1000000
    BODY = 0x2000000
    CORPSE = 0x4000000
    DETAIL = 0x8000000
    STRUCTURAL = 0x10000000
    TRANSLUCENT = 0x20000000
    TRIGGER = 0x40000000
    NODROP = 0x80000000


class Surface(IntFlag):
    NODAMAGE = 0x1
    SLICK = 0x2
    SKY = 0x4
    LADDER = 0x8
    NOIMPACT = 0x10
    NOMARKS = 0x20
    FLESH = 0x40
    NODRAW = 0x80
    HINT = 0x100
    SKIP = 0x200
    NOLIGHTMAP = 0x400
    POINTLIGHT = 0x800
    METALSTEPS = 0x1000
    NOSTEPS = 0x2000
    NONSOLID = 0x4000
    LIGHTFILTER = 0x8000
    ALPHASHADOW = 0x10000
    NODLIGHT = 0x20000
    DUST = 0x40000


def flag_names(kind: type[IntFlag], bits: int, renamed: Mapping[int, str] | None = None) -> list[str]:
    """The set bits by their names in lower case, and any that have no name as one hexadecimal number."""
    known = {flag.value: name.lower() for name, flag in kind.__members__.items()} | dict(renamed or {})
    unnamed = bits & ~sum(known)
    names = [name for bit, name in sorted(known.items()) if bits & bit]
    return [*names, hex(unnamed)] if unnamed else names
