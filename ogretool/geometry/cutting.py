"""Triangles cut by a plane."""

import numpy as np

from ogretool.geometry.arrays import Array


def cut_triangles(heights: Array) -> tuple[Array, Array]:
    """Cut triangles where the `heights` of their corners, shaped (n, 3), pass through zero.

    Returns the row that each new triangle comes from, and a matrix for each, which makes its corners from that row's.
    """
    crosses = (heights.max(axis=1) > 0) & (heights.min(axis=1) < 0)
    whole, rows = np.flatnonzero(~crosses), np.flatnonzero(crosses)
    above = heights[rows] > 0
    lone = (above == (above.sum(axis=1) == 1)[:, None]).argmax(axis=1)
    order = (lone[:, None] + np.arange(3)) % 3
    a, b, c = np.eye(3)[order.T]
    at_a, at_b, at_c = np.take_along_axis(heights[rows], order, axis=1).T[..., None]
    ab, ac = (a + (end - a) * at_a / (at_a - at_end) for end, at_end in ((b, at_b), (c, at_c)))
    parts = np.concatenate([np.stack(each, axis=1) for each in ((a, ab, ac), (ab, b, c), (ab, c, ac))])
    has_area = np.linalg.det(parts) > 1e-9
    weights = np.concatenate([np.tile(np.eye(3), (len(whole), 1, 1)), parts[has_area]])
    return np.concatenate([whole, np.tile(rows, 3)[has_area]]), weights
