"""A liquid is not drawn where it lies on a wall, a floor or more of the same liquid: the two would flicker."""

import numpy as np

from ogretool.compiler.triangles import cut_at
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.rays import RayTracer

_SCATTERED = np.random.default_rng(0).dirichlet((1, 1, 1), 32)
SPREAD = np.concatenate([_SCATTERED, np.eye(3) * 0.997 + 0.001, (1 - np.eye(3)) * 0.4985 + 0.001])
"""The weights of points all over a triangle, up to its corners and edges."""

_TOUCHING = 0.25
_SLIVER = 0.01
_MOST_CUTTERS = 64
_ASKEW = (0.31, 0.47, 0.83)


def without_hidden_parts(liquids: Array, walls: Array, tracer: RayTracer) -> Array:
    """The triangles all stay, to be filled. Those that show only in part are followed by those parts."""
    cover = _Cover(liquids, tracer)
    is_hidden = cover.hides(liquids, SPREAD) & liquids["drawn"][:, None]
    is_partial = is_hidden.any(axis=1) & ~is_hidden.all(axis=1)
    liquids["drawn"] &= ~is_hidden.all(axis=1)
    outlines = np.concatenate([walls, liquids["corners"]])
    bounds = outlines.min(axis=1) - _TOUCHING, outlines.max(axis=1) + _TOUCHING
    shown = []
    for row in np.flatnonzero(is_partial):
        whole = liquids[[row]]
        corners, front = whole["corners"][0], whole["front"][0]
        near = outlines[((bounds[0] <= corners.max(axis=0)) & (bounds[1] >= corners.min(axis=0))).all(axis=1)]
        flush = near[(np.abs((near - corners[0]) @ front) <= _TOUCHING).all(axis=1)]
        parts = _cut_along(whole, flush[:_MOST_CUTTERS])
        is_shown = ~cover.hides(parts, _SCATTERED).all(axis=1)
        if not is_shown.all():
            parts["contents"], liquids["drawn"][row] = 0, False
            shown.append(parts[is_shown])
    return np.concatenate([liquids, *shown])


class _Cover:
    def __init__(self, liquids: Array, walls: RayTracer) -> None:
        self._walls, self._liquids = walls, RayTracer(liquids["corners"])
        self._contents = liquids["contents"]

    def hides(self, triangles: Array, weights: Array) -> Array:
        """For each triangle and each of some points on it."""
        fronts = np.repeat(triangles["front"], len(weights), axis=0)
        points = (weights @ triangles["corners"]).reshape(-1, 3)
        on_wall = self._walls.blocked(points - fronts * _TOUCHING, fronts, 2 * _TOUCHING)
        along = np.cross(fronts, _ASKEW)
        contents, is_immersed = np.repeat(triangles["contents"], len(weights)), np.ones(len(points), bool)
        # One ray would take the back of a waterfall for the inside of a pool.
        for directions in (fronts, along, -along):
            hits = self._liquids.nearest(points + fronts * _TOUCHING, directions)
            is_immersed &= hits.from_behind & (self._contents[hits.triangle] == contents)
        return np.asarray(on_wall | is_immersed).reshape(-1, len(weights))


def _cut_along(parts: Array, cutters: Array) -> Array:
    """Cut triangles of one plane until each lies inside or outside each of some others."""
    front = parts["front"][0]
    for cutter in cutters:
        sideways = unit_vectors(np.cross(np.roll(cutter, -1, axis=0) - cutter, front))
        sideways *= -np.sign(sideways[0] @ (cutter[2] - cutter[0]))
        for edge in range(3):
            heights = parts["corners"] @ sideways.T - (sideways * cutter).sum(axis=1)
            heights[np.abs(heights) < _SLIVER] = 0
            overlaps = (heights.min(axis=1) < 0).all(axis=1, keepdims=True)
            parts = cut_at(parts, heights[..., edge] * overlaps)
    return parts
