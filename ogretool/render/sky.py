"""OGRE's sky box, dome and plane, as surfaces that are infinitely far away."""

from functools import cached_property

import numpy as np

from ogretool.geometry.arrays import Array, rotation_matrix, unit_vectors
from ogretool.geometry.transform import NO_ROTATION, Transform
from ogretool.model.scene import Sky, SkyDome, SkyPlane
from ogretool.render.view import View
from ogretool.shading.columns import column, dot, unit

# The sphere that OGRE maps a dome's image on, and how far below its top the viewer is.
_DOME_RADIUS, _DOME_HEIGHT = 100.0, 5.0
_PLANE_WIDTH = 100.0
_LOWEST_ON_DOME = -(0.5**0.5)


def to_sky(sky: Sky, view: View) -> Array:
    """The matrix that takes directions from view space to the sky's own."""
    rotation = NO_ROTATION if isinstance(sky, SkyPlane) else sky.rotation
    result: Array = (rotation_matrix(Transform(rotation=rotation)).T @ view.axes.T).astype(np.float32)
    return result


class SkySurface:
    """What a sky's passes are drawn on, for some rays in view space."""

    colours = np.ones((4, 1), np.float32)

    def __init__(self, sky: Sky, view: View, rays: Array) -> None:
        self._sky, self._view = sky, view
        self.headings = unit(rays)
        # With no normal, the direction in which a cube map is read is that of the ray itself.
        self.normals = np.zeros((3, 1), np.float32)

    def uvs(self, number: int) -> tuple[Array, Array]:
        return self._mapped

    @property
    def shows(self) -> Array | bool:
        """A dome has no bottom, and a plane has edges."""
        if isinstance(self._sky, SkyDome):
            return np.asarray(self._own(self.headings)[1] > _LOWEST_ON_DOME)
        if isinstance(self._sky, SkyPlane):
            return np.asarray((np.abs(self._on_plane(self._sky, self.headings)) < 0.5).all(axis=0))
        return True

    @cached_property
    def _mapped(self) -> tuple[Array, Array]:
        uvs = self._coordinates(self.headings)
        above = self._coordinates(unit(self.headings + column((0, self._view.pixel, 0))))
        return uvs, np.hypot(*(above - uvs))

    def _coordinates(self, headings: Array) -> Array:
        if isinstance(self._sky, SkyPlane):
            return (self._on_plane(self._sky, headings) + np.float32(0.5)) * self._sky.tiling
        x, y, z = self._own(headings)
        dome = self._sky if isinstance(self._sky, SkyDome) else SkyDome()
        radius = np.float32(_DOME_RADIUS - dome.curvature)
        viewer = radius - _DOME_HEIGHT
        reach = (np.sqrt(viewer**2 * (y * y - 1) + radius**2) - viewer * y) * (dome.tiling / _DOME_RADIUS)
        return np.array([x * reach, 1 - z * reach])

    def _on_plane(self, plane: SkyPlane, headings: Array) -> Array:
        """Where each ray meets the plane, in plane widths from its middle; NaN if it never does."""
        normal = unit_vectors(np.array(plane.normal))
        up = unit_vectors(np.cross(normal, (1, 0, 0) if normal[1:].any() else (0, 0, -1)))
        directions = self._own(headings)
        reach = plane.distance / -dot(directions, column(normal))
        points = directions * np.where(reach > 0, reach, np.nan) / np.float32(plane.scale * _PLANE_WIDTH)
        result: Array = np.array([np.cross(up, normal), -up], np.float32) @ points
        return result

    def _own(self, headings: Array) -> Array:
        result: Array = to_sky(self._sky, self._view) @ headings
        return result
