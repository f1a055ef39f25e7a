"""The painter that shows a scene as its materials, lights, fog and sky make it look. Skies lie at infinity."""

from functools import cached_property

import numpy as np

from ogretool.geometry.arrays import Array, rotation_matrix, unit_vectors
from ogretool.geometry.transform import NO_ROTATION, Colour, Transform
from ogretool.model.material import BUILT_IN_MATERIALS, OPAQUE, Pass
from ogretool.model.scene import Fog, Scene, Sky, SkyDome, SkyPlane
from ogretool.operations.flatten import Part
from ogretool.render.fragments import Fragments
from ogretool.render.lighting import Lighting
from ogretool.render.pbr import apply_maps, passes_to_draw
from ogretool.render.tracing import Coat
from ogretool.render.view import View
from ogretool.resources.bundle import Bundle
from ogretool.shading.columns import column, dot, unit
from ogretool.shading.passes import Pipeline
from ogretool.shading.textures import Textures

# A cube map's Z points the other way.
_CUBE_AXES = np.diag([1.0, 1.0, -1.0])

# The sphere that OGRE maps a dome's image on, and how far below its top the viewer is.
_DOME_RADIUS, _DOME_HEIGHT = 100.0, 5.0
_PLANE_WIDTH = 100.0
_LOWEST_ON_DOME = -(0.5**0.5)


class ShadedPainter:
    def __init__(self, bundle: Bundle[Scene], parts: list[Part], view: View, background: Colour) -> None:
        self._bundle, self._view = bundle, view
        self._background = column(background[:3])
        self._textures = Textures(bundle)
        self._pipeline = Pipeline(self._textures, _CUBE_AXES @ view.axes.T)
        self._lighting = Lighting(bundle.root, view)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(part.material for part in parts))}
        self._passes = [self._passes_of(name) for name in numbers]
        self._pbrs = [material and material.pbr for material in map(bundle.material, numbers)]
        active = [sky for sky in bundle.root.skies if sky.active]
        self._skies = [(sky, self._passes_of(sky.material)) for sky in active[:3] if bundle.material(sky.material)]
        self.coats = [_coat(passes) for passes in self._passes]
        self.coat_of_part = np.array([numbers[part.material] for part in parts], np.intp)

    def background(self, rays: Array) -> Array:
        colours = np.broadcast_to(self._background, rays.shape)
        for sky, passes in self._skies:
            surface = SkySurface(sky, self._view, rays)
            pipeline = Pipeline(self._textures, _CUBE_AXES @ to_sky(sky, self._view))
            colours = np.where(surface.shows, pipeline.draw(passes, surface, colours), colours)
        return colours

    def paint(self, coat: int, fragments: Fragments, behind: Array) -> Array:
        pbr = self._pbrs[coat]
        gloss = apply_maps(pbr, fragments, self._pipeline) if pbr else None
        colours = self._pipeline.draw(
            self._passes[coat], fragments, behind, lambda owner: self._lighting.shine(owner, fragments, gloss)
        )
        fog = self._bundle.root.fog
        if fog is None or fog.mode == "none":
            return colours
        # What shows through a clear surface has had its fog already.
        mist = column(fog.colour[:3]) if self.coats[coat].covers else behind
        result: Array = mist + (colours - mist) * _clearness(fog, fragments.depths)
        return result

    def report_faults(self) -> None:
        for message in sorted(self._textures.faults):
            self._bundle.report.add("warning", "convert/missing-image", message)

    def _passes_of(self, name: str) -> list[Pass]:
        material = self._bundle.material(name)
        if material is None and name and name not in BUILT_IN_MATERIALS:
            message = f"the material '{name}' was not found, and is drawn white; -r adds a place to look"
            self._bundle.report.add("warning", "convert/missing-material", message)
        if material is None or not material.passes:
            return [Pass(lighting=name != "BaseWhiteNoLighting", vertex_colour=True)]
        return passes_to_draw(material)


def _coat(passes: list[Pass]) -> Coat:
    first = passes[0]
    is_solid = first.blend == OPAQUE and first.alpha_test is None and first.depth_function != "equal"
    return Coat(
        front=first.cull != "anticlockwise",
        back=first.cull != "clockwise",
        covers=is_solid and first.depth_bias <= 0,
        ragged=any(each.alpha_test for each in passes),
    )


def _clearness(fog: Fog, depths: Array) -> Array:
    if fog.mode == "linear":
        return ((fog.end - depths) / np.float32(fog.end - fog.start)).clip(0, 1)
    result: Array = np.exp(-(np.abs(depths * fog.density) ** (2 if fog.mode == "exp2" else 1)))
    return result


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
