"""The versions and chunk ids of `.mesh`, and its index lists, none of which may point past an end."""

from enum import IntEnum

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.common.ogre_chunks import ChunkReader
from ogretool.geometry.arrays import Array

SERIALIZER = "MeshSerializer"

FIRST_RELEASE = {
    "1.10": "1.0",
    "1.20": "1.0",
    "1.30": "1.0",
    "1.40": "1.4",
    "1.41": "1.7",
    "1.8": "1.8",
    "1.100": "1.10",
}
"""Each readable version, oldest first, with the first OGRE release from 1.0 on that loads it."""
_AGE = {version: number for number, version in enumerate(FIRST_RELEASE)}

OWN_BUFFER = 0xFFFFFFFF
"""In a level of detail, where the number of an earlier level would stand."""
MORPH_TRACK, POSE_TRACK = 1, 2

POSE_VERTEX = np.dtype([("vertex", "<u4"), ("offset", "<f4", 3)])
POSE_VERTEX_WITH_NORMAL = np.dtype([("vertex", "<u4"), ("offset", "<f4", 3), ("normal", "<f4", 3)])

BAD_INDEX = "mesh/bad-index"


def at_least(version: str, other: str) -> bool:
    """Versions do not sort as numbers: 1.10 is the oldest, and 1.100 the newest."""
    return _AGE[version] >= _AGE[other]


class Id(IntEnum):
    UNKNOWN = 0
    MESH = 0x3000
    SUBMESH = 0x4000
    OPERATION = 0x4010
    BONE_WEIGHT = 0x4100
    TEXTURE_ALIAS = 0x4200
    GEOMETRY = 0x5000
    VERTEX_DECLARATION = 0x5100
    VERTEX_ELEMENT = 0x5110
    VERTEX_BUFFER = 0x5200
    VERTEX_DATA = 0x5210
    SKELETON_LINK = 0x6000
    SHARED_BONE_WEIGHT = 0x7000
    LEVELS_OF_DETAIL = 0x8000
    LEVEL = 0x8100
    MANUAL_LEVEL = 0x8110
    GENERATED_LEVEL = 0x8120
    BOUNDS = 0x9000
    SUBMESH_NAMES = 0xA000
    SUBMESH_NAME = 0xA100
    EDGE_LISTS = 0xB000
    EDGE_LIST = 0xB100
    EDGE_GROUP = 0xB110
    POSES = 0xC000
    POSE = 0xC100
    POSE_VERTEX = 0xC111
    ANIMATIONS = 0xD000
    ANIMATION = 0xD100
    ANIMATION_BASE = 0xD105
    TRACK = 0xD110
    MORPH_KEY = 0xD111
    POSE_KEY = 0xD112
    POSE_REFERENCE = 0xD113
    EXTREMES = 0xE000


class EarlyId(IntEnum):
    """What the children of a geometry chunk are before version 1.30."""

    NORMALS = 0x5100
    COLOURS = 0x5200
    UV_SET = 0x5300


def read_indices(reader: ChunkReader, count: int, wide: bool, vertices: int | None = None) -> Array:
    """Indices in the machine's byte order, checked against a count of vertices if that is known."""
    dtype = np.dtype("u4" if wide else "u2")
    start = reader.offset
    reader.expect_room(count * dtype.itemsize)
    indices = reader.array(dtype, count, counted(count, "index", "indices")).astype(dtype, copy=False)
    if vertices is not None:
        require_below(indices, vertices, start, indices.itemsize, reader.where)
    return indices


def require_below(indices: Array, vertices: int, first_offset: int, stride: int, where: str | None) -> None:
    """Raise at the first index that names no vertex."""
    if len(indices) and indices.max() >= vertices:
        bad = np.flatnonzero(indices >= vertices)
        offset = first_offset + int(bad[0]) * stride
        raise out_of_range("vertex", int(indices[bad[0]]), vertices, offset, where, others=len(bad) - 1)


def out_of_range(noun: str, index: int, count: int, offset: int, where: str | None, others: int = 0) -> AssetError:
    message = f"{noun} index {index} is out of range: the count is {count:,}"
    if others:
        message += f" ({counted(others, 'more index is', 'more indices are')} too)"
    return AssetError(message, offset=offset, where=where, rule=BAD_INDEX)
