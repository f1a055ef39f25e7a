"""Vectors as the columns of arrays shaped (3, n), which numpy works through far quicker than rows of three."""

import numpy as np

from ogretool.geometry.arrays import Array


def column(values: Array | tuple[float, ...]) -> Array:
    """One vector or colour, ready to be combined with many."""
    return np.array(values, np.float32)[:, None]


def dot(a: Array, b: Array) -> Array:
    result: Array = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return result


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.sqrt(np.maximum(dot(vectors, vectors), 1e-30))
    return result
