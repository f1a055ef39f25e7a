"""A convex hull with only as many corners as an error bound asks for."""

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors

_ON_PLANE = 1e-7
_NEXT = np.array([1, 2, 0])
_TETRAHEDRON = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])


def convex_hull(points: Array, error: float, thinnest: float) -> Array:
    """Counter-clockwise triangles, shaped (n, 3, 3), on some of the points. The others lie about `error` outside.

    Points in one plane give a plate that is `thinnest` thick, and points in one line give no triangles.
    """
    first = _widest_triangle(points)
    if first is None:
        return np.empty((0, 3, 3))
    normal = unit_vectors(area_normals(points[None, first]))[0]
    heights = (points - points[first[0]]) @ normal
    if np.ptp(heights) < thinnest / 2:
        points = np.concatenate([points + normal * thinnest / 2, points - normal * thinnest / 2])
        heights = (points - points[first[0]]) @ normal
    apex = int(np.abs(heights).argmax())
    faces = np.append(first if heights[apex] > 0 else first[::-1], apex)[_TETRAHEDRON]
    directions = _directions(points[faces])
    reaches, farthest = _extremes(points, directions)
    used = [*first, apex]
    while True:
        beyond = reaches - (directions @ points[used].T).max(axis=2)
        apex = int(farthest.flat[beyond.argmax()])
        sees = dot(directions[:, 0], points[apex] - points[faces[:, 0]]) > _ON_PLANE
        edges = {(face[corner - 1], face[corner]) for face in faces[sees].tolist() for corner in range(3)}
        cone = np.array(sorted((start, end, apex) for start, end in edges if (end, start) not in edges))
        if beyond.max() <= error or not len(cone):
            break
        used.append(apex)
        added = _directions(points[cone])
        faces, directions, reaches, farthest = (
            np.concatenate([old[~sees], new])
            for old, new in zip(
                (faces, directions, reaches, farthest), (cone, added, *_extremes(points, added)), strict=True
            )
        )
    return np.asarray(points[faces])


def _widest_triangle(points: Array) -> Array | None:
    first = np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()
    offsets = points - points[first]
    second = np.linalg.norm(offsets, axis=1).argmax()
    areas = np.linalg.norm(np.cross(offsets, offsets[second]), axis=1)
    return np.array([first, second, areas.argmax()]) if areas.max() > 1e-4 else None


def _directions(corners: Array) -> Array:
    """Each face's normal, and three directions along it. Beyond the rim of a thin hull, a point is near every plane."""
    edges = corners[:, _NEXT] - corners
    normals = _cross(edges[:, :1], edges[:, 1:2])
    return unit_vectors(np.concatenate([normals, _cross(edges, normals)], axis=1))


def _cross(first: Array, second: Array) -> Array:
    """On a few rows, `np.cross` spends most of its time preparing."""
    turned = first * second.take(_NEXT, axis=-1) - first.take(_NEXT, axis=-1) * second
    return np.asarray(turned.take(_NEXT, axis=-1))


def _extremes(points: Array, directions: Array) -> tuple[Array, Array]:
    """How far the points reach in each direction, and which of them does."""
    reach = directions @ points.T
    return reach.max(axis=2), reach.argmax(axis=2)
