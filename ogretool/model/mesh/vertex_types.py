"""OGRE's vertex element types, by the numbers that files use for them."""

from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array

FLOAT3 = 2
COLOUR = 4
"""Of unstated order. Since OGRE 13 it is read as `COLOUR_ABGR`."""
COLOUR_ARGB = 10
COLOUR_ABGR = 11
UBYTE4_NORM = 30
PACKED_10_10_10_2 = 35

_SWAP_RED_AND_BLUE = [2, 1, 0, 3]
_PACKED_SHIFTS = np.array([0, 10, 20, 30], np.uint32)
_PACKED_BITS = np.array([10, 10, 10, 2], np.uint32)
_PACKED_ONES = np.array([511, 511, 511, 1], np.float32)


class VertexType(NamedTuple):
    name: str
    component: str
    """The numpy code of one stored component."""
    components: int
    since: str = "1.0"
    """The first OGRE release that knows it."""
    one: int = 1
    """The stored value that stands for 1."""

    @property
    def size(self) -> int:
        return int(self.component[1]) * self.components


def _family(first: int, name: str, component: str, since: str = "1.0") -> dict[int, VertexType]:
    return {first + n: VertexType(f"{name}{n + 1}", component, n + 1, since) for n in range(4)}


VERTEX_TYPES: dict[int, VertexType] = {
    **_family(0, "float", "f4"),
    COLOUR: VertexType("colour", "u1", 4, one=255),
    **_family(5, "short", "i2"),
    9: VertexType("ubyte4", "u1", 4),
    COLOUR_ARGB: VertexType("colour_argb", "u1", 4, one=255),
    COLOUR_ABGR: VertexType("colour_abgr", "u1", 4, one=255),
    **_family(12, "double", "f8", "1.9"),
    **_family(16, "ushort", "u2", "1.9"),
    **_family(20, "int", "i4", "1.9"),
    **_family(24, "uint", "u4", "1.9"),
    28: VertexType("byte4", "i1", 4, "1.10.7"),
    29: VertexType("byte4_norm", "i1", 4, "1.10.7", 127),
    UBYTE4_NORM: VertexType("ubyte4_norm", "u1", 4, "1.10.7", 255),
    31: VertexType("short2_norm", "i2", 2, "1.10.7", 32767),
    32: VertexType("short4_norm", "i2", 4, "1.10.7", 32767),
    33: VertexType("ushort2_norm", "u2", 2, "1.10.7", 65535),
    34: VertexType("ushort4_norm", "u2", 4, "1.10.7", 65535),
    PACKED_10_10_10_2: VertexType("int_10_10_10_2_norm", "u4", 1, "13.4"),
    **_family(36, "half", "f2", "14.3"),
}


def to_floats(number: int, stored: Array) -> Array:
    """Stored rows as the float32 values that a shader sees; colours as RGBA from 0 to 1."""
    if number == PACKED_10_10_10_2:
        at_the_top = (stored << (32 - _PACKED_SHIFTS - _PACKED_BITS)).astype(np.int32)
        unpacked: Array = (at_the_top >> (32 - _PACKED_BITS)).astype(np.float32) / _PACKED_ONES
        return unpacked
    if number == COLOUR_ARGB:
        stored = stored[:, _SWAP_RED_AND_BLUE]
    with np.errstate(all="ignore"):
        values = stored.astype(np.float32, copy=False)
    one = VERTEX_TYPES[number].one
    return values if one == 1 else values / np.float32(one)


def from_floats(number: int, values: Array) -> Array:
    """The nearest rows that a type can store: the inverse of `to_floats`."""
    kind = VERTEX_TYPES[number]
    with np.errstate(all="ignore"):
        if kind.component[0] == "f":
            return values.astype(kind.component, copy=False)
        values = np.nan_to_num(values.astype(np.float64))
        if number == PACKED_10_10_10_2:
            half_range = 1 << (_PACKED_BITS.astype(np.int64) - 1)
            fields = np.clip(np.rint(values * _PACKED_ONES), -half_range, half_range - 1).astype(np.int64)
            packed: Array = ((fields % (2 * half_range)) << _PACKED_SHIFTS).sum(axis=1, keepdims=True)
            return packed.astype(np.uint32)
        allowed = np.iinfo(kind.component)
        stored: Array = np.clip(np.rint(values * kind.one), allowed.min, allowed.max).astype(kind.component)
    return stored[:, _SWAP_RED_AND_BLUE] if number == COLOUR_ARGB else stored
