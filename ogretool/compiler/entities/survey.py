"""Looks around a level with rays: is a place indoors, and can a player see out into the void?"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from ogretool.compiler.draft import WORLD
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.rays import RayTracer, rays_available
from ogretool.model.level import Level

_RAYS = 64
_WALKERS = 4096
_WALK_STEPS = 24


class Survey:
    """Without a ray tracer it finds every place open."""

    def __init__(self, level: Level, opaque_faces: Array, two_sided_shaders: Collection[str]) -> None:
        self._level = level
        self._faces = np.flatnonzero(opaque_faces[: level.models[WORLD]["face_count"]])
        self._shader_is_two_sided = np.array([name in two_sided_shaders for name in level.shader_names], bool)

    @cached_property
    def _walls(self) -> tuple[RayTracer, Array] | None:
        """The triangles that block sight, and which of them are seen from both sides."""
        triangles, faces = self._level.face_triangles(self._faces)
        if not (len(triangles) and rays_available()):
            return None
        tracer = RayTracer(self._level.vertices["position"][triangles[:, ::-1]])
        return tracer, self._shader_is_two_sided[self._level.faces["shader"][faces]]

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
        if self._walls is None:
            return np.zeros(len(points), bool), np.zeros(len(points), bool), np.full(len(points), np.inf)
        tracer, two_sided = self._walls
        hits = tracer.nearest(points, directions)
        backs = hits.from_behind & ~two_sided[hits.triangle]
        return (hits.triangle >= 0) & ~backs, backs, hits.distance
