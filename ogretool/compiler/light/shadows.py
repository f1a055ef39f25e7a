"""What stands in the way of light: walls, and veils, which are the cut-outs and glass that let some of it through."""

from collections.abc import Sequence

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.gathering.optics import painted
from ogretool.compiler.light.sides import enclose_something
from ogretool.geometry.arrays import Array
from ogretool.geometry.rays import Hits, RayTracer

LIFT = 0.125
"""How far above a surface its rays start."""
FAR = 1e7
GOLDEN = (5**0.5 - 1) / 2

_MOST_VEILS = 16


class Shadows:
    def __init__(self, casters: Array, finishes: Sequence[Finish], has_back: Array, is_sealed: bool = False) -> None:
        """`has_back` marks the triangles that may be seen from behind. A sealed level has sky only on its sky faces."""
        self.casters, self.has_back, self.is_sealed = casters, has_back, is_sealed
        self.is_sky = np.array([finish.optics.is_sky for finish in finishes], bool)[casters["finish"]]
        self.clearness = [finish.optics.clearness for finish in finishes]
        is_veil = np.array([paint is not None for paint in self.clearness], bool)[casters["finish"]]
        self._walls, self._veils = np.append(np.flatnonzero(~is_veil), -1), np.flatnonzero(is_veil)
        self._wall_rays = RayTracer(casters["corners"][~is_veil])
        self._veil_rays = RayTracer(casters["corners"][is_veil])
        self._has_sky_faces = bool(self.is_sky.any())
        is_skin = ~has_back if is_sealed else ~has_back & enclose_something(casters)
        self._is_skin = np.append(is_skin[~is_veil], False)

    def walled_off(self, starts: Array, ends: Array, reach: float = 1.005) -> Array:
        """Whether a wall stands between two points, or as a rule right behind the second."""
        return self._wall_rays.blocked(starts, ends - starts, reach)

    def first_wall(self, starts: Array, ends: Array) -> Array:
        """The row in `casters` of the first one between two points, or -1."""
        result: Array = self._walls[self._wall_rays.nearest(starts, ends - starts, 1).triangle]
        return result

    def backs_seen(self, points: Array, directions: Array) -> Array:
        """Which of some rays from each point, shaped (points, rays, 3), meet the inside of a solid thing."""
        hits = self._wall_rays.nearest(np.repeat(points, directions.shape[1], axis=0), directions.reshape(-1, 3))
        backs = hits.from_behind
        backs[backs] = ~self.has_back[self._walls[hits.triangle[backs]]]
        return backs.reshape(directions.shape[:2])

    def leaves_a_solid(self, starts: Array, ends: Array) -> Array:
        """Whether the first wall between two points is surely the skin of a solid thing, met from inside."""
        hits = self._wall_rays.nearest(starts, ends - starts, 1)
        result: Array = hits.from_behind & self._is_skin[hits.triangle]
        return result

    def sees_sky(self, rows: Array) -> Array:
        """Whether rays that ended on these casters, or on none, reach the sky."""
        result: Array = rows < 0 if not self.is_sealed else np.zeros(len(rows), bool)
        return result | (self.is_sky[rows] & (rows >= 0)) if self._has_sky_faces else result

    def passing(self, points: Array, directions: Array, distances: Array) -> Array:
        """The share of light that arrives from that far along each unit direction: a column, or one a channel."""
        # A lamp is often placed exactly on a ceiling.
        reaches = distances - LIFT
        if (self._has_sky_faces or self.is_sealed) and distances.min(initial=FAR) >= FAR:
            hits = self._wall_rays.nearest(points, directions)
            is_open, reaches = self.sees_sky(self._walls[hits.triangle]), hits.distance
        else:
            is_open = ~self._wall_rays.blocked(points, directions, reaches)
        shares = is_open[:, None].astype(np.float32)
        if not len(self._veils):
            return shares
        shares = shares.repeat(3, axis=1)
        rows = np.flatnonzero(self._veil_rays.blocked(points, directions, np.where(is_open, reaches, 0)) & is_open)
        travelled: Array = np.zeros(len(rows), np.float32)
        for _ in range(_MOST_VEILS):
            if not len(rows):
                break
            rows, hits, clear = self._next_veils(points, directions, reaches, rows, travelled)
            shares[rows] *= clear
            goes_on = clear.any(axis=1)
            rows, travelled = rows[goes_on], hits.distance[goes_on] + LIFT
        return shares

    def follow(self, points: Array, directions: Array) -> tuple[Hits, Array | None]:
        """The caster on which each ray ends, and the colour that veils gave it on the way, if any did.

        A veil stops as many of the rays as it is opaque.
        """
        found = self._wall_rays.nearest(points, directions)
        ends = Hits(self._walls[found.triangle], found.distance, found.weights, found.from_behind)
        tints = None
        rows = np.flatnonzero(self._veil_rays.blocked(points, directions, ends.distance) if len(self._veils) else [])
        travelled: Array = np.zeros(len(rows), np.float32)
        for layer in range(_MOST_VEILS):
            if not len(rows):
                break
            rows, hits, clear = self._next_veils(points, directions, ends.distance, rows, travelled)
            chances = clear.max(axis=1, initial=0)
            stops = (rows * 2**0.5 + layer * GOLDEN) % 1 >= chances
            for name in Hits.__slots__:
                getattr(ends, name)[rows[stops]] = getattr(hits, name)[stops]
            rows, travelled, clear = rows[~stops], hits.distance[~stops] + LIFT, clear[~stops] / chances[~stops, None]
            if (clear < 1).any():
                tints = np.ones((len(points), 3), np.float32) if tints is None else tints
                tints[rows] *= clear
        return ends, tints

    def _next_veils(
        self, points: Array, directions: Array, reaches: Array, rows: Array, travelled: Array
    ) -> tuple[Array, Hits, Array]:
        """Those of the rays `rows` that meet one more veil, where they do, and how clear it is there."""
        headings = directions.take(rows, axis=0)
        starts = points.take(rows, axis=0) + headings * travelled[:, None]
        hits = self._veil_rays.nearest(starts, headings, reaches[rows] - travelled)
        met = np.flatnonzero(hits.triangle >= 0)
        veils, weights = self._veils[hits.triangle[met]], hits.weights[met]
        hits = Hits(veils, hits.distance[met] + travelled[met], weights, hits.from_behind[met])
        return rows[met], hits, painted(self.clearness, self.casters, veils, weights)
