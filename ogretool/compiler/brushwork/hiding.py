"""Finds the sides of brushes that lie wholly within another brush, or against one."""

from collections.abc import Iterator

import numpy as np

from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.compiler.brushwork.solids import Solids
from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, area_normals, dot, expand_ranges, starts_of
from ogretool.geometry.groups import maxima, minima

_TOUCH = 0.02
_PARALLEL = 0.9999
_BATCH = 256


def are_buried(solids: Solids, shaders: SideShaders) -> Array:
    """For each polygon. Of two that are drawn in one place the larger stays, and the wall between two liquids goes."""
    polygons, brushwork = solids.polygons, solids.brushwork
    corners, owners = polygons.triangles()
    areas = np.zeros(len(solids.normals))
    areas[polygons.sides] = np.bincount(owners, np.linalg.norm(area_normals(polygons.points[corners]), axis=1)).round(1)
    covers = shaders.column("blocks_sight")[solids.side_shaders]
    firsts, first_sides = polygons.firsts, brushwork.first_sides

    is_buried = np.zeros(len(polygons.counts), bool)
    for rows, others in _within_boxes(solids):
        counts = brushwork.brushes["side_count"][others]
        pairs, sides = np.repeat(np.arange(len(rows)), counts), expand_ranges(first_sides[others], counts)
        own, sizes = polygons.sides[rows[pairs]], polygons.counts[rows[pairs]]
        check_limit("triangles", int(sizes.sum()), "corners of overlapping brushes")
        planes = np.repeat(sides, sizes)
        points = polygons.points[expand_ranges(firsts[rows[pairs]], sizes)]
        heights = np.maximum.reduceat(dot(points, solids.normals[planes]) - solids.distances[planes], starts_of(sizes))
        is_flush = (heights > -_TOUCH) & (dot(solids.normals[own], solids.normals[sides]) > _PARALLEL)
        gives_way = covers[sides] & ((areas[sides] > areas[own]) | ((areas[sides] == areas[own]) & (sides < own)))
        shows = (heights > _TOUCH) | (is_flush & ~gives_way)
        is_buried[rows[np.bincount(pairs, shows) == 0]] = True
    return is_buried


def _within_boxes(solids: Solids) -> Iterator[tuple[Array, Array]]:
    """Batches of pairs: a polygon, and another brush that could hide it and whose box holds it."""
    polygons = solids.polygons
    of_points = np.repeat(np.arange(len(polygons.counts)), polygons.counts)
    lows, highs = minima(of_points, polygons.points) + _TOUCH, maxima(of_points, polygons.points) - _TOUCH
    order = np.argsort(lows[:, 0], kind="stable")
    for rows in np.array_split(order, len(order) // _BATCH + 1):
        near = np.flatnonzero((solids.lows[:, 0] <= lows[rows, 0].max()) & (solids.highs[:, 0] >= highs[rows, 0].min()))
        own = polygons.solids[rows, None]
        holds = (own != near) & (solids.is_wall[near] | (solids.shaders[own] == solids.shaders[near]))
        for axis in range(3):
            holds &= solids.lows[near, axis] <= lows[rows, axis, None]
            holds &= solids.highs[near, axis] >= highs[rows, axis, None]
        first, second = np.nonzero(holds)
        if len(first):
            yield rows[first], near[second]
