"""How the texture lies on each brush side. A level says so only through the faces that were cut from the side."""

from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, dot, expand_ranges, starts_of, unit_vectors
from ogretool.model.level import Level
from ogretool.model.level.brushes import Polygons
from ogretool.model.level.records import FaceType

_ON_SIDE = 0.25
_SAME_FACING = 0.99
_SMALLEST_AREA = 0.01


class Triangles(NamedTuple):
    indices: Array
    faces: Array
    corners: Array
    normals: Array
    """As long as twice the area."""

    def only(self, rows: Array) -> "Triangles":
        return Triangles(*(column[rows] for column in self))


def flat_triangles(level: Level, is_wanted: Array) -> Triangles:
    """Those with an area, of the wanted faces that are drawn and no patches."""
    is_flat = level.is_drawn & (level.faces["type"] != FaceType.PATCH)
    indices, faces = level.face_triangles(np.flatnonzero(is_flat & is_wanted))
    corners = np.nan_to_num(level.vertices["position"]).astype(np.float64).take(indices, axis=0)
    normals = -area_normals(corners)
    return Triangles(indices, faces, corners, normals).only(dot(normals, normals) > (2 * _SMALLEST_AREA) ** 2)


class Sides:
    """The polygons of a level's brushes, with their planes."""

    def __init__(self, polygons: Polygons, planes: Array) -> None:
        self._polygons, self._planes = polygons, planes
        self._low = np.minimum.reduceat(polygons.points, polygons.firsts) - _ON_SIDE
        self._high = np.maximum.reduceat(polygons.points, polygons.firsts) + _ON_SIDE

    def under(
        self, triangles: Triangles, triangle_groups: Array, groups: Array, facing: int = 1
    ) -> tuple[Array, Array]:
        """Pairs of a side and a triangle of its group that lies on it. With `facing` -1, back to back."""
        centres = triangles.corners.sum(axis=1) / 3
        sides, found = self._in_boxes(groups, centres, triangle_groups)
        along = facing * dot(self._planes["normal"][sides], unit_vectors(triangles.normals)[found])
        sides, found = sides[along > _SAME_FACING], found[along > _SAME_FACING]
        lies_on = _on_polygons(centres[found], sides, self._polygons, self._planes)
        return sides[lies_on], found[lies_on]

    def _in_boxes(self, groups: Array, points: Array, point_groups: Array) -> tuple[Array, Array]:
        """Pairs of a side and a point of its group within its box. Each is sought along the box's thinnest axis."""
        low, high = self._low, self._high
        thinnest, pairs = np.where(np.isin(groups, point_groups), (high - low).argmin(axis=1), -1), []
        for axis in range(3):
            # Complex numbers sort by their real part, and then by the other.
            keys, sides = point_groups + 1j * points[:, axis], np.flatnonzero(thinnest == axis)
            order = np.argsort(keys)
            first, end = (np.searchsorted(keys[order], groups[sides] + 1j * each[sides, axis]) for each in (low, high))
            check_limit("triangles", int((end - first).sum()) // 4, "pairs of sides and triangles (in fours)")
            sides, found = np.repeat(sides, end - first), order[expand_ranges(first, end - first)]
            for other in {0, 1, 2} - {axis}:
                along = points[:, other][found]
                within = (low[:, other][sides] <= along) & (along <= high[:, other][sides])
                sides, found = sides[within], found[within]
            pairs.append((sides, found))
        sides, found = map(np.concatenate, zip(*pairs, strict=True))
        return sides, found


def recover_alignment(level: Level, triangles: Triangles, sides: Array, found: Array) -> tuple[Array, Array]:
    """From pairs of a side and a triangle on it: each of those sides, and its projection in repeats."""
    # The largest triangle is the least upset by rounding.
    order = np.argsort(-dot(triangles.normals, triangles.normals)[found], kind="stable")
    aligned, largest = np.unique(sides[order], return_index=True)
    best = triangles.only(found[order][largest])
    uvs = np.nan_to_num(level.vertices["uv"][best.indices]).astype(np.float64)
    return aligned, _projections(best.corners, uvs, best.normals)


def _on_polygons(points: Array, sides: Array, polygons: Polygons, planes: Array) -> Array:
    """Whether each point is on the plane of its side, and within that side's brush."""
    normals, distances = planes["normal"].astype(np.float64), planes["distance"]
    side_counts, solids = np.bincount(polygons.solids), polygons.solids[sides]
    owners = np.repeat(np.arange(len(sides)), side_counts[solids])
    others = expand_ranges(starts_of(side_counts)[solids], side_counts[solids])
    is_outside = dot(normals.take(others, axis=0), points.take(owners, axis=0)) - distances[others] > _ON_SIDE
    result: Array = dot(normals[sides], points) - distances[sides] > -_ON_SIDE
    result[owners[is_outside]] = False
    return result


def _projections(corners: Array, uvs: Array, normals: Array) -> Array:
    """The one that fits each triangle, and does not change along its normal."""
    edges = corners[:, 1:] - corners[:, :1]
    duals = np.stack([np.cross(normals, edges[:, 1]), np.cross(edges[:, 0], normals)], axis=1)
    rows = (uvs[:, 1:] - uvs[:, :1]).swapaxes(1, 2) @ duals / dot(normals, normals)[:, None, None]
    return np.dstack([rows, uvs[:, 0] - dot(rows, corners[:, :1])])
