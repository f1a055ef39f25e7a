"""The planes of convex brushes, in the order that the engine needs: six axial sides, the faces, then bevels.

The engine sweeps a box by pushing each plane outwards. That is exact only with a bevel wherever an edge of the brush
can meet an edge of the box. Every plane here is laid against the brush's points, so none can cut into it.
"""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, starts_of, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows, maxima, minima, rows_by_label
from ogretool.model.level.records import PLANE

THIN_BRUSH_DEPTH = 0.5

_AXIAL_SIDES = np.array([[-1, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]], np.float64)
_ALMOST_ZERO = 0.00025
_TOUCHING = 0.05
_NORMAL_STEPS = 50_000
_FEW_POINTS = 16


@dataclass(frozen=True, slots=True)
class Sides:
    planes: Array
    """`PLANE` records, one brush after another."""
    counts: Array


class Hulls:
    """Points, each of which belongs to one convex hull."""

    def __init__(self, points: Array, owners: Array) -> None:
        distinct = first_rows(label_rows(points, owners))
        self._points = points[distinct[np.argsort(owners[distinct], kind="stable")]]
        self._counts = np.bincount(owners[distinct])
        self._firsts = starts_of(self._counts)
        self.sizes: Array = (maxima(owners, points) - minima(owners, points)).max(axis=1)

    def reach(self, normals: Array, owners: Array) -> Array:
        """How far each owner extends along its normal."""
        result = np.full(len(normals), -np.inf)
        counts = self._counts[owners]
        rows = np.flatnonzero(counts <= _FEW_POINTS)
        for slot in range(_FEW_POINTS):
            rows = rows[counts[rows] > slot]
            result[rows] = np.maximum(result[rows], dot(self._points[self._firsts[owners[rows]] + slot], normals[rows]))
        rows = np.flatnonzero(counts > _FEW_POINTS)
        for own in (rows[group] for group in rows_by_label(owners[rows])):
            points = self._points[self._firsts[owners[own[0]]] :][: counts[own[0]]]
            for batch in np.array_split(own, len(own) // 1024 + 1):
                result[batch] = (normals[batch] @ points.T).max(axis=1)
        return result

    def sides(self, normals: Array, owners: Array, sweeps: Array | None = None) -> Sides:
        """The axial sides, then one side for each distinct normal, of the hulls as dragged along their `sweeps`."""
        count = len(self._counts)
        # Almost axial planes trouble the engine. Straighten those that this moves by next to nothing.
        slight = np.abs(normals) < np.minimum(_ALMOST_ZERO, 2 * _TOUCHING / (self.sizes[owners, None] + 1))
        normals = np.concatenate([np.tile(_AXIAL_SIDES, (count, 1)), unit_vectors(np.where(slight, 0, normals))])
        owners = np.concatenate([np.repeat(np.arange(count), 6), owners])
        kept = first_rows(label_rows(np.rint(normals * _NORMAL_STEPS).astype(np.int32), owners))
        kept = kept[normals[kept].any(axis=1)]
        kept = kept[np.argsort(owners[kept], kind="stable")]
        planes, owners = np.zeros(len(kept), PLANE), owners[kept]
        planes["normal"] = normals[kept]
        normals = planes["normal"].astype(np.float64)
        dragged = 0 if sweeps is None else np.maximum(dot(normals, sweeps[owners]), 0)
        planes["distance"] = self.reach(normals, owners) + dragged
        return Sides(planes, np.bincount(owners))


def box_sides(boxes: Array) -> Sides:
    """One brush for each upright box, given as its least and its greatest corner."""
    hulls = Hulls(boxes.reshape(-1, 3), np.repeat(np.arange(len(boxes)), 2))
    return hulls.sides(np.empty((0, 3)), np.empty(0, np.int64))


def solid_sides(corners: Array, solids: Array) -> Sides:
    """One brush for each convex solid, from its counter-clockwise triangles and the solid of each."""
    starts, owners = corners.reshape(-1, 3), np.repeat(solids, 3)
    hulls = Hulls(starts, owners)
    bevels = _across_axes((np.roll(corners, -1, axis=1) - corners).reshape(-1, 3))
    # Each edge comes once in either direction, so both signs of a bevel are tried.
    edges, axes = np.nonzero(np.count_nonzero(bevels, axis=2) > 1)
    bevels = bevels[edges, axes]
    touching = hulls.reach(bevels, owners[edges]) - dot(bevels, starts[edges]) < _TOUCHING
    normals = np.concatenate([unit_vectors(area_normals(corners)), bevels[touching]])
    return hulls.sides(normals, np.concatenate([solids, owners[edges[touching]]]))


def polygon_sides(starts: Array, ends: Array, polygons: Array, fronts: Array) -> Sides:
    """A thin brush behind each convex polygon, from its counter-clockwise edges, their polygon and its normal."""
    count = len(fronts)
    # Thickness along an axis adds no edge that would need bevels of its own.
    depth_axes = np.eye(3)[np.abs(fronts).argmax(axis=1)]
    sweeps = -THIN_BRUSH_DEPTH * np.sign(fronts) * depth_axes
    bevels = _across_axes(ends - starts)
    outwards = np.cross(unit_vectors(ends - starts), fronts[polygons])
    bevels *= np.sign(np.round(dot(bevels, outwards[:, None]), 6))[..., None]
    normals = np.concatenate([fronts, -fronts, bevels.reshape(-1, 3)])
    owners = np.concatenate([np.arange(count), np.arange(count), np.repeat(polygons, 3)])
    return Hulls(np.concatenate([starts, ends]), np.tile(polygons, 2)).sides(normals, owners, sweeps)


def _across_axes(edges: Array) -> Array:
    """For each edge and axis, the unit vector at right angles to both; zero where they run alike."""
    across = np.cross(unit_vectors(edges)[:, None], np.eye(3))
    return unit_vectors(np.where(np.abs(across) < 1e-6, 0, across))
