"""Arithmetic on whole arrays of points, shared by meshes and levels."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ogretool.geometry.transform import Transform, rotate

Array = NDArray[Any]


def dot(first: Array, second: Array) -> Array:
    """The dot products along the last axis."""
    result: Array = np.einsum("...k,...k->...", first, second)
    return result


def unit_vectors(vectors: Array) -> Array:
    """Each vector at length one. Zero vectors stay zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    result: Array = vectors / np.where(lengths > 0, lengths, 1)
    return result


def area_normals(corners: Array) -> Array:
    """Counter-clockwise normals of triangles shaped (n, 3, 3), each twice its triangle's area long."""
    first, second, third = np.ascontiguousarray(corners.transpose(1, 2, 0))  # numpy is slow along short rows
    (ax, ay, az), (bx, by, bz) = second - first, third - first
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=1)


def starts_of(counts: Array) -> Array:
    """Where each run begins, if runs of these lengths follow each other."""
    result: Array = np.cumsum(counts) - counts
    return result


class Joiner:
    """Puts the vertices of several pieces one after another."""

    def __init__(self, counts: Iterable[int]) -> None:
        self._counts = list(counts)

    def rows(self, arrays: Iterable[Array | None], absent: tuple[float, ...] = (0, 0, 0)) -> Array:
        """One attribute, as float64. Each vertex of a piece that lacks it gets `absent`."""
        filled = (
            np.broadcast_to(absent, (count, len(absent))) if rows is None else rows
            for rows, count in zip(arrays, self._counts, strict=True)
        )
        return np.concatenate([np.empty((0, len(absent))), *filled])

    def rows_if_any(self, arrays: Sequence[Array | None], absent: tuple[float, ...]) -> Array | None:
        return None if all(rows is None for rows in arrays) else self.rows(arrays, absent)

    def primitives(self, arrays: Iterable[Array]) -> Array:
        """Each piece's triangles, lines or points, as numbers of the joined vertices."""
        moved = [rows + first for rows, first in zip(arrays, starts_of(np.array(self._counts)), strict=True)]
        return np.concatenate(moved) if moved else np.empty((0, 3), np.intp)


def expand_ranges(firsts: Array, counts: Array) -> Array:
    """All of `range(first, first + count)` for each pair, one after another."""
    counts = counts.astype(np.int64)
    result: Array = np.repeat(firsts - starts_of(counts), counts) + np.arange(counts.sum())
    return result


def lowest_connected(count: int, first: Array, second: Array) -> Array:
    """For each of `count` items, the lowest that a chain of the pairs `first[i]`, `second[i]` joins it to."""
    lowest = np.arange(count)
    while (apart := first != second).any():
        first, second = first[apart], second[apart]
        np.minimum.at(lowest, np.maximum(first, second), np.minimum(first, second))
        while ((further := lowest[lowest]) != lowest).any():
            lowest = further
        first, second = lowest[first], lowest[second]
    return lowest


def level_to_scene_axes(points: ArrayLike) -> Array:
    """Z up to Y up: (x, y, z) becomes (x, z, -y)."""
    turned = np.array(points)[..., [0, 2, 1]]
    turned[..., 2] = 0 - turned[..., 2]  # not a negation, which would make -0
    return turned


def scene_to_level_axes(points: ArrayLike) -> Array:
    """Y up to Z up: (x, y, z) becomes (x, -z, y)."""
    turned = np.array(points)[..., [0, 2, 1]]
    turned[..., 1] = 0 - turned[..., 1]
    return turned


def rotation_matrix(transform: Transform) -> Array:
    axes = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    return np.array([rotate(transform.rotation, axis) for axis in axes]).T


def transform_points(transform: Transform, points: Array) -> Array:
    """The points in the transform's parent space, as float64."""
    result: Array = points @ (rotation_matrix(transform) * transform.scale).T + transform.position
    return result


def transform_normals(transform: Transform, normals: Array) -> Array:
    x, y, z = transform.scale
    # The cofactors stand in for the inverse scale, which a zero scale would not have.
    cofactors = np.array([y * z, x * z, x * y]) * (-1 if transform.mirrors else 1)
    return unit_vectors(normals @ (rotation_matrix(transform) * cofactors).T)
