"""The wider records of RBSP and FBSP, which have four light styles, and how they become Quake 3's."""

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.level import records as quake
from ogretool.model.level.records import Contents, Surface

_INT = "<i4"
_FLOAT = "<f4"
NO_STYLE = 255

BRUSH_SIDE = np.dtype([("plane", _INT), ("shader", _INT), ("face", _INT)])
VERTEX = np.dtype(
    [
        ("position", _FLOAT, 3),
        ("uv", _FLOAT, 2),
        ("lightmap_uv", _FLOAT, (4, 2)),
        ("normal", _FLOAT, 3),
        ("colour", "u1", (4, 4)),
    ]
)
FACE = np.dtype(
    [
        *quake.FACE.descr[:7],
        ("lightmap_styles", "u1", 4),
        ("vertex_styles", "u1", 4),
        ("lightmap", _INT, 4),
        ("lightmap_x", _INT, 4),
        ("lightmap_y", _INT, 4),
        *quake.FACE.descr[9:],
    ]
)
GRID_POINT = np.dtype(
    [("ambient", "u1", (4, 3)), ("directed", "u1", (4, 3)), ("styles", "u1", 4), ("polar", "u1"), ("azimuth", "u1")]
)

_SOLID_AND_OPAQUE = 0x8001
_CONTENTS = {
    0x1: Contents.SOLID,
    0x2: Contents.LAVA,
    0x4: Contents.WATER,
    0x8: Contents.FOG,
    0x10: Contents.PLAYERCLIP,
    0x20: Contents.MONSTERCLIP,
    0x40: Contents.BOTCLIP,
    0x400: Contents.TRIGGER,
    0x800: Contents.NODROP,
    0x20000: Contents.SLIME,
    0x80000: Contents.TELEPORTER,
    0x8000000: Contents.DETAIL,
    0x80000000: Contents.TRANSLUCENT,
}
_SURFACE = {
    0x2000: Surface.SKY,
    0x4000: Surface.SLICK,
    0x8000: Surface.METALSTEPS,
    0x40000: Surface.NODAMAGE,
    0x80000: Surface.NOIMPACT,
    0x100000: Surface.NOMARKS,
    0x200000: Surface.NODRAW,
    0x400000: Surface.NOSTEPS,
    0x800000: Surface.NODLIGHT,
}


def first_style(wide: Array, record: np.dtype[np.void]) -> Array:
    """The same records in Quake 3's layout."""
    narrow = np.zeros(len(wide), record)
    for name in record.names or ():
        if name == "lightmap_corner":
            narrow[name] = np.stack([wide["lightmap_x"][:, 0], wide["lightmap_y"][:, 0]], axis=1)
        else:
            narrow[name] = wide[name][:, 0] if wide[name].ndim > narrow[name].ndim else wide[name]
    return narrow


def has_raven_flags(shaders: Array) -> bool:
    """Raven's games number the flags their own way. Their walls are solid and opaque: to Quake, a solid portal."""
    return bool(((shaders["contents"] & _SOLID_AND_OPAQUE) == _SOLID_AND_OPAQUE).any())


def with_quake_flags(shaders: Array) -> Array:
    renumbered = shaders.copy()
    for column, meanings in (("contents", _CONTENTS), ("surface_flags", _SURFACE)):
        renumbered[column] = sum(np.where(shaders[column] & bit, int(flag), 0) for bit, flag in meanings.items())
    return renumbered


def own_flags(shaders: Array) -> Array:
    """A row of contents and one of surface flags, with the bits that mean something and that Quake 3 has not."""
    known = np.array([[sum(_CONTENTS) | _SOLID_AND_OPAQUE], [sum(_SURFACE)]])
    flags: Array = np.stack([shaders["contents"], shaders["surface_flags"]]).astype(np.uint32) & ~known
    return flags
