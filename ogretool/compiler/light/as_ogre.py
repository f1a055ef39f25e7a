"""Light as OGRE shows it: the lamps and the ambient colour, with shadows and without bounces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.direct import direct_light
from ogretool.compiler.light.grid import GridLight, Lattice, lamp_flows, light_from_grid
from ogretool.compiler.light.lamp_table import LampTable
from ogretool.compiler.light.lamps import Lamp
from ogretool.compiler.light.layout import Layout
from ogretool.compiler.light.leaks import Barriers
from ogretool.compiler.light.lightmaps import EVEN_BRIGHTNESS
from ogretool.compiler.light.patches import Patchwork
from ogretool.compiler.light.texels import Texels
from ogretool.geometry.arrays import Array

_PATCH_SIDE = 3


@dataclass(frozen=True, slots=True)
class OgreBake:
    layout: Layout
    lamps: Sequence[Lamp]
    ambient: Array
    earlier: tuple[Array, Lattice] | None
    """The grid of an earlier level, which then lights everything."""

    def texels(self, progress: Callable[[float], None]) -> tuple[Array, Array, Array]:
        """The slot, the triangle and the value of each texel in use."""
        parts, lamps = [], LampTable(self.lamps)
        for part in self.layout.on_texels(lambda each: (each.slots, each.triangles, self._light_on(each, lamps))):
            parts.append(part)
            progress(len(parts) / self.layout.task_count)
        slots, triangles, values = map(np.concatenate, zip(*parts, strict=True))
        return slots, triangles, values

    def _light_on(self, texels: Texels, lamps: LampTable) -> Array:
        layout = self.layout
        if self.earlier:
            return light_from_grid(*self.earlier, texels.points, texels.normals)
        if not self.lamps:
            return np.full((len(texels.slots), 3), EVEN_BRIGHTNESS)
        barriers = Barriers.among(texels, layout.atlas.curved[texels.triangles], layout.shadows, layout.texel_size)
        direct = direct_light(texels, Patchwork.of(texels, barriers, _PATCH_SIDE), lamps, layout.shadows)
        light: Array = self.ambient + barriers.stop_leaks(direct)
        return light.astype(np.float32)

    def in_the_air(self, points: Array) -> GridLight:
        light = GridLight.of_lamps(*lamp_flows(points, self.lamps, self.layout.shadows))
        return light._replace(ambient=light.ambient + self.ambient)
