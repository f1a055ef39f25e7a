"""The painter that shows a scene as its materials, lights, fog and sky make it look."""

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Colour
from ogretool.model.material import BUILT_IN_MATERIALS, OPAQUE, Pass
from ogretool.model.scene import Fog, Scene
from ogretool.operations.flatten import Part
from ogretool.render.fragments import Fragments
from ogretool.render.lighting import Lighting
from ogretool.render.sky import SkySurface, to_sky
from ogretool.render.tracing import Coat
from ogretool.render.view import View
from ogretool.resources.bundle import Bundle
from ogretool.shading.columns import column
from ogretool.shading.passes import Pipeline
from ogretool.shading.textures import Textures

# A cube map's Z points the other way.
_CUBE_AXES = np.diag([1.0, 1.0, -1.0])


class ShadedPainter:
    def __init__(self, bundle: Bundle[Scene], parts: list[Part], view: View, background: Colour) -> None:
        self._bundle, self._view = bundle, view
        self._background = column(background[:3])
        self._textures = Textures(bundle)
        self._pipeline = Pipeline(self._textures, _CUBE_AXES @ view.axes.T)
        self._lighting = Lighting(bundle.root, view)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(part.material for part in parts))}
        self._passes = [self._passes_of(name) for name in numbers]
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
        colours = self._pipeline.draw(
            self._passes[coat], fragments, behind, lambda owner: self._lighting.shine(owner, fragments)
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
        return material.passes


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
