"""The one-sided polygons that block sight, and the planes that they share."""

from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.shapes import WORLD_REACH, Shapes
from ogretool.geometry.arrays import Array, area_normals, unit_vectors

ON_PLANE = 0.1
"""A polygon this near to a plane lies on it."""
SMALLEST_AREA = 0.01

# Leaving out an occluder costs culling and never correctness, so the smallest give way to a bound on the work.
_MOST_OCCLUDERS = 60_000
_NORMAL_STEPS, _DISTANCE_STEPS = 4096, 16
_ALMOST_ONE = float(np.nextafter(np.float32(1), np.float32(0)))


class Occluders(NamedTuple):
    triangles: Array
    areas: Array
    plane_numbers: Array
    planes: Array
    """In pairs: plane `n ^ 1` is the reverse of plane `n`."""


def gather_occluders(shapes: Shapes) -> Occluders:
    faces, sides = shapes.blocks_sight[shapes.faces], shapes.blocks_sight[shapes.side_items]
    corners = np.concatenate([shapes.triangles[faces], shapes.side_triangles[sides]])
    corners = corners[(np.abs(corners) < WORLD_REACH).all(axis=(1, 2))]
    normals = area_normals(corners)
    areas = np.linalg.norm(normals, axis=1) / 2
    largest = np.argsort(-areas, kind="stable")[: min(_MOST_OCCLUDERS, (areas > SMALLEST_AREA).sum())]
    corners = corners[largest]
    numbers, planes = _shared_planes(corners, unit_vectors(normals[largest]))
    return Occluders(corners, areas[largest], numbers, planes)


def _shared_planes(corners: Array, normals: Array) -> tuple[Array, Array]:
    """Triangles come largest first, and each takes the plane of the first that it lies on."""
    is_reversed = normals @ [1, np.e, np.pi] < 0
    own = _storable_planes(np.where(is_reversed[:, None], -normals, normals), corners.mean(axis=1))
    keys = np.rint(own * [_NORMAL_STEPS, _NORMAL_STEPS, _NORMAL_STEPS, _DISTANCE_STEPS]).astype(np.int64)
    _, firsts, groups = np.unique(keys.view("V32").ravel(), return_index=True, return_inverse=True)
    leaders = firsts[groups]
    heights = (corners * own[leaders, None, :3]).sum(axis=2) - own[leaders, 3:]
    leaders = np.where((np.abs(heights) < ON_PLANE / 2).all(axis=1), leaders, np.arange(len(own)))
    used, numbers = np.unique(leaders, return_inverse=True)
    return 2 * numbers + is_reversed, np.stack([own[used], -own[used]], axis=1).reshape(-1, 4)


def _storable_planes(normals: Array, points: Array) -> Array:
    """Planes through the points that the engine will read exactly as they are."""
    normals = np.where(np.abs(normals) < 1e-6, 0, normals).astype(np.float32).astype(np.float64)
    # The engine takes a normal with a component of one for axial, and ignores its other components.
    is_slanted = np.count_nonzero(normals, axis=1, keepdims=True) > 1
    normals = np.where(is_slanted, np.clip(normals, -_ALMOST_ONE, _ALMOST_ONE), normals)
    return np.column_stack([normals, (normals * points).sum(axis=1).astype(np.float32)])
