"""The polygons of convex solids that are given as planes, all worked out at once."""

from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of, unit_vectors
from ogretool.model.level import Level

_WORLD_REACH = 2.0**19
_ON_PLANE = 0.005
_SMALLEST_AREA = 0.01
_SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
_AXIAL_NORMALS = np.kron(np.eye(3), [[-1.0], [1.0]])
# For each side of a box, in a brush's order, which of the six distances each corner's x, y and z come from.
_BOX_CORNERS = np.array(
    [
        [[0, 2, 4], [0, 2, 5], [0, 3, 5], [0, 3, 4]],
        [[1, 2, 4], [1, 3, 4], [1, 3, 5], [1, 2, 5]],
        [[0, 2, 4], [1, 2, 4], [1, 2, 5], [0, 2, 5]],
        [[0, 3, 4], [0, 3, 5], [1, 3, 5], [1, 3, 4]],
        [[0, 2, 4], [0, 3, 4], [1, 3, 4], [1, 2, 4]],
        [[0, 2, 5], [1, 2, 5], [1, 3, 5], [0, 3, 5]],
    ]
)


class Polygons(NamedTuple):
    """Counter-clockwise from outside, in the order of their sides. A bevel, which has no area, has none."""

    points: Array
    """float64 rows: every polygon's corners, one polygon after another."""
    counts: Array
    sides: Array
    solids: Array

    @property
    def firsts(self) -> Array:
        return starts_of(self.counts)

    def triangles(self) -> tuple[Array, Array]:
        """Fans, as (n, 3) rows into `points`, and the polygon of each."""
        owners = np.repeat(np.arange(len(self.counts)), self.counts - 2)
        second = expand_ranges(self.firsts + 1, self.counts - 2)
        return np.stack([self.firsts[owners], second, second + 1], axis=1), owners


def brush_polygons(level: Level, brushes: Array) -> Polygons:
    """The polygons of some brushes. `sides` index the level's brush sides, and `solids` its brushes."""
    records = level.brushes[brushes]
    check_limit("triangles", int(records["side_count"].sum(dtype=np.int64)), "brush sides")
    sides = expand_ranges(records["first_side"], records["side_count"])
    planes = level.planes.take(level.brush_sides["plane"][sides])
    found = convex_polygons(planes["normal"], planes["distance"], records["side_count"])
    return Polygons(found.points, found.counts, sides[found.sides], np.asarray(brushes)[found.solids])


def convex_polygons(normals: Array, distances: Array, side_counts: Array) -> Polygons:
    """The polygons of solids that each take their next `side_counts` outward planes."""
    side_counts = side_counts.astype(np.int64)
    check_limit("triangles", int((side_counts**2).sum()) // 16, "pairs of brush sides (in sixteens)")
    with np.errstate(invalid="ignore"):
        planes = np.column_stack([normals, distances]).astype(np.float64)
    planes[~np.isfinite(planes).all(axis=1)] = 0
    solids = np.repeat(np.arange(len(side_counts)), side_counts)
    firsts = starts_of(side_counts)[solids]
    points, done = _starting_squares(planes, side_counts)
    points, owners = _clip_to_solids(points, planes, firsts + done, firsts + side_counts[solids])

    counts = np.bincount(owners, minlength=len(planes))
    starts = starts_of(counts)
    sides = np.flatnonzero(counts >= 3)
    seconds = expand_ranges(starts[sides] + 1, counts[sides] - 2)
    fanned = owners[seconds]
    first, second, third = (points.take(rows, axis=0) for rows in (starts[fanned], seconds, seconds + 1))
    fans = dot(np.cross(second - first, third - first), planes.take(fanned, axis=0)[:, :3])
    kept = np.bincount(fanned, fans, len(planes)) > 2 * _SMALLEST_AREA
    return Polygons(points.compress(kept[owners], axis=0), counts[kept], np.flatnonzero(kept), solids[kept])


def _starting_squares(planes: Array, side_counts: Array) -> tuple[Array, Array]:
    """A square on each plane, and how many of its solid's first planes are already known not to cut it."""
    squares = np.empty((len(planes), 4, 3))
    done = np.zeros(len(planes), np.int64)
    # A brush's first six sides are its box, and most brushes have no more.
    axial = starts_of(side_counts)[side_counts >= 6, None] + np.arange(6)
    axial = axial[(planes[axial, :3] == _AXIAL_NORMALS).all(axis=(1, 2))]
    limits = planes[axial, 3] * [-1, 1, -1, 1, -1, 1] + 0.0
    is_box = (limits[:, 1::2] >= limits[:, ::2]).all(axis=1)
    squares[axial[is_box]] = limits[is_box][:, _BOX_CORNERS]
    done[axial[is_box]] = 6

    rest = done == 0
    normals = planes[rest, :3]
    across = unit_vectors(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    axes = np.stack([across, np.cross(normals, across)], axis=1)
    squares[rest] = (normals * planes[rest, 3:])[:, None] + _WORLD_REACH * _SQUARE @ axes
    return squares.reshape(-1, 3), done


def _clip_to_solids(points: Array, planes: Array, cutters: Array, ends: Array) -> tuple[Array, Array]:
    """Clip each side's square by planes `cutters` up to `ends`. Returns the corners left, and the side of each."""
    owners = np.repeat(np.arange(len(planes)), 4)
    finished = [(points[:0], owners[:0])]
    while len(points):
        is_done = (cutters >= ends)[owners]
        # `compress` and `take` move whole rows several times faster than indexing does.
        finished.append((points.compress(is_done, axis=0), owners[is_done]))
        points, owners = points.compress(~is_done, axis=0), owners[~is_done]
        cutting = planes.take(cutters[owners], axis=0)
        heights = dot(points, cutting[:, :3]) - cutting[:, 3]
        # Of two sides on one plane, only the first keeps a polygon.
        suspects = np.flatnonzero((np.abs(heights) <= _ON_PLANE) & (cutters[owners] < owners))
        heights[suspects[(cutting[suspects] == planes[owners[suspects]]).all(axis=1)]] = 1
        points, owners = _clip(points, owners, heights)
        cutters = cutters + 1
    points, owners = (np.concatenate(column) for column in zip(*finished, strict=True))
    order = np.argsort(owners, kind="stable")
    return points.take(order, axis=0), owners[order]


def _following(owners: Array) -> Array:
    """For each corner, the next one round its polygon."""
    following = np.arange(1, len(owners) + 1)
    firsts = np.flatnonzero(owners[1:] != owners[:-1]) + 1
    following[np.append(firsts, len(owners)) - 1] = np.append(0, firsts)
    return following


def _clip(points: Array, owners: Array, heights: Array) -> tuple[Array, Array]:
    """Keep what lies at a height of zero or below."""
    sides = (heights > _ON_PLANE).astype(np.int8) - (heights < -_ON_PLANE)
    if sides.max(initial=0) <= 0:  # as for every bevel
        return points, owners
    following = _following(owners)
    crosses = sides * sides[following] < 0
    copies = np.add(sides <= 0, crosses, dtype=np.intp)
    clipped = np.repeat(points, copies, axis=0)
    start = np.flatnonzero(crosses)
    end = following[start]
    share = heights[start] / (heights[start] - heights[end])
    near, far = points.take(start, axis=0), points.take(end, axis=0)
    clipped[np.cumsum(copies)[start] - 1] = near + share[:, None] * (far - near)
    return clipped, np.repeat(owners, copies)
