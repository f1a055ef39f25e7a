"""The loose triangles that every stage works from, and how they hang together."""

from dataclasses import dataclass

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import connected, first_rows, label_rows, maxima, sums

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
    ],
    align=True,
)
_PER_CORNER = ("corners", "normals", "uvs", "second_uvs", "colours")

FLATNESS = 0.1
"""How far a corner may lie from the plane of its flat region."""
_WELD_STEPS = 1024
_MOST_AT_AN_EDGE = 8
_SMOOTH = 0.99


@dataclass(frozen=True, slots=True)
class Joints:
    """Pairs of edges that run against each other between the same two points. Edge `3t + c` leaves corner `c`."""

    first: Array
    second: Array

    @property
    def triangles(self) -> tuple[Array, Array]:
        return self.first // 3, self.second // 3

    def where(self, keep: Array) -> "Joints":
        return Joints(self.first[keep], self.second[keep])

    def within(self, labels: Array) -> "Joints":
        """Those between triangles of one label."""
        return self.where(labels[self.first // 3] == labels[self.second // 3])


def at_edges(per_corner: Array, edges: Array, step: int = 0) -> Array:
    """The values where some edges start; with `step` 1, where they end; with 2, at the opposite corner."""
    result: Array = per_corner[edges // 3, (edges + step) % 3]
    return result


def weld(corners: Array, groups: Array) -> Array:
    """A number for each corner, shared by those of one group that lie in the same place."""
    places = np.rint(corners.reshape(-1, 3) * _WELD_STEPS).astype(np.int64)
    return label_rows(places, np.repeat(groups, 3)).reshape(-1, 3)


def find_joints(points: Array) -> Joints:
    """From the result of `weld`."""
    starts, ends = points.ravel(), np.roll(points, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * starts.size + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    firsts, seconds = [], []
    for gap in range(1, _MOST_AT_AN_EDGE):
        same = keys[order[:-gap]] == keys[order[gap:]]
        firsts.append(order[:-gap][same])
        seconds.append(order[gap:][same])
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    return Joints(first, second).where(starts[first] != starts[second])


def smooth_joints(triangles: Array, joints: Joints) -> Joints:
    """Those across which the shading runs on without a crease."""
    normals = triangles["normals"]
    at_start = dot(at_edges(normals, joints.first), at_edges(normals, joints.second, 1))
    at_end = dot(at_edges(normals, joints.first, 1), at_edges(normals, joints.second))
    return joints.where(np.minimum(at_start, at_end) > _SMOOTH)


def plane_of_groups(labels: Array, corners: Array) -> tuple[Array, Array]:
    """The mean normal of each group of triangles, and whether the group is flat."""
    normals = unit_vectors(sums(labels, area_normals(corners)))
    heights = dot(corners - corners[first_rows(labels), 0][labels, None], normals[labels, None])
    return normals, maxima(labels, np.abs(heights).max(axis=1)) <= FLATNESS


def flat_regions(triangles: Array, joints: Joints) -> Array:
    """Label the triangles that hang together in one plane."""
    corners, fronts = triangles["corners"], triangles["front"]
    first, second = joints.triangles
    across = at_edges(corners, joints.second, 2) - at_edges(corners, joints.first, 2)
    # A sliver's own normal is unsure, so either triangle's plane will do.
    bend = np.minimum(np.abs(dot(across, fronts[first])), np.abs(dot(across, fronts[second])))
    joined = (dot(fronts[first], fronts[second]) > 0.999) & (bend < 0.02)
    # Small bends can add up to a hill. Such a region tries again with less tolerance, and then falls apart.
    joined &= _is_flat(corners, first, second, joined) | (bend < 0.0005)
    joined &= _is_flat(corners, first, second, joined)
    return connected(len(triangles), first[joined], second[joined])


def _is_flat(corners: Array, first: Array, second: Array, joined: Array) -> Array:
    """For each joint, whether the region that `joined` makes around it is flat."""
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
