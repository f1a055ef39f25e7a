"""A convex hull with only as many corners as an error bound asks for."""

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors

_ON_PLANE = 1e-7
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
    while (farthest := _farthest_outside(points, faces, error)) is not None:
        corners = points[faces]
        sees = dot(unit_vectors(area_normals(corners)), points[farthest] - corners[:, 0]) > _ON_PLANE
        edges = {(face[corner - 1], face[corner]) for face in faces[sees].tolist() for corner in range(3)}
        cone = sorted((start, end, farthest) for start, end in edges if (end, start) not in edges)
        if not cone:
            break
        faces = np.concatenate([faces[~sees], cone])
    return np.asarray(points[faces])


def _widest_triangle(points: Array) -> Array | None:
    first = np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()
    offsets = points - points[first]
    second = np.linalg.norm(offsets, axis=1).argmax()
    areas = np.linalg.norm(np.cross(offsets, offsets[second]), axis=1)
    return np.array([first, second, areas.argmax()]) if areas.max() > 1e-4 else None


def _farthest_outside(points: Array, faces: Array, error: float) -> int | None:
    """Beyond the rim of a thin hull, a point is near every face's plane. So look along the faces as well."""
    corners = points[faces]
    normals = area_normals(corners)
    along = np.cross(np.roll(corners, -1, axis=1) - corners, normals[:, None]).reshape(-1, 3)
    reach = unit_vectors(np.concatenate([normals, along])) @ points.T
    beyond = reach.max(axis=1) - reach[:, np.unique(faces)].max(axis=1)
    return int(reach[beyond.argmax()].argmax()) if beyond.max() > error else None
