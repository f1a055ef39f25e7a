"""Finds the closed, convex pieces among triangles. Each can be one brush as it is."""

from collections.abc import Iterator

import numpy as np

from ogretool.compiler.brushes.hulls import Hulls
from ogretool.geometry.adjacency import label_pieces, weld
from ogretool.geometry.arrays import Array, area_normals, dot, starts_of
from ogretool.geometry.groups import first_rows, label_rows, maxima, minima

_MOST_TRIANGLES = 4096
_DEEPEST_DENT = 0.05
_THINNEST = 0.001
_ROOM_FOR_A_PLAYER = 15


def convex_solids(triangles: Array, groups: Array, keep_hollow: Array) -> Array:
    """A label for each triangle of a solid, and -1 for the rest. No solid holds one of the points `keep_hollow`."""
    points = weld(triangles["corners"], groups)
    pieces = label_pieces(points)
    twists = _twists(points)
    solids = np.full(len(triangles), -1)
    # Boxes that touch within one mesh hang together, but are told apart by their order in the file.
    for shells in (pieces, *_closed_runs(pieces, twists)):
        twist = np.zeros(shells.max() + 1, np.uint64)
        np.add.at(twist, shells, twists)
        closed = (twist == 0) & (np.bincount(shells) <= _MOST_TRIANGLES)
        rows = np.flatnonzero(closed[shells] & (solids < 0))
        if len(rows):
            labels = label_rows(shells[rows])
            convex = _are_solid(triangles[rows], labels, keep_hollow)[labels]
            solids[rows[convex]] = solids.max() + 1 + label_rows(labels[convex])
    return solids


def _twists(points: Array) -> Array:
    """A number for each triangle. They add up to zero over a set in which every edge has one running against it."""
    left, right = np.random.default_rng(0).integers(0, 1 << 64, (2, points.max() + 1), np.uint64)
    ends = np.roll(points, -1, axis=1)
    result: Array = (left[points] * right[ends] - left[ends] * right[points]).sum(axis=1)
    return result


def _closed_runs(pieces: Array, twists: Array) -> Iterator[Array]:
    """Two ways to cut each piece, in file order, where the running sum of twists says that a shell may end.

    The first cuts where it is back at its start. The second, wherever it repeats, copes with open sheets in between.
    """
    order = np.argsort(pieces, kind="stable")
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(twists[order])])
    at_start = running[starts_of(np.bincount(pieces))][pieces[order]]
    _, values, counts = np.unique(running, return_inverse=True, return_counts=True)
    for cuts in (running[:-1] == at_start, counts[values[:-1]] > 1):
        runs = np.empty(len(order), np.int64)
        runs[order] = np.cumsum(cuts)
        yield label_rows(pieces, runs)


def _are_solid(triangles: Array, shells: Array, keep_hollow: Array) -> Array:
    """Which closed shells face outwards, are convex, and have no room for a player around any of some points."""
    corners, fronts = triangles["corners"], triangles["front"]
    hulls = Hulls(corners.reshape(-1, 3), np.repeat(shells, 3))
    distances = dot(fronts, corners[:, 0])
    areas = np.linalg.norm(area_normals(corners), axis=1)
    heights = distances - dot(fronts, corners[first_rows(shells), 0][shells])
    thickness = np.bincount(shells, areas * heights) / np.bincount(shells, areas) / 3
    # On a thin, wide piece, a plane that is a little off means an outline that is far off.
    tolerance = np.minimum(_DEEPEST_DENT, 2 * thickness / hulls.sizes)
    solid: Array = (thickness > _THINNEST) & (maxima(shells, hulls.reach(fronts, shells) - distances) < tolerance)
    for point in keep_hollow:
        solid &= minima(shells, distances - fronts @ point) < _ROOM_FOR_A_PLAYER
    return solid
