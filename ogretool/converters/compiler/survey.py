"""Looks around a level with rays: is a place indoors, and can a player see out into the void?"""

import numpy as np

from ogretool.converters.rays import RayTracer, rays_available
from ogretool.model.arrays import Array, unit_vectors

_RAYS = 64
_WALKERS = 4096
_WALK_STEPS = 24


class Survey:
    """Without a ray tracer it finds every place open."""

    def __init__(self, corners: Array, two_sided: Array) -> None:
        """From the triangles that block sight."""
        self._tracer = RayTracer(corners) if rays_available() and len(corners) else None
        self._two_sided = two_sided

    def surroundings(self, points: Array) -> tuple[Array, Array]:
        """For each point, the share of all directions in which it sees a surface's front, and one's back."""
        directions = np.tile(np.random.default_rng(0).normal(size=(_RAYS, 3)), (len(points), 1))
        fronts, backs, _ = self._look(np.repeat(points, _RAYS, axis=0), directions)
        return fronts.reshape(-1, _RAYS).mean(axis=1), backs.reshape(-1, _RAYS).mean(axis=1)

    def is_open(self, starts: Array) -> bool:
        """Whether anything but a front is seen on random walks from some points."""
        random = np.random.default_rng(0)
        points = starts[np.arange(_WALKERS) % len(starts)]
        for _ in range(_WALK_STEPS):
            directions = unit_vectors(random.normal(size=points.shape))
            fronts, _, distances = self._look(points, directions)
            if not fronts.all():
                return True
            points = points + directions * ((distances - 1).clip(min=0) * random.random(len(points)))[:, None]
        return False

    def _look(self, points: Array, directions: Array) -> tuple[Array, Array, Array]:
        if self._tracer is None:
            return np.zeros(len(points), bool), np.zeros(len(points), bool), np.full(len(points), np.inf)
        hits = self._tracer.nearest(points, directions)
        backs = hits.from_behind & ~self._two_sided[hits.triangle]
        return (hits.triangle >= 0) & ~backs, backs, hits.distance
