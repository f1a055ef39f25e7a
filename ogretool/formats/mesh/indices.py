"""Reading indices, and refusing those that point past the end of something."""

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.common.ogre_chunks import ChunkReader
from ogretool.geometry.arrays import Array

BAD_INDEX = "mesh/bad-index"


def read_indices(reader: ChunkReader, count: int, wide: bool, vertices: int | None = None) -> Array:
    """Indices in the machine's byte order, checked against a count of vertices if that is known."""
    dtype = np.dtype("u4" if wide else "u2")
    start = reader.offset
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
