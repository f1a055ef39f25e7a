"""The loose triangles that every stage works from, and how they hang together."""

from enum import IntEnum

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.adjacency import SharedEdges, at_edges
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.cutting import cut_triangles
from ogretool.geometry.groups import connected, first_rows, maxima, sums

TRIANGLE = np.dtype(
    [
        # World space in level axes, but still counter-clockwise.
        ("corners", "f8", (3, 3)),
        ("normals", "f4", (3, 3)),
        ("uvs", "f4", (3, 2)),
        ("second_uvs", "f4", (3, 2)),
        ("colours", "f4", (3, 4)),
        ("front", "f8", 3),
        ("finish", "i4"),
        ("object", "i4"),
        ("model", "i4"),
        ("drawn", "?"),
        ("casts_shadow", "?"),
        ("contents", "u4"),
        ("surface", "u4"),
        ("fit", "u1"),
    ],
    align=True,
)
_PER_CORNER = ("corners", "normals", "uvs", "second_uvs", "colours")

FLATNESS = 0.1
"""How far a corner may lie from the plane of its flat region."""
_SMOOTH = 0.99


class Fit(IntEnum):
    """How closely collision follows a mesh."""

    AUTO = 0
    EXACT = 1
    HULL = 2
    BOX = 3


def smooth_edges(triangles: Array, shared: SharedEdges) -> SharedEdges:
    """Those across which the shading runs on without a crease."""
    normals = triangles["normals"]
    at_start = dot(at_edges(normals, shared.first), at_edges(normals, shared.second, 1))
    at_end = dot(at_edges(normals, shared.first, 1), at_edges(normals, shared.second))
    return shared.where(np.minimum(at_start, at_end) > _SMOOTH)


def plane_of_groups(labels: Array, corners: Array) -> tuple[Array, Array]:
    """The mean normal of each group of triangles, and whether the group is flat."""
    normals = unit_vectors(sums(labels, area_normals(corners)))
    heights = dot(corners - corners[first_rows(labels), 0][labels, None], normals[labels, None])
    return normals, maxima(labels, np.abs(heights).max(axis=1)) <= FLATNESS


def flat_regions(triangles: Array, shared: SharedEdges) -> Array:
    """Label the triangles that hang together in one plane."""
    corners, fronts = triangles["corners"], triangles["front"]
    first, second = shared.triangles
    across = at_edges(corners, shared.second, 2) - at_edges(corners, shared.first, 2)
    # A sliver's own normal is unsure, so either triangle's plane will do.
    bend = np.minimum(np.abs(dot(across, fronts[first])), np.abs(dot(across, fronts[second])))
    joined = (dot(fronts[first], fronts[second]) > 0.999) & (bend < 0.02)
    # Small bends can add up to a hill. Such a region tries again with less tolerance, and then falls apart.
    joined &= _is_flat(corners, first, second, joined) | (bend < 0.0005)
    joined &= _is_flat(corners, first, second, joined)
    return connected(len(triangles), first[joined], second[joined])


def _is_flat(corners: Array, first: Array, second: Array, joined: Array) -> Array:
    """For each shared edge, whether the region that `joined` makes around it is flat."""
    labels = connected(len(corners), first[joined], second[joined])
    result: Array = plane_of_groups(labels, corners)[1][labels[first]]
    return result


def edge_lengths(corners: Array) -> Array:
    result: Array = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    return result


def split_long_edges(triangles: Array, longest: float) -> Array:
    """Halve edges until none is longer. Both triangles at an edge halve it alike, so no crack opens."""
    done: list[Array] = []
    while len(triangles):
        check_limit(
            "triangles", len(triangles) + sum(len(each) for each in done), "triangles, once cut to lightmap size,"
        )
        lengths = edge_lengths(triangles["corners"])
        too_long = lengths.max(axis=1) > longest
        done.append(triangles[~too_long])
        start = lengths[too_long].argmax(axis=1)
        end, rows = (start + 1) % 3, 2 * np.arange(len(start))
        triangles = np.repeat(triangles[too_long], 2)
        for name in _PER_CORNER:
            values = triangles[name]
            values[rows, end] = values[rows + 1, start] = (values[rows, start] + values[rows, end]) / 2
        triangles["normals"] = unit_vectors(triangles["normals"])
    return np.concatenate([triangles, *done])


def cut_at(triangles: Array, heights: Array) -> Array:
    """Cut triangles in two where the heights of their corners pass through zero."""
    rows, weights = cut_triangles(heights)
    parts: Array = triangles[rows]
    for name in _PER_CORNER:
        parts[name] = weights @ parts[name]
    parts["normals"] = unit_vectors(parts["normals"])
    return parts


def turned_over(triangles: Array) -> Array:
    """Copies that face the other way. The first corner stays first: the light finds a point on a back by that."""
    backs = triangles.copy()
    for name in _PER_CORNER:
        backs[name] = triangles[name][:, [0, 2, 1]]
    backs["normals"], backs["front"] = -backs["normals"], -backs["front"]
    return backs
