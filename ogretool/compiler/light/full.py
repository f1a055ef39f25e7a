"""Physical light: lamps, the sky, glowing surfaces and their bounces, in linear colour.

At 1, light shows a white surface as white. Quake's own lights are summed apart, as q3map2 sums them, and then join in
as the linear light that looks the same.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.gathering.optics import Paint, painted
from ogretool.compiler.light.bounces import Gather, Quality, Surroundings
from ogretool.compiler.light.direct import direct_light
from ogretool.compiler.light.emitters import Emitters
from ogretool.compiler.light.exposure import GREY, Exposure, exposed, unexposed
from ogretool.compiler.light.grid import GridLight, lamp_flows
from ogretool.compiler.light.lamp_table import LampTable
from ogretool.compiler.light.lamps import Lamp
from ogretool.compiler.light.layout import Layout
from ogretool.compiler.light.leaks import Barriers, are_buried
from ogretool.compiler.light.patches import Patchwork
from ogretool.compiler.light.quake import WorldLight
from ogretool.compiler.light.skylight import Skylight
from ogretool.compiler.light.texels import Texels, interpolated
from ogretool.geometry.arrays import Array, area_normals, starts_of
from ogretool.geometry.groups import sums
from ogretool.geometry.rays import Hits
from ogretool.geometry.transform import Vector
from ogretool.model.level.records import LIGHTMAP_SIZE
from ogretool.model.material.srgb import linear

_WHITEST = 0.98
"""A closed room of pure white would grow brighter for ever."""
_BRIGHTEST = 1e4
_BACKSPLASH = 2 * np.pi / 300
"""For each percent of its power with which q3map2 lights a glowing surface itself, from a little in front of it."""


@dataclass(frozen=True, slots=True)
class Lights:
    """All that shines."""

    lamps: Sequence[Lamp]
    entity_lamps: Sequence[Lamp]
    shader_suns: Sequence[Lamp]
    sky: Skylight
    sky_colour: Vector | None
    """Unless the sky is the scene's own."""
    glowing: Array
    """The triangles whose glow counts."""
    bounces: int | None
    quality: Quality

    @property
    def quake_lamps(self) -> list[Lamp]:
        return [*self.entity_lamps, *self.shader_suns]


class _Sheet(NamedTuple):
    """What is kept of the texels of a few pages."""

    slots: Array
    triangles: Array
    points: Array
    normals: Array
    barriers: Barriers
    patchwork: Patchwork
    albedo: Array
    """Of each patch."""
    direct: Array
    quake_direct: Array
    is_sunk: Array
    """Whether it belongs to a door or lift, and starts out inside a wall or floor."""


class FullBake:
    """Bakes when it is made. Arrays have a row for each texel in use, and `slots` says which that is."""

    def __init__(
        self, layout: Layout, finishes: Sequence[Finish], lights: Lights, progress: Callable[[float], None]
    ) -> None:
        self._layout, self._finishes, self._lights = layout, finishes, lights
        self._side = lights.quality.patch_side(int((layout.atlas.owners >= 0).sum()))
        self._tables = [
            LampTable([lamp for lamp in lamps if lamp.lights_surfaces]) for lamps in (lights.lamps, lights.quake_lamps)
        ]
        self._sheets: list[_Sheet] = []
        for sheet in layout.on_texels(self._sheet):
            self._sheets.append(sheet)
            progress(0.3 * len(self._sheets) / layout.task_count)
        self.slots, self.triangles, self.points, self.normals = map(self._joined, _Sheet._fields[:4])
        self._first_patches = starts_of(np.array([len(sheet.albedo) for sheet in self._sheets]))
        self._albedo = self._joined("albedo")
        labels = np.concatenate([sheet.patchwork.labels + first for sheet, first in self._numbered()])
        self._map_hits(labels)
        gather = Gather(self.points, self.normals, labels, self._links(labels), lights.quality)
        dark = np.zeros((3, self._nothing + 1), np.float32)

        glowing = set(lights.glowing["finish"].tolist())

        def surroundings(sky: Skylight | None, paints: list[Paint | None]) -> Surroundings:
            paints = [paint if number in glowing else None for number, paint in enumerate(paints)]
            emitters = Emitters(lights.glowing, paints, np.array([each.two_sided for each in finishes]), layout.shadows)
            return Surroundings(layout.shadows, sky, emitters, self._end_of, dark)

        self._quake = surroundings(None, [finish.optics.surface_light for finish in finishes])
        self._physical = surroundings(lights.sky, [finish.optics.emission for finish in finishes])
        light = self._joined("quake_direct")
        if self._quake.emitters:
            found = gather.light(self._quake, self._on_patches(light), self._reflected, 0)
            light += self._on_texels(found) + self._backsplash()
        albedo = Exposure.of(finishes).albedo[layout.triangles["finish"][self.triangles]]
        self.quake_light = light
        """That of Quake's own lights alone, as q3map2 would store it."""
        # The engine dims what is brighter than 1, so no more than that may bounce or outshine physical light.
        on_screen = unexposed(light / light.max(axis=1, keepdims=True).clip(min=1), albedo)
        direct = self._joined("direct")
        sent = self._on_patches(direct + on_screen)
        self.is_all_quake = not (lights.lamps or lights.sky or self._physical.emitters)
        light = unexposed(light.clip(max=_BRIGHTEST), albedo) if self.is_all_quake else direct + on_screen
        if lights.bounces != 0 or lights.sky or self._physical.emitters:
            found = gather.light(
                self._physical, sent, self._reflected, lights.bounces, lambda share: progress(0.3 + 0.7 * share)
            )
            light += self._on_texels(found)
        self.light = self._settled(light)
        self.quake_light = self._settled(self.quake_light) if self.quake_light.any() else self.quake_light
        self._sheets.clear()

    def in_the_air(self, points: Array, earlier: GridLight | None, world: WorldLight) -> GridLight:
        """The light for players at some points, with that of an `earlier` grid if there is one."""
        shadows, quality = self._layout.shadows, self._lights.quality
        quake_lamps = [lamp for lamp in self._lights.quake_lamps if lamp.lights_grid]
        total, flows = lamp_flows(points, quake_lamps, shadows)
        if self._quake.emitters:
            more = self._quake.around(points, quality)
            total, flows = total + more[0], flows + more[1]
        shown = GridLight.of_lamps(total, flows)
        shown = shown.plus(earlier) if earlier else shown

        total, flows = lamp_flows(points, self._lights.lamps, shadows)
        more = self._physical.around(points, quality)
        added = GridLight.of_all_sides(total + more[0], flows + more[1])
        both = shown.mapped(lambda values: unexposed(values, GREY)).plus(added)
        both = both.mapped(lambda light: exposed(light, GREY))
        least = np.maximum(shown.ambient + world.ambient, world.least_on_grid)
        return both._replace(ambient=np.maximum(both.ambient, least))

    def _sheet(self, texels: Texels) -> _Sheet:
        layout, shadows = self._layout, self._layout.shadows
        barriers = Barriers.among(texels, layout.atlas.curved[texels.triangles], shadows, layout.texel_size)
        patchwork = Patchwork.of(texels, barriers, self._side)
        direct, quake_direct = (
            direct_light(texels, patchwork, lamps, shadows).clip(max=_BRIGHTEST) for lamps in self._tables
        )
        is_sunk = layout.triangles["model"][texels.triangles] > 0
        is_sunk[is_sunk] = are_buried(texels.points[is_sunk], texels.normals[is_sunk], shadows)
        return _Sheet(
            texels.slots, texels.triangles, texels.points, texels.normals, barriers, patchwork,
            patchwork.means(self._albedo_of(texels)), direct, quake_direct, is_sunk,
        )  # fmt: skip

    def _albedo_of(self, texels: Texels) -> Array:
        """At a random place in each texel, since its centre may fall on the same spot of every brick."""
        triangles, rows = self._layout.triangles, texels.triangles
        weights = self._layout.weights(rows, texels.slots, np.random.default_rng(0).uniform(-0.5, 0.5, (len(rows), 2)))
        albedo = painted([finish.optics.albedo for finish in self._finishes], triangles, rows, weights)
        tints = linear(interpolated(triangles["colours"][rows, :, :3], weights))
        result: Array = (albedo * tints).clip(max=_WHITEST)
        return result

    def _joined(self, name: str) -> Array:
        return np.concatenate([getattr(sheet, name) for sheet in self._sheets])

    def _numbered(self) -> list[tuple[_Sheet, int]]:
        """Each sheet, with the number of its first patch."""
        return list(zip(self._sheets, self._first_patches.tolist(), strict=True))

    def _by_sheet(self, values: Array) -> list[tuple[_Sheet, Array]]:
        parts = np.split(values, np.cumsum([len(sheet.slots) for sheet in self._sheets])[:-1])
        return list(zip(self._sheets, parts, strict=True))

    def _on_patches(self, light: Array) -> Array:
        return np.concatenate([sheet.patchwork.means(part) for sheet, part in self._by_sheet(light)])

    def _on_texels(self, light: Array) -> Array:
        return np.concatenate([sheet.patchwork.on_texels(light[first:]) for sheet, first in self._numbered()])

    def _links(self, labels: Array) -> Array:
        """Pairs of patches that touch, within a chart or across a seam."""
        across = labels[np.searchsorted(self.slots, self._layout.seams.nearest_slots()).clip(max=len(labels) - 1)]
        across = np.unique(np.sort(across, axis=0), axis=1)
        return np.hstack([across, *(sheet.patchwork.links + first for sheet, first in self._numbered())])

    def _map_hits(self, labels: Array) -> None:
        """A ray ends on a patch, on nothing, or on a texel beside a wall, which is as dark as either side."""
        layout, atlas = self._layout, self._layout.atlas
        firsts = starts_of(np.array([len(sheet.slots) for sheet in self._sheets]))
        barriers = Barriers.joined([sheet.barriers for sheet in self._sheets], firsts)
        beside, self._barriers = barriers.by_themselves()
        self._beside_walls = labels[beside]
        self._nothing = len(self._albedo) + len(beside)
        self._end_of_slot = np.full(atlas.owners.size + 1, self._nothing, np.int32)
        self._end_of_slot[self.slots] = labels
        self._end_of_slot[self.slots[beside]] = len(self._albedo) + np.arange(len(beside))

        places = atlas.places + np.outer(atlas.pages, (0, LIGHTMAP_SIZE))[:, None]
        nowhere = np.tile((0, len(atlas.owners) * LIGHTMAP_SIZE), (1, 3, 1))
        sides = np.pad(layout.sides, ((0, 0), (0, 1)), constant_values=-1).T
        corners = np.concatenate([places, nowhere])[sides]
        is_turned = sides[:, 0] != sides[:, 1]
        corners[is_turned, 1] = corners[is_turned, 1][:, [0, 2, 1]]
        self._places = corners.reshape(-1, 6).astype(np.float32)

    def _end_of(self, hits: Hits) -> Array:
        corners = self._places.take(2 * hits.triangle + hits.from_behind, axis=0).T
        first, second, third = hits.weights.T
        x, y = (
            (corners[axis] * first + corners[2 + axis] * second + corners[4 + axis] * third + 0.5).astype(np.int32)
            for axis in (0, 1)
        )
        result: Array = self._end_of_slot.take(y * LIGHTMAP_SIZE + x, mode="clip")
        return result

    def _reflected(self, light: Array) -> Array:
        radiance = light * self._albedo
        beside_walls = self._barriers.stop_leaks(radiance[self._beside_walls])
        return np.concatenate([radiance, beside_walls, np.zeros((1, 3))]).T.astype(np.float32, order="C")

    def _backsplash(self) -> Array:
        triangles, charts = self._layout.triangles, self._layout.atlas.charts
        areas = np.bincount(charts, np.linalg.norm(area_normals(triangles["corners"]), axis=1) / 2)[charts]
        lights = (finish.optics.shader_light for finish in self._finishes)
        percents, distances = np.array([(each.backsplash, each.backsplash_distance) for each in lights]).T
        percents, distances = percents[triangles["finish"]], distances[triangles["finish"]]
        shares = _BACKSPLASH * percents * (1 - distances / np.sqrt(distances**2 + areas / np.pi + 1e-9))
        colours = np.array([paint.mean if paint else np.zeros(3) for paint in self._quake.emitters.paints])
        result: Array = (colours[triangles["finish"]] * shares[:, None]).astype(np.float32)[self.triangles]
        return result

    def _settled(self, light: Array) -> Array:
        """With no leak under a wall, and with the hidden parts of doors and lifts as bright as the rest of them."""
        light = np.concatenate([sheet.barriers.stop_leaks(part) for sheet, part in self._by_sheet(light.clip(min=0))])
        is_sunk, models = self._joined("is_sunk"), self._layout.triangles["model"][self.triangles]
        if is_sunk.any():
            count = models.max() + 1
            in_the_open = np.bincount(models[~is_sunk], minlength=count)[:, None]
            means = np.where(
                in_the_open,
                sums(models[~is_sunk], light[~is_sunk], count) / in_the_open.clip(min=1),
                np.median(light, axis=0),
            )
            light[is_sunk] = means[models[is_sunk]]
        return light
