"""Joins triangles into convex polygons. Each gets a thin brush behind it."""

import heapq
import math

import numpy as np

from ogretool.compiler.brushes.hulls import Hulls
from ogretool.compiler.triangles import flat_regions, plane_of_groups
from ogretool.geometry.adjacency import SharedEdges, at_edges, find_shared_edges, weld
from ogretool.geometry.arrays import Array, dot, unit_vectors
from ogretool.geometry.groups import connected, label_rows, maxima

_Corner = tuple[int, float, float]
"""A point's number, and its place in the plane."""

_STRAIGHT = 0.002
_CONVEX = 0.05
_MOST_CORNERS = 64
_LONGEST_OUTLINE = 4096


def convex_polygons(triangles: Array, groups: Array) -> tuple[Array, Array]:
    """The polygon of each triangle, and the edges that outline the polygons. No polygon spans two groups."""
    points = weld(triangles["corners"], groups)
    shared = find_shared_edges(points)
    regions = flat_regions(triangles, shared)
    normals, _ = plane_of_groups(regions, triangles["corners"])
    rows = np.flatnonzero(~_are_convex(triangles["corners"], regions, normals, _outline(shared, regions))[regions])
    parts = np.zeros(len(triangles), np.int64)
    parts[rows] = _merge(triangles["corners"][rows], points[rows], regions[rows], normals[regions[rows]])
    polygons = label_rows(regions, parts)
    return polygons, _outline(shared, polygons)


def _outline(shared: SharedEdges, labels: Array) -> Array:
    inner = shared.within(labels)
    is_outer = np.ones(3 * len(labels), bool)
    is_outer[inner.first] = is_outer[inner.second] = False
    return np.flatnonzero(is_outer)


def _are_convex(corners: Array, regions: Array, normals: Array, outline: Array) -> Array:
    """A region is convex if none of it lies beyond any edge of its outline."""
    lengths = np.bincount(regions[outline // 3], minlength=len(normals))
    testable = (lengths >= 3) & (lengths <= _LONGEST_OUTLINE)
    outline = outline[testable[regions[outline // 3]]]
    starts, owners = at_edges(corners, outline), regions[outline // 3]
    outwards = unit_vectors(np.cross(at_edges(corners, outline, 1) - starts, normals[owners]))
    beyond = Hulls(starts, owners).reach(outwards, owners) - dot(outwards, starts)
    result: Array = testable & (maxima(owners, beyond, len(normals)) < _CONVEX)
    return result


def _merge(corners: Array, points: Array, regions: Array, normals: Array) -> Array:
    """Label the triangles of each polygon. Neighbours merge, longest edge first, for as long as they stay convex."""
    across = unit_vectors(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    xs, ys = (dot(corners, axis[:, None]).tolist() for axis in (across, np.cross(normals, across)))
    numbers = label_rows(points.ravel(), np.repeat(regions, 3)).reshape(-1, 3).tolist()
    merger = _Merger([list(zip(*each, strict=True)) for each in zip(numbers, xs, ys, strict=True)])
    pairs = np.array(merger.run(), np.int64).reshape(-1, 2)
    return connected(len(corners), pairs[:, 0], pairs[:, 1])


class _Merger:
    def __init__(self, polygons: list[list[_Corner]]) -> None:
        self._polygons = polygons
        self._owners: dict[tuple[_Corner, _Corner], int] = {}
        self._waiting: list[tuple[float, _Corner, _Corner]] = []
        # Points that were welded may differ in their last digits.
        places: dict[int, _Corner] = {}
        for number, polygon in enumerate(polygons):
            polygon[:] = [places.setdefault(corner[0], corner) for corner in polygon]
            self._enter(number)

    def run(self) -> list[tuple[int, int]]:
        """The pairs of polygons that were merged."""
        merges = []
        while self._waiting:
            _, start, end = heapq.heappop(self._waiting)
            left, right = self._owners.get((start, end)), self._owners.get((end, start))
            if left is None or right is None or left == right:
                continue
            merged = _joined(self._polygons[left], self._polygons[right], start, end)
            if merged:
                for edge in _edges(self._polygons[left]) + _edges(self._polygons[right]):
                    self._owners.pop(edge, None)
                self._polygons[left] = merged
                self._enter(left)
                merges.append((left, right))
        return merges

    def _enter(self, number: int) -> None:
        for start, end in _edges(self._polygons[number]):
            self._owners[start, end] = number
            if (end, start) in self._owners:
                heapq.heappush(self._waiting, (-math.dist(start[1:], end[1:]), start, end))


def _edges(polygon: list[_Corner]) -> list[tuple[_Corner, _Corner]]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def _joined(left: list[_Corner], right: list[_Corner], start: _Corner, end: _Corner) -> list[_Corner] | None:
    """The union over a shared edge, less the corners that became straight; None unless it is convex."""
    if len(left) + len(right) > _MOST_CORNERS:
        return None
    merged = []
    for before, corner, after in ((left, start, right), (right, end, left)):
        place = after.index(corner)
        following = (after[place + 1 :] + after[:place])[:-1]
        bulge = _bulge(before[before.index(corner) - 1], corner, following[0])
        if bulge < -_STRAIGHT:
            return None
        merged += [corner, *following] if bulge > _STRAIGHT else following
    return merged if len(merged) >= 3 else None


def _bulge(before: _Corner, corner: _Corner, after: _Corner) -> float:
    """How far a corner stands out from the line between its neighbours."""
    x, y = after[1] - before[1], after[2] - before[2]
    return ((corner[1] - before[1]) * y - (corner[2] - before[2]) * x) / (math.hypot(x, y) or 1)
