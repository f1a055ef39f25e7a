"""What is behind a surface: a place to be, or a solid. Blender makes every material two-sided, also a crate's."""

from collections.abc import Sequence

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.triangles import FLATNESS
from ogretool.geometry.adjacency import label_pieces, weld
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import sums
from ogretool.geometry.rays import RayTracer

_PATHS = 8192
_STEPS = 8
_SHORT_OF_THE_WALL = 0.25


def seen_from_behind(triangles: Array, blocks: Array, finishes: Sequence[Finish], viewpoints: Array) -> Array:
    """The two-sided pieces whose back a ray meets as it bounces about, from the viewpoints and from above.

    `blocks` marks the triangles that stop those rays.
    """
    two_sided: Array = np.array([finish.two_sided for finish in finishes], bool)[triangles["finish"]]
    rows = np.flatnonzero(blocks)
    if not two_sided[rows].any():
        return np.zeros(len(triangles), bool)
    random, corners = np.random.default_rng(0), triangles["corners"][rows]
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    points = random.uniform((*low[:2], high[2] + 1), high + 1, (_PATHS, 3))
    if len(viewpoints):
        points[_PATHS // 4 :] = np.resize(viewpoints, points[_PATHS // 4 :].shape)
    tracer, met = RayTracer(corners), np.zeros(len(triangles), bool)
    leaving = np.zeros_like(points)
    for _ in range(_STEPS):
        directions = unit_vectors(leaving + unit_vectors(random.normal(size=points.shape)))
        hits = tracer.nearest(points, directions)
        found = hits.triangle >= 0
        ends, behind = rows[hits.triangle[found]], hits.from_behind[found]
        met[ends[behind]] = True
        # A ray that leaves the scene, or that grazes a corner, tries again from where it was.
        points[found] += directions[found] * (hits.distance[found, None] - _SHORT_OF_THE_WALL).clip(min=0)
        leaving[found] = triangles["front"][ends] * np.where(behind, -1, 1)[:, None]
    own = np.flatnonzero(two_sided)
    pieces = label_pieces(weld(triangles["corners"][own], triangles["object"][own]))
    two_sided[own] = (np.bincount(pieces, met[own]) > 0)[pieces]
    return two_sided


def enclose_something(triangles: Array) -> Array:
    """Which belong to a piece with a volume behind it. A crate has one, even without a bottom; a sheet has none."""
    if not len(triangles):
        return np.zeros(0, bool)
    corners = triangles["corners"]
    pieces = label_pieces(weld(corners, triangles["object"]))
    normals, centres = area_normals(corners), corners.mean(axis=1)
    middles = sums(pieces, centres) / np.bincount(pieces)[:, None]
    volumes = np.bincount(pieces, dot(normals, centres - middles[pieces]))
    result: Array = (volumes > FLATNESS * np.bincount(pieces, np.linalg.norm(normals, axis=1)))[pieces]
    return result
