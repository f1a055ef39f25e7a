"""Normals and tangents for each corner of some triangles, shared by the corners of a smooth fan."""

import numpy as np

from ogretool.geometry.adjacency import SharedEdges, find_shared_edges
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import connected, first_rows, sums
from ogretool.geometry.transform import UP

_ANGLE_SLACK = 1e-6


def smooth_fans(corners: Array, points: Array, degrees: float) -> Array:
    """A label for each corner, shared across the edges at which faces meet at `degrees` or less.

    `corners` are positions shaped (n, 3, 3), and `points` says which of them lie in one place.
    """
    faces = unit_vectors(area_normals(corners))
    edges = find_shared_edges(points)
    first, second = (faces[each] for each in edges.triangles)
    has_area = first.any(axis=1) & second.any(axis=1)
    is_smooth = dot(first, second) >= np.cos(np.radians(degrees)) - _ANGLE_SLACK
    return _borrowed(_fans(points.size, edges.where(has_area & is_smooth)), ~faces.any(axis=1).repeat(3), points)


def fan_normals(corners: Array, fans: Array) -> Array:
    """Each corner's normal: the mean of the faces of its fan, weighted by their angles there."""
    faces = unit_vectors(area_normals(corners)).repeat(3, axis=0)
    weighted = faces * _angles(*_sides(corners))[:, None]
    return _or_else(_or_else(unit_vectors(sums(fans, weighted).round(12))[fans], faces), np.array(UP))


def corner_tangents(corners: Array, normals: Array, uvs: Array, vertices: Array) -> Array:
    """MikkTSpace's tangent of each corner, as rows of x, y, z and the sign of the bitangent.

    All are shaped (n, 3, ...). `vertices` labels the corners that are equal in the other three. V runs down the
    image, and `cross(normal, tangent) * sign` points up it, as both OGRE and glTF have it.
    """
    along, across = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    (u1, v1), (u2, v2) = (uvs[:, 1] - uvs[:, 0]).T, (uvs[:, 2] - uvs[:, 0]).T
    turns = np.sign(u1 * v2 - u2 * v1) * np.cross(along, across).any(axis=1)
    faces = (along * v2[:, None] - across * v1[:, None]) * turns[:, None]

    normals = unit_vectors(normals.reshape(-1, 3))
    angles = _angles(*(_flattened(side, normals) for side in _sides(corners)))
    fans = _fans(vertices.size, find_shared_edges(vertices).within(turns))
    tangents = unit_vectors(sums(fans, _flattened(faces.repeat(3, axis=0), normals) * angles[:, None]))[fans]
    rows = np.column_stack([tangents, np.where(turns > 0, -1.0, 1.0).repeat(3)])
    rows = _borrowed(rows, dot(tangents, tangents) == 0, vertices)
    rows[:, :3] = _or_else(rows[:, :3], perpendiculars(normals))
    return rows


def perpendiculars(normals: Array) -> Array:
    """Some unit vector at right angles to each unit normal."""
    return _flattened(np.eye(3)[np.abs(normals).argmin(axis=1)], normals)


def _fans(corner_count: int, edges: SharedEdges) -> Array:
    """Label the corners that these edges join."""
    ends = [edge - edge % 3 + (edge + 1) % 3 for edge in (edges.second, edges.first)]
    return connected(corner_count, np.concatenate([edges.first, edges.second]), np.concatenate(ends))


def _borrowed(values: Array, lacking: Array, labels: Array) -> Array:
    """The corners of a triangle without area take their values from another corner with the same label."""
    labels, sound_first = labels.ravel(), np.argsort(lacking, kind="stable")
    lenders = sound_first[first_rows(labels[sound_first])[labels]]
    result: Array = values[np.where(lacking, lenders, np.arange(len(labels)))]
    return result


def _sides(corners: Array) -> tuple[Array, Array]:
    """The two edges that leave each corner."""
    return (corners[:, [1, 2, 0]] - corners).reshape(-1, 3), (corners[:, [2, 0, 1]] - corners).reshape(-1, 3)


def _angles(first: Array, second: Array) -> Array:
    result: Array = np.arccos(np.clip(dot(unit_vectors(first), unit_vectors(second)), -1, 1))
    return result


def _flattened(vectors: Array, normals: Array) -> Array:
    return unit_vectors(vectors - normals * dot(vectors, normals)[:, None])


def _or_else(vectors: Array, spare: Array) -> Array:
    return np.where(vectors.any(axis=1, keepdims=True), vectors, spare)
