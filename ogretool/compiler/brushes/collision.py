"""One brush for each closed, convex piece, and thin brushes behind convex polygons of all other surfaces."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from ogretool.compiler.brushes.hulls import Hulls, Sides, polygon_sides, solid_sides
from ogretool.compiler.draft import Draft
from ogretool.compiler.triangles import flat_regions, plane_of_groups
from ogretool.geometry.adjacency import SharedEdges, at_edges, find_shared_edges, weld
from ogretool.geometry.arrays import Array, area_normals, dot, starts_of, unit_vectors
from ogretool.geometry.groups import connected, first_rows, label_rows, maxima, minima
from ogretool.model.level.records import Contents, Surface

_MOST_TRIANGLES = 4096
_DEEPEST_DENT = 0.05
_THINNEST = 0.001
_ROOM_FOR_A_PLAYER = 15

_Corner = tuple[int, float, float]
"""A point's number, and its place in the plane."""

_STRAIGHT = 0.002
_CONVEX = 0.05
_MOST_CORNERS = 64
_LONGEST_OUTLINE = 4096

# The names that level editors give to brushes of these kinds. Collision goes by the flags alone.
_SHADERS = {
    Contents.SOLID: ("noshader", Surface(0)),
    Contents.PLAYERCLIP: ("textures/common/clip", Surface.NODRAW | Surface.NOIMPACT | Surface.NONSOLID),
    Contents.TRIGGER: ("textures/common/trigger", Surface.NODRAW),
}


def convex_solids(triangles: Array, keep_hollow: Array) -> Array:
    """A label for each triangle of a solid, and -1 for the rest. No solid holds one of the points `keep_hollow`."""
    points = weld(triangles["corners"], triangles["object"])
    pieces = connected(len(triangles), *find_shared_edges(points).triangles)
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


def convex_polygons(triangles: Array, groups: Array) -> tuple[Array, Array]:
    """The polygon of each triangle, and the edges that outline the polygons. No polygon spans two groups."""
    points = weld(triangles["corners"], groups)
    shared = find_shared_edges(points)
    regions = flat_regions(triangles, shared)
    normals, _ = plane_of_groups(regions, triangles["corners"])
    rows = np.flatnonzero(~_are_convex(triangles["corners"], regions, normals, _outline(shared, regions))[regions])
    parts = np.zeros(len(triangles), np.int64)
    parts[rows] = _merge(triangles["corners"][rows], points[rows], regions[rows], normals[regions[rows]])
    polygons = label_rows(regions, parts)
    return polygons, _outline(shared, polygons)


def _outline(shared: SharedEdges, labels: Array) -> Array:
    inner = shared.within(labels)
    is_outer = np.ones(3 * len(labels), bool)
    is_outer[inner.first] = is_outer[inner.second] = False
    return np.flatnonzero(is_outer)


def _are_convex(corners: Array, regions: Array, normals: Array, outline: Array) -> Array:
    """A region is convex if none of it lies beyond any edge of its outline."""
    lengths = np.bincount(regions[outline // 3], minlength=len(normals))
    testable = (lengths >= 3) & (lengths <= _LONGEST_OUTLINE)
    outline = outline[testable[regions[outline // 3]]]
    starts, owners = at_edges(corners, outline), regions[outline // 3]
    outwards = unit_vectors(np.cross(at_edges(corners, outline, 1) - starts, normals[owners]))
    beyond = Hulls(starts, owners).reach(outwards, owners) - dot(outwards, starts)
    result: Array = testable & (maxima(owners, beyond, len(normals)) < _CONVEX)
    return result


def _merge(corners: Array, points: Array, regions: Array, normals: Array) -> Array:
    """Label the triangles of each polygon. Neighbours merge, longest edge first, for as long as they stay convex."""
    across = unit_vectors(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    xs, ys = (dot(corners, axis[:, None]).tolist() for axis in (across, np.cross(normals, across)))
    numbers = label_rows(points.ravel(), np.repeat(regions, 3)).reshape(-1, 3).tolist()
    merger = _Merger([list(zip(*each, strict=True)) for each in zip(numbers, xs, ys, strict=True)])
    pairs = np.array(merger.run(), np.int64).reshape(-1, 2)
    return connected(len(corners), pairs[:, 0], pairs[:, 1])


class _Merger:
    def __init__(self, polygons: list[list[_Corner]]) -> None:
        self._polygons = polygons
        self._owners: dict[tuple[_Corner, _Corner], int] = {}
        self._waiting: list[tuple[float, _Corner, _Corner]] = []
        # Points that were welded may differ in their last digits.
        places: dict[int, _Corner] = {}
        for number, polygon in enumerate(polygons):
            polygon[:] = [places.setdefault(corner[0], corner) for corner in polygon]
            self._enter(number)

    def run(self) -> list[tuple[int, int]]:
        """The pairs of polygons that were merged."""
        merges = []
        while self._waiting:
            _, start, end = heapq.heappop(self._waiting)
            left, right = self._owners.get((start, end)), self._owners.get((end, start))
            if left is None or right is None or left == right:
                continue
            merged = _joined(self._polygons[left], self._polygons[right], start, end)
            if merged:
                for edge in _edges(self._polygons[left]) + _edges(self._polygons[right]):
                    self._owners.pop(edge, None)
                self._polygons[left] = merged
                self._enter(left)
                merges.append((left, right))
        return merges

    def _enter(self, number: int) -> None:
        for start, end in _edges(self._polygons[number]):
            self._owners[start, end] = number
            if (end, start) in self._owners:
                heapq.heappush(self._waiting, (-math.dist(start[1:], end[1:]), start, end))


def _edges(polygon: list[_Corner]) -> list[tuple[_Corner, _Corner]]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def _joined(left: list[_Corner], right: list[_Corner], start: _Corner, end: _Corner) -> list[_Corner] | None:
    """The union over a shared edge, less the corners that became straight; None unless it is convex."""
    if len(left) + len(right) > _MOST_CORNERS:
        return None
    merged = []
    for before, corner, after in ((left, start, right), (right, end, left)):
        place = after.index(corner)
        following = (after[place + 1 :] + after[:place])[:-1]
        bulge = _bulge(before[before.index(corner) - 1], corner, following[0])
        if bulge < -_STRAIGHT:
            return None
        merged += [corner, *following] if bulge > _STRAIGHT else following
    return merged if len(merged) >= 3 else None


def _bulge(before: _Corner, corner: _Corner, after: _Corner) -> float:
    """How far a corner stands out from the line between its neighbours."""
    x, y = after[1] - before[1], after[2] - before[2]
    return ((corner[1] - before[1]) * y - (corner[2] - before[2]) * x) / (math.hypot(x, y) or 1)


def add_brushes(draft: Draft, triangles: Array, origins: Array, keep_hollow: Array) -> None:
    """`origins` has a row for each model. A convex piece around a point of `keep_hollow` is a room, not a block."""
    triangles = triangles[triangles["contents"] != 0]
    if not len(triangles):
        return
    solids = convex_solids(triangles, keep_hollow)
    triangles["corners"] -= origins[triangles["model"], None]
    blocks, sheets = triangles[solids >= 0], triangles[solids < 0]
    if len(blocks):
        labels = solids[solids >= 0]
        _add(draft, solid_sides(blocks["corners"], labels), blocks[first_rows(labels)])
    if len(sheets):
        corners = sheets["corners"]
        polygons, outline = convex_polygons(sheets, label_rows(sheets["model"], sheets["contents"]))
        fronts, _ = plane_of_groups(polygons, corners)
        starts, ends = at_edges(corners, outline), at_edges(corners, outline, 1)
        _add(draft, polygon_sides(starts, ends, polygons[outline // 3], fronts), sheets[first_rows(polygons)])


def _add(draft: Draft, sides: Sides, samples: Array) -> None:
    """`samples` has one triangle of each brush."""
    shaders = np.zeros(len(samples), np.int32)
    for contents, (name, flags) in _SHADERS.items():
        if (chosen := samples["contents"] == contents).any():
            shaders[chosen] = draft.shader(name, flags, contents)
    side_shaders = np.repeat(shaders, sides.counts)
    draft.add_brushes(sides.planes, sides.counts, shaders=shaders, side_shaders=side_shaders, model=samples["model"])
