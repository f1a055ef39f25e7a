"""How far two surfaces lie from each other."""

import numba
import numpy as np

from ogretool.geometry.arrays import area_normals
from ogretool.geometry.groups import halve
from ogretool.geometry.simplifier.vectors import distance_to_triangle

SAMPLES = 20_000
BLOCK = 64


class Surface:
    """Triangles shaped (n, 3, 3), in compact blocks for searching, with points scattered evenly over them."""

    def __init__(self, corners):
        corners = corners.astype(np.float64)
        areas = np.linalg.norm(area_normals(corners), axis=1)
        corners, areas = corners[areas > 0], areas[areas > 0]
        random = np.random.default_rng(0)
        chosen = corners[random.choice(len(corners), SAMPLES, p=areas / areas.sum())]
        self.samples = np.einsum("nc,nck->nk", random.dirichlet((1, 1, 1), SAMPLES), chosen)

        blocks, middles = np.zeros(len(corners), np.int64), corners.mean(axis=1)
        while (too_large := np.bincount(blocks) > max(BLOCK, len(corners) ** 0.5)).any():
            blocks = halve(blocks, too_large, middles)
        self.corners = corners[np.argsort(blocks)]
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(blocks))])
        self.lows = np.minimum.reduceat(self.corners.min(axis=1), self.starts[:-1])
        self.highs = np.maximum.reduceat(self.corners.max(axis=1), self.starts[:-1])

    def distances_from(self, points):
        return _distances(points.astype(np.float64), self.corners.reshape(-1, 3), self.starts, self.lows, self.highs)

    def mean_distance(self, other):
        """Measured both ways."""
        return (self.distances_from(other.samples).mean() + other.distances_from(self.samples).mean()) / 2


@numba.njit
def row(rows, number):
    return rows[number, 0], rows[number, 1], rows[number, 2]


@numba.njit
def _distances(points, corners, starts, lows, highs):
    nearest, to_boxes = np.full(len(points), np.inf), np.empty(len(lows))
    for number in range(len(points)):
        place = row(points, number)
        for block in range(len(lows)):
            to_boxes[block] = 0
            for axis in range(3):
                to_boxes[block] += max(lows[block, axis] - place[axis], place[axis] - highs[block, axis], 0) ** 2
        while to_boxes.min() < nearest[number] ** 2:
            block = to_boxes.argmin()
            to_boxes[block] = np.inf
            for first in range(3 * starts[block], 3 * starts[block + 1], 3):
                a, b, c = row(corners, first), row(corners, first + 1), row(corners, first + 2)
                nearest[number] = min(nearest[number], distance_to_triangle(place, a, b, c))
    return nearest
