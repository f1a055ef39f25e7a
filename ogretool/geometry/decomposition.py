"""Approximate convex decomposition: a solid is cut by planes until the hull of each part fits it."""

from itertools import combinations, product

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.convex_hull import convex_hull
from ogretool.geometry.cutting import cut_triangles
from ogretool.geometry.rays import RayTracer

THINNEST_HULL = 0.5

# Shares of the tolerance. The rest is left for what lies between the points that are tried.
_HULL_ERROR, _GAP = 0.6, 0.75
_SUNK_ERROR, _SINKING = 0.4, 0.55
_ON_PLANE = 0.01
_FEW_SAMPLES, _MOST_SAMPLES = 128, 30_000
_DENTS_TRIED = 6
# No ray may run along a wall.
_ASKEW = np.array([0.02, 0.03, 0.05])
_AROUND = unit_vectors(np.array([each for each in product((-1, 0, 1), repeat=3) if sum(each) % 2]) + _ASKEW)


class Solid:
    """What counter-clockwise triangles enclose. They may leave holes."""

    def __init__(self, corners: Array) -> None:
        self._middle = corners.mean(axis=(0, 1))
        self._corners = corners - self._middle
        self._tracer = RayTracer(self._corners)
        self._random = np.random.default_rng(0)

    def holds(self, points: Array) -> Array:
        return self._survey(points - self._middle)[0]

    def convex_parts(self, tolerance: float, most: int, *, filled: bool = False) -> list[Array] | None:
        """The triangles of hulls that together lie within `tolerance` of it; None if that takes more than `most`.

        They cover its surface, and if `filled`, all of its inside too.
        """
        hulls: list[Array] = []
        pending = [(self._corners, np.empty((0, 4)))]
        while pending:
            corners, cuts = pending.pop()
            points = np.unique(corners.reshape(-1, 3), axis=0)
            points = np.concatenate([points, self._inner_corners(cuts)]) if filled else points
            hull = convex_hull(points, tolerance * _HULL_ERROR, THINNEST_HULL)
            if not len(hull):
                continue
            if self._fits(hull, corners, tolerance * (_GAP + _SINKING), roughly=True):
                fits = self._fits(hull, corners, tolerance * _GAP)
                if not (fits or filled):
                    # A hull that rests on the bumps is far from the dents. Halfway down, it may be near both.
                    inwards = -unit_vectors(area_normals(corners).sum(axis=0))
                    hull = convex_hull(points, tolerance * _SUNK_ERROR, THINNEST_HULL) + inwards * tolerance * _SINKING
                    fits = self._fits(hull, corners, tolerance * _GAP)
                if fits:
                    hulls.append(hull + self._middle)
                    continue
            plane = self._best_cut(corners)
            pending += [(half, np.vstack([cuts, side])) for half, side in _halves(corners, plane) if len(half)]
            if len(hulls) + len(pending) > most or len(cuts) > most:
                return None
        return hulls

    def _survey(self, points: Array) -> tuple[Array, Array]:
        """Whether each point is inside, and a distance that is at least that to the surface."""
        hits = self._tracer.nearest(np.repeat(points, len(_AROUND), axis=0), np.tile(_AROUND, (len(points), 1)))
        met, backs, distances = (
            each.reshape(-1, len(_AROUND)) for each in (hits.triangle >= 0, hits.from_behind, hits.distance)
        )
        return backs.sum(axis=1) > np.maximum(2 * (met & ~backs).sum(axis=1), 3), distances.min(axis=1)

    def _inner_corners(self, cuts: Array) -> Array:
        """Where three cuts meet within the solid. No triangle reaches such a corner of a part."""
        if len(cuts) < 3:
            return np.empty((0, 3))
        triples = cuts[np.array(list(combinations(range(len(cuts)), 3)))]
        triples = triples[np.abs(np.linalg.det(triples[..., :3])) > 1e-4]
        points = np.linalg.solve(triples[..., :3], triples[..., 3:])[..., 0]
        points = points[(points @ cuts[:, :3].T <= cuts[:, 3] + _ON_PLANE).all(axis=1)]
        return np.asarray(points[self._survey(points)[0]])

    def _fits(self, hull: Array, corners: Array, gap: float, *, roughly: bool = False) -> bool:
        """Whether all of a hull is in the solid or near it. It may also enclose the air that some triangles face."""
        fronts = area_normals(hull)
        normals, area = unit_vectors(fronts), np.linalg.norm(fronts, axis=1).sum() / 2
        surface, facing = self._samples(corners, _FEW_SAMPLES)
        known = np.concatenate([surface, hull.reshape(-1, 3)])
        air = surface + facing * 2 * gap
        air = air[(air @ normals.T < dot(normals, hull[:, 0])).all(axis=1)]
        for count in (_FEW_SAMPLES, int(min(2 * area / gap**2, _MOST_SAMPLES)) + 1)[: 1 if roughly else 2]:
            points, outwards = self._samples(hull, count)
            points -= outwards * _ON_PLANE
            # One ray settles nearly all of them.
            hits = self._tracer.nearest(points, -outwards)
            points = np.concatenate([points[~hits.from_behind & (hits.distance > gap)], air])
            inside, distances = self._survey(points)
            # Rays may miss what is thin or small.
            doubtful = points[~inside & (distances > gap)]
            if (
                len(doubtful) > _FEW_SAMPLES
                or (np.linalg.norm(doubtful[:, None] - known, axis=2) > gap).all(axis=1).any()
            ):
                return False
        return True

    def _samples(self, corners: Array, count: int) -> tuple[Array, Array]:
        """Points spread over triangles by area, and their normals."""
        fronts = area_normals(corners)
        areas = np.cumsum(np.linalg.norm(fronts, axis=1))
        rows = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
        weights = self._random.dirichlet((1, 1, 1), count)
        return np.einsum("ij,ijk->ik", weights, corners[rows]), unit_vectors(fronts)[rows]

    def _best_cut(self, corners: Array) -> Array:
        """The plane whose halves are least dented. A dent is as deep as the rest of its half rises over it."""
        points, normals = self._samples(corners, _FEW_SAMPLES)
        rises = (normals @ points.T - dot(normals, points)[:, None]).astype(np.float32)
        dents = np.argsort(-rises.max(axis=1), kind="stable")[: 4 * _DENTS_TRIED : 4]
        middle = points.mean(axis=0)
        axes = np.concatenate([np.eye(3), np.linalg.eigh(np.cov(points.T))[1].T])
        through = np.stack([middle, *points[dents[:2]]])
        directions = np.concatenate([normals[dents], np.tile(axes, (len(through), 1))])
        distances = dot(directions, np.concatenate([points[dents], np.repeat(through, len(axes), axis=0)]))
        above = directions @ points.T > distances[:, None] + _ON_PLANE
        depths = (rises * (above[:, :, None] == above[:, None, :])).max(axis=2)
        costs = np.where(above.any(axis=1) & ~above.all(axis=1), (depths**2).sum(axis=1), np.inf)
        return np.append(directions[costs.argmin()], distances[costs.argmin()])


def _halves(corners: Array, plane: Array) -> list[tuple[Array, Array]]:
    """The triangles on each side, and the plane as it faces away from them. One in the plane goes behind itself."""
    heights = corners @ plane[:3] - plane[3]
    heights[np.abs(heights) < _ON_PLANE] = 0
    rows, weights = cut_triangles(heights)
    parts, height = weights @ corners[rows], dot(weights.sum(axis=1), heights[rows])
    above = np.where(heights[rows].any(axis=1), height > 0, area_normals(parts) @ plane[:3] < 0)
    return [(parts[above], -plane), (parts[~above], plane)]
