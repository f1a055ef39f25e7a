"""What stands in the way of light."""

from collections.abc import Sequence

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.geometry.arrays import Array, dot
from ogretool.geometry.rays import Hits, RayTracer

LIFT = 0.125
"""How far above a surface its rays start."""

_MOST_CUT_OUT_LAYERS = 16


class Shadows:
    def __init__(self, casters: Array, finishes: Sequence[Finish]) -> None:
        is_cut_out = np.array([finish.mask is not None for finish in finishes], bool)[casters["finish"]]
        self.walls = casters[~is_cut_out]
        self._one_sided = np.array([not finish.two_sided for finish in finishes], bool)[self.walls["finish"]]
        self._wall_rays = RayTracer(self.walls["corners"])
        self._cut_outs = casters[is_cut_out]
        self._cut_out_rays = RayTracer(self._cut_outs["corners"])
        self._finishes = finishes

    def walled_off(self, starts: Array, ends: Array) -> Array:
        """Whether a wall stands between two points, or right behind the second."""
        return self._wall_rays.blocked(starts, ends - starts, 1.005)

    def first_wall(self, starts: Array, ends: Array) -> Array:
        """The row in `walls` of the first one between two points, or -1."""
        return self._wall_rays.nearest(starts, ends - starts, 1).triangle

    def backs_seen(self, points: Array, directions: Array) -> Array:
        """Which of some rays from each point, shaped (points, rays, 3), meet a wall from behind."""
        hits = self._wall_rays.nearest(np.repeat(points, directions.shape[1], axis=0), directions.reshape(-1, 3))
        backs = hits.from_behind
        backs[backs] = self._one_sided[hits.triangle[backs]]
        return backs.reshape(directions.shape[:2])

    def in_shadow(self, points: Array, directions: Array, distances: Array) -> Array:
        """Whether light from that far along each unit direction is stopped. It passes the holes of cut-out images."""
        # A lamp is often placed exactly on a ceiling.
        reaches = distances - LIFT
        stopped = self._wall_rays.blocked(points, directions, reaches)
        rows = np.flatnonzero(~stopped)
        travelled = np.zeros(len(rows))
        for _ in range(_MOST_CUT_OUT_LAYERS if len(self._cut_outs) else 0):
            starts = points[rows] + directions[rows] * travelled[:, None]
            hits = self._cut_out_rays.nearest(starts, directions[rows], reaches[rows] - travelled)
            stopped[rows] = self._meets_image(hits)
            through = (hits.triangle >= 0) & ~stopped[rows]
            rows, travelled = rows[through], (travelled + hits.distance + LIFT)[through]
            if not len(rows):
                break
        return stopped

    def _meets_image(self, hits: Hits) -> Array:
        result = np.zeros(len(hits.triangle), bool)
        rows = np.flatnonzero(hits.triangle >= 0)
        uvs = dot(self._cut_outs["uvs"][hits.triangle[rows]].transpose(0, 2, 1), hits.weights[rows, None])
        numbers = self._cut_outs["finish"][hits.triangle[rows]]
        for number in np.unique(numbers):
            mask, own = self._finishes[number].mask, numbers == number
            assert mask is not None
            y, x = ((uvs[own, ::-1] % 1 * mask.shape).astype(np.int64) % mask.shape).T
            result[rows[own]] = mask[y, x]
        return result
