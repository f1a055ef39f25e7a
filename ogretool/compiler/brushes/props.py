"""A few convex hulls for each detailed prop. Copies of a shape share the work, however they are turned or stretched."""

from typing import NamedTuple

import numpy as np

from ogretool.geometry.adjacency import at_edges, open_edges, weld
from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.geometry.convex_hull import convex_hull
from ogretool.geometry.decomposition import THINNEST_HULL, Solid
from ogretool.geometry.groups import connected, label_rows, maxima, minima
from ogretool.geometry.rays import rays_available
from ogretool.model.level.brushes import convex_polygons

_LARGEST_PROP = 1024
_MOST_HULLS = 384
_NARROWER_THAN_A_PLAYER = 28
_MOST_STRETCH, _LEAST_STRETCH = 1.15, 0.5
_SAME_PLACE = 0.05
_CORNERS_COMPARED = 12
_FACES_TRIED = 16


class _Shape(NamedTuple):
    points: Array
    """Each corner of each triangle, with a fourth column of ones."""
    hulls: list[Array] | None


class Props:
    def __init__(self, tolerance: float, keep_hollow: Array) -> None:
        self._tolerance, self._keep_hollow = tolerance, keep_hollow
        self._shapes: dict[tuple[int, bytes], list[_Shape]] = {}

    def hulls_of(self, corners: Array) -> list[Array] | None:
        """For triangles that hang together. None if they are no prop: too large, too open, or with a player inside."""
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        if (high - low).max() > _LARGEST_PROP or not (rays_available() and _is_closed(corners, self._tolerance)):
            return None
        near = self._keep_hollow[((low < self._keep_hollow) & (self._keep_hollow < high)).all(axis=1)]
        if len(near) and Solid(corners).holds(near).any():
            return None
        points = np.column_stack([(corners - low).reshape(-1, 3), np.ones(corners.size // 3)])
        # Leverages are the same for every affine image of some points.
        leverages = (np.linalg.qr(points)[0][:_CORNERS_COMPARED] ** 2).sum(axis=1) * len(points)
        alike = self._shapes.setdefault((len(points), leverages.round(1).tobytes()), [])
        for shape in alike:
            if (move := _move_between(shape.points, points)) is not None:
                return shape.hulls and [hull @ move[:3] + move[3] + low for hull in shape.hulls]
        most = min(_MOST_HULLS, len(corners) // 2)
        hulls = Solid(corners - low).convex_parts(self._tolerance / _MOST_STRETCH, most)
        alike.append(_Shape(points, hulls))
        return hulls and [hull + low for hull in hulls]


def _move_between(earlier: Array, points: Array) -> Array | None:
    """The affine map from one to the other, if there is one that suits the earlier shape's hulls."""
    move = np.linalg.lstsq(earlier, points[:, :3])[0]
    is_copy = np.abs(earlier @ move - points[:, :3]).max() < _SAME_PLACE and np.linalg.det(move[:3]) > 0
    stretches = np.linalg.svd(move[:3], compute_uv=False)
    return move if is_copy and _LEAST_STRETCH <= stretches.min() <= stretches.max() <= _MOST_STRETCH else None


def _is_closed(corners: Array, tolerance: float) -> bool:
    """Whether no player can get inside. Small holes may stay, and so may a flat underside that was left out."""
    points = weld(corners, np.zeros(len(corners), np.int64))
    edges = np.flatnonzero(open_edges(points))
    starts, ends = at_edges(points, edges), at_edges(points, edges, 1)
    if not len(edges):
        return True
    holes, rim = label_rows(connected(int(points.max()) + 1, starts, ends)[starts]), at_edges(corners, edges)
    low, high = minima(holes, rim), maxima(holes, rim)
    is_underside = high[:, 2] < corners[..., 2].min() + tolerance
    return bool((is_underside | ((high - low).max(axis=1) < _NARROWER_THAN_A_PLAYER)).all())


def hull_around(corners: Array, tolerance: float) -> Array:
    return convex_hull(np.unique(corners.reshape(-1, 3), axis=0), tolerance / 2, THINNEST_HULL)


def box_around(corners: Array, tolerance: float) -> Array:
    """The smallest box among the upright one, and those that lie along an edge of the hull or on one of its faces."""
    hull = hull_around(corners, tolerance / 8)
    fronts = area_normals(hull)
    largest = np.argsort(-np.linalg.norm(fronts, axis=1), kind="stable")[:_FACES_TRIED]
    edges = (np.roll(hull, -1, axis=1) - hull)[largest].reshape(-1, 3)
    ups = np.concatenate([np.tile((0, 0, 1), (len(edges) + 1, 1)), np.repeat(unit_vectors(fronts[largest]), 3, axis=0)])
    sides = unit_vectors(np.cross(ups, np.concatenate([[(1, 0, 0)], edges, edges])))
    frames = np.stack([sides, np.cross(ups, sides), ups], axis=1)[sides.any(axis=1)]
    points = np.unique(corners.reshape(-1, 3), axis=0)
    volumes = np.array([(np.ptp(points @ frame.T, axis=0) + THINNEST_HULL).prod() for frame in frames])
    frame = frames[np.argmax(volumes <= volumes.min() * 1.01)]
    low, high = (points @ frame.T).min(axis=0), (points @ frame.T).max(axis=0)
    distances = np.concatenate([high, np.maximum(-low, THINNEST_HULL - high)])
    box = convex_polygons(np.concatenate([frame, -frame]), distances, np.array([6]))
    return np.asarray(box.points[box.triangles()[0]])
