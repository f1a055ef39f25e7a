"""Rays against triangles, through Embree. Triangles are hit from both sides."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np
from numpy.typing import ArrayLike

from ogretool.core.errors import JobError, raise_if_out_of_memory
from ogretool.geometry.arrays import Array

NOT_AVAILABLE = "the ray tracer, embreex, is not installed (it has no build for Linux or Windows on arm64)"

# Embree's behaviour is undefined for larger numbers, and for NaN.
_LARGEST = 1e18


def rays_available() -> bool:
    try:
        import_module("embreex.rtcore_scene")
    except ImportError as error:
        raise_if_out_of_memory(error)
        return False
    return True


@dataclass(frozen=True, slots=True)
class Hits:
    """One row per ray. Where `triangle` is -1 nothing was hit, and `distance` is infinite."""

    triangle: Array
    distance: Array
    """In lengths of the ray's direction."""
    weights: Array
    """Of the triangle's three corners."""
    from_behind: Array
    """Whether the ray met the back of a counter-clockwise triangle."""


class RayTracer:
    """Holds triangles shaped (n, 3, 3). Queries release the GIL, and may run in several threads at once.

    Origins, directions and reaches broadcast against each other. A ray that is not finite hits nothing.
    """

    def __init__(self, corners: Array) -> None:
        if not rays_available():
            raise JobError(NOT_AVAILABLE)
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        self._scene = EmbreeScene(robust=True)
        if len(corners):
            usable = (np.abs(corners) < _LARGEST).all(axis=(1, 2), keepdims=True)
            TriangleMesh(self._scene, np.where(usable, corners, 0).astype(np.float32))
        # The first query builds the tree, which two threads must not do together.
        self.blocked(np.zeros((1, 3)), (0, 0, 1))

    def nearest(self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike = _LARGEST) -> Hits:
        """The first triangle on each ray, up to `origin + reach * direction`."""
        starts, headings, reaches = _rays(origins, directions, reach)
        found = self._scene.run(starts, headings, dists=reaches, output=True)
        hit = found["primID"] >= 0
        u, v = np.where(hit, found["u"], 0), np.where(hit, found["v"], 0)
        behind = np.einsum("ij,ij->i", np.where(hit[:, None], found["Ng"], 0), headings, dtype=np.float64) > 0
        return Hits(found["primID"], np.where(hit, found["tfar"], np.inf), np.stack([1 - u - v, u, v], axis=1), behind)

    def blocked(self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike = _LARGEST) -> Array:
        """Whether any triangle lies on each ray, up to `origin + reach * direction`."""
        starts, headings, reaches = _rays(origins, directions, reach)
        result: Array = self._scene.run(starts, headings, dists=reaches, query="OCCLUDED") >= 0
        return result


def _rays(origins: ArrayLike, directions: ArrayLike, reach: ArrayLike) -> tuple[Array, Array, Array]:
    shape = np.broadcast_shapes(np.shape(origins), np.shape(directions))
    with np.errstate(over="ignore"):
        starts, headings = (np.asarray(np.broadcast_to(each, shape), np.float32, "C") for each in (origins, directions))
    reaches = np.full(len(starts), np.fmin(np.fmax(reach, 0), _LARGEST), np.float32)
    if not all(each.min(initial=0) > -_LARGEST and each.max(initial=0) < _LARGEST for each in (starts, headings)):
        unusable = ~((np.abs(starts) < _LARGEST) & (np.abs(headings) < _LARGEST)).all(axis=1)
        starts, headings = starts.copy(), headings.copy()
        starts[unusable], headings[unusable], reaches[unusable] = _LARGEST, 1, 0
    return starts, headings, reaches
