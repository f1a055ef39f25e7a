"""The places where some rays meet surfaces. Values are shaped (channels, rays), and worked out when first asked for."""

from functools import cached_property

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.render.geometry import Triangles
from ogretool.render.view import View
from ogretool.shading.columns import dot, unit

_GRAZING = 0.02


class Fragments:
    def __init__(
        self, triangles: Triangles, view: View, hit: Array, weights: Array, depths: Array, rays: Array
    ) -> None:
        self.triangles = triangles
        self.view = view
        self.hit = hit
        self.weights = weights
        self.depths = depths
        self.rays = rays
        self._uvs: dict[int, tuple[Array, Array]] = {}

    def __len__(self) -> int:
        return len(self.hit)

    @cached_property
    def corners(self) -> Array:
        return np.ascontiguousarray(self.triangles.corners.take(self.hit, axis=0).T)

    @cached_property
    def colours(self) -> Array:
        return self._between(self.triangles.colours)

    @cached_property
    def positions(self) -> Array:
        return self._between(self.triangles.positions)

    @cached_property
    def facings(self) -> Array:
        return self.triangles.facings.take(self.hit, axis=1)

    @cached_property
    def headings(self) -> Array:
        return unit(self.rays)

    @cached_property
    def normals(self) -> Array:
        """Smooth where the mesh has normals, and turned to the side that is seen."""
        return self._towards_eye(self._front_normals)

    def tilt(self, directions: Array) -> None:
        """Turn the normals to these directions in tangent space, wherever the mesh has tangents."""
        if self.triangles.tangents is not None:
            normals, tangents = self._front_normals, self._between(self.triangles.tangents)
            along = unit(tangents[:3])
            across = np.cross(normals, along, axis=0) * np.copysign(np.float32(1), tangents[3])
            tilted = along * directions[0] + across * directions[1] + normals * directions[2]
            self.normals = self._towards_eye(np.where(along.any(axis=0), unit(tilted), normals))

    @cached_property
    def _front_normals(self) -> Array:
        smooth = self._between(self.triangles.normals)
        return unit(np.where(smooth.any(axis=0), smooth, self.facings))

    def _towards_eye(self, normals: Array) -> Array:
        result: Array = normals * np.copysign(np.float32(1), -dot(self.facings, self.rays))
        return result

    @cached_property
    def _footprints(self) -> Array:
        """The length of surface that a pixel covers, along the slope."""
        cosines = np.abs(dot(self.facings, self.headings))
        result: Array = self.view.pixel_at(self.depths) / np.maximum(cosines, _GRAZING) ** 0.75
        return result

    def uvs(self, number: int) -> tuple[Array, Array]:
        """The coordinates of a UV set, and how far they move from one pixel to the next."""
        if number not in self._uvs:
            values = self.triangles.uvs[number if number < len(self.triangles.uvs) else 0]
            first, along, across = self._spans(values)
            spread = np.abs(along[0] * across[1] - along[1] * across[0]) / 2
            density = np.sqrt(spread / self.triangles.areas.take(self.hit).astype(np.float32))
            self._uvs[number] = first + along * self.weights[1] + across * self.weights[2], density * self._footprints
        return self._uvs[number]

    def _between(self, values: Array) -> Array:
        first, along, across = self._spans(values)
        result: Array = first + along * self.weights[1] + across * self.weights[2]
        return result

    def _spans(self, values: Array) -> tuple[Array, Array, Array]:
        first, second, third = (values.take(corner, axis=1) for corner in self.corners)
        return first, second - first, third - first
