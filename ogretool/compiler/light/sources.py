"""Where a level's light comes from: the scene's lamps, the grid of an earlier level, or nowhere in particular."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.light.grid import Lattice, baked_grid, choose_cell, even_grid, light_from_grid
from ogretool.compiler.light.lamps import Lamp, direct_light, stop_leaks
from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.texels import Texels
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import label_rows, maxima, minima
from ogretool.geometry.rays import NOT_AVAILABLE, rays_available
from ogretool.geometry.transform import BLACK
from ogretool.model.level import PLAYER_BOX, Level
from ogretool.model.level.data import CarriedGrid
from ogretool.model.scene import Scene

EVEN_BRIGHTNESS = 0.8

_EARLIER = "the earlier level"
_OFF_THE_SURFACE = 8
_LARGEST_FIXTURE = 256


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
        points = lattice.steps() * lattice.cell
        # Points often lie exactly on a floor or a wall. Move them up, and towards the middle.
        nudges = np.where(points < points.mean(axis=0), 0.7, -0.7)
        nudges[(points[:, 2] < points[:, 2].max()) | (lattice.counts[2] == 1), 2] = 0.9
        return baked_grid(points + nudges, self.ambient, self.lamps, self.shadows)


def sources_of(
    scene: Scene,
    lamps: Sequence[Lamp],
    triangles: Array,
    finishes: Sequence[Finish],
    draft: Draft,
    mode: str,
    report: Report,
) -> Sources | None:
    """None if there is nothing to bake, and the level is to be evenly lit. The summary says which."""
    grid = draft.grid
    carried = (grid.points, Lattice.of(draft.entities[0], grid.minimum, grid.maximum)) if grid else None
    found = {
        _EARLIER: carried or draft.lightmaps,
        counted(len(lamps), "light"): lamps,
        "the materials' lightmaps": any(finish.lightmap is not None for finish in finishes),
    }
    names = [name for name, is_there in found.items() if is_there]
    report.figures["light"] = f"from {_EARLIER}, and even elsewhere" if found[_EARLIER] else "even"
    if mode == "none":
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
    casts = triangles["casts_shadow"] & ~_are_fixtures(triangles, lamps, report)
    ambient = np.nan_to_num(np.array((scene.ambient or BLACK)[:3])).clip(0, 4)
    return Sources(Shadows(triangles[casts], finishes), lamps, ambient, carried)


def _are_fixtures(triangles: Array, lamps: Sequence[Lamp], report: Report) -> Array:
    """Which triangles belong to a small object around a lamp. OGRE shines through such a bulb or shade."""
    objects, corners = label_rows(triangles["object"]), triangles["corners"]
    lows, highs = minima(objects, corners.min(axis=1)), maxima(objects, corners.max(axis=1))
    largest = min(_LARGEST_FIXTURE, np.ptp(corners, axis=(0, 1)).max() / 2)
    is_small = (highs - lows < np.ptp(PLAYER_BOX, axis=0)).any(axis=1) & (highs - lows < largest).all(axis=1)
    fixtures, names = np.zeros(len(lows), bool), []
    for lamp in (lamp for lamp in lamps if lamp.light.type != "directional" and lamp.light.cast_shadows):
        if (around := is_small & ((lows < lamp.position) & (lamp.position < highs)).all(axis=1)).any():
            fixtures |= around
            names.append(lamp.light.name or "unnamed")
    if names:
        message = f"the small objects around {counted(len(names), 'light')} cast no shadow: {examples(names)}"
        report.add("note", "convert/light-fixture", message)
    result: Array = fixtures[objects]
    return result


def add_light_grid(level: Level, carried: CarriedGrid | None, sources: Sources | None) -> None:
    entity, world = level.entities[0], level.models[WORLD]
    if carried:
        world["min"] = np.minimum(world["min"], carried.minimum)
        world["max"] = np.maximum(world["max"], carried.maximum)
    else:
        world["min"], world["max"] = np.floor(world["min"]), np.ceil(world["max"])
        choose_cell(entity, world["min"], world["max"])
    lattice = Lattice.of(entity, world["min"], world["max"])
    if carried:
        # The lattice is anchored at the origin, so a larger world only adds points around the old ones.
        level.light_grid = carried.points[Lattice.of(entity, carried.minimum, carried.maximum).rows(lattice.steps())]
    elif sources and sources.lamps:
        level.light_grid = sources.grid(lattice)
    else:
        level.light_grid = even_grid(len(lattice.steps()), EVEN_BRIGHTNESS)
