"""Where a level's light comes from: the scene's lamps, the grid of an earlier level, or nowhere in particular."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.converters.compiler.draft import Draft
from ogretool.converters.compiler.finishes import Finish
from ogretool.converters.compiler.light.direct import direct_light, stop_leaks
from ogretool.converters.compiler.light.grid import Lattice, baked_grid, even_grid, light_from_grid
from ogretool.converters.compiler.light.lamps import Lamp, lamps_of
from ogretool.converters.compiler.light.shadows import Shadows
from ogretool.converters.compiler.light.texels import Texels
from ogretool.converters.rays import NOT_AVAILABLE, rays_available
from ogretool.core.findings import Report, counted
from ogretool.core.options import Options
from ogretool.model.arrays import Array
from ogretool.model.scene import Scene
from ogretool.model.transform import BLACK

EVEN_BRIGHTNESS = 0.8

_OFF_THE_SURFACE = 8


@dataclass(frozen=True, slots=True)
class Sources:
    shadows: Shadows
    lamps: Sequence[Lamp]
    ambient: Array
    carried: tuple[Array, Lattice] | None = None

    def light_on(self, texels: Texels, curved: Array, texel_size: float) -> Array:
        if self.carried:
            return light_from_grid(*self.carried, texels.points + texels.normals * _OFF_THE_SURFACE, texels.normals)
        if not self.lamps:
            return np.full((len(texels.slots), 3), EVEN_BRIGHTNESS)
        direct = direct_light(texels, self.lamps, self.shadows)
        result: Array = self.ambient + stop_leaks(direct, texels, curved, self.shadows, texel_size)
        return result

    def grid(self, lattice: Lattice) -> Array:
        if not self.lamps:
            return even_grid(len(lattice.steps()), EVEN_BRIGHTNESS)
        points = lattice.steps() * lattice.cell
        # Points often lie exactly on a floor or a wall. Move them up, and towards the middle.
        nudges = np.where(points < points.mean(axis=0), 0.7, -0.7)
        nudges[(points[:, 2] < points[:, 2].max()) | (lattice.counts[2] == 1), 2] = 0.9
        return baked_grid(points + nudges, self.ambient, self.lamps, self.shadows)


def sources_of(
    scene: Scene, triangles: Array, finishes: Sequence[Finish], draft: Draft, options: Options, report: Report
) -> Sources | None:
    """None if there is nothing to bake, and the level is to be evenly lit. The summary says which."""
    grid = draft.grid
    lamps = lamps_of(scene, report) if options.light == "bake" and grid is None else []
    carried = grid and (grid.points, Lattice.of(draft.entities[0], grid.minimum, grid.maximum))
    found = {
        "the earlier level": carried or draft.lightmaps,
        counted(len(lamps), "light"): lamps,
        "the materials' lightmaps": any(finish.lightmap is not None for finish in finishes),
    }
    names = [name for name, is_there in found.items() if is_there]
    report.figures["light"] = "even"
    if options.light == "none":
        return None
    if not names:
        report.figures["light"] = "even, since the scene has no lights"
        return None
    if len(triangles) and not rays_available():
        report.add("warning", "convert/unlit", f"no light is baked: {NOT_AVAILABLE}")
        return None
    report.figures["light"] = "from " + " and ".join(names)
    if not len(triangles):
        return None
    ambient = np.nan_to_num(np.array((scene.ambient or BLACK)[:3])).clip(0, 4)
    return Sources(Shadows(triangles[triangles["casts_shadow"]], finishes), lamps, ambient, carried)
