"""Normals for geometry that comes without them."""

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.geometry.transform import UP


def vertex_normals(positions: Array, primitives: Array) -> Array:
    """The mean normal, by area, of the triangles at each vertex. A vertex that has none faces up."""
    sums = np.zeros((len(positions), 3))
    with np.errstate(all="ignore"):
        if primitives.shape[1] == 3:
            of_corners = area_normals(positions.astype(np.float64)[primitives]).repeat(3, axis=0)
            for axis in range(3):
                sums[:, axis] = np.bincount(primitives.ravel(), of_corners[:, axis], len(positions))
        normals = unit_vectors(sums)
    return np.where(np.nan_to_num(normals).any(axis=1, keepdims=True), normals, UP)
