"""How the texture lies on each brush side. A level says so only through the faces that were cut from the side."""

from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, dot, expand_ranges, starts_of
from ogretool.model.level import Level
from ogretool.model.level.brushes import Polygons
from ogretool.model.level.records import FaceType

_ON_SIDE = 0.25
_SAME_FACING = 0.99
_SMALLEST_AREA = 0.01


class Alignment(NamedTuple):
    sides: Array
    """The polygons that a triangle was found on."""
    projections: Array
    """For each of them, in repeats."""
    loose_triangles: int
    """How many lie on no side."""


class _Triangles(NamedTuple):
    corners: Array
    uvs: Array
    normals: Array
    """As long as twice the area."""
    groups: Array


def recover_alignment(level: Level, polygons: Polygons, planes: Array, groups: Array, face_groups: Array) -> Alignment:
    """`planes` and `groups` are those of the polygons. A face can only have come from a side of its own group."""
    triangles = _triangles(level, face_groups)
    centres, areas = triangles.corners.mean(axis=1), np.linalg.norm(triangles.normals, axis=1)
    sides, found = _in_boxes(polygons, groups, centres, triangles.groups)
    faces_alike = dot(planes["normal"][sides], triangles.normals[found]) > _SAME_FACING * areas[found]
    sides, found = sides[faces_alike], found[faces_alike]
    lies_on = _on_polygons(centres[found], sides, polygons, planes)
    sides, found = sides[lies_on], found[lies_on]
    # The largest triangle is the least upset by rounding.
    order = np.argsort(-areas[found], kind="stable")
    aligned, largest = np.unique(sides[order], return_index=True)
    best = found[order][largest]
    projections = _projections(triangles.corners[best], triangles.uvs[best], triangles.normals[best])
    return Alignment(aligned, projections, len(centres) - len(np.unique(found)))


def _triangles(level: Level, face_groups: Array) -> _Triangles:
    is_flat = level.is_drawn & (level.faces["type"] != FaceType.PATCH) & (face_groups >= 0)
    indices, faces = level.face_triangles(np.flatnonzero(is_flat))
    corners, uvs = (np.nan_to_num(level.vertices[name]).astype(np.float64)[indices] for name in ("position", "uv"))
    normals = -area_normals(corners)
    kept = np.linalg.norm(normals, axis=1) > 2 * _SMALLEST_AREA
    return _Triangles(corners[kept], uvs[kept], normals[kept], face_groups[faces[kept]])


def _in_boxes(polygons: Polygons, groups: Array, points: Array, point_groups: Array) -> tuple[Array, Array]:
    """Pairs of a polygon and a point of its group within its box. Each is sought along the box's thinnest axis."""
    low = np.minimum.reduceat(polygons.points, polygons.firsts) - _ON_SIDE
    high = np.maximum.reduceat(polygons.points, polygons.firsts) + _ON_SIDE
    thinnest, pairs = (high - low).argmin(axis=1), []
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
