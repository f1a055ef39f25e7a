"""Decides how a level is lit, and runs the bake for its faces and for its grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.gathering.artwork import Artwork
from ogretool.compiler.gathering.finishes import Finishes
from ogretool.compiler.light.as_ogre import OgreBake
from ogretool.compiler.light.exposure import Exposure
from ogretool.compiler.light.full import FullBake
from ogretool.compiler.light.grid import (
    GridLight,
    Lattice,
    are_in_the_open,
    choose_cell,
    even_grid,
    is_open,
    light_from_grid,
)
from ogretool.compiler.light.lamps import Lamp, is_light_class, lamps_of
from ogretool.compiler.light.layout import Layout, lay_out
from ogretool.compiler.light.lightmaps import (
    EVEN_BRIGHTNESS,
    Lightmaps,
    baked_lightmaps,
    even_lightmaps,
    keep_painted,
    no_lightmaps,
)
from ogretool.compiler.light.modes import PHYSICAL, LightOptions
from ogretool.compiler.light.quake import WorldLight, standing_models
from ogretool.compiler.light.relighting import EarlierFaces
from ogretool.compiler.light.sources import are_fixtures, describe, lights_of, viewpoints_of
from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array
from ogretool.geometry.rays import NOT_AVAILABLE, rays_available
from ogretool.geometry.transform import BLACK
from ogretool.model.level import Level, LevelEntity
from ogretool.model.level.records import GRID_POINT
from ogretool.model.material.srgb import shown
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle

_EARLIER = "the earlier level"
_DIM = 0.1


class Lighting:
    """`bundle` is the whole scene, also what the draft has taken from it."""

    def __init__(self, bundle: Bundle[Scene], draft: Draft, options: LightOptions) -> None:
        self._bundle, self._draft, self._options, self._report = bundle, draft, options, bundle.report
        self.is_physical = options.mode in PHYSICAL
        wants_lamps = self.is_physical or (options.mode == "bake" and not draft.grid)
        self.lamps = lamps_of(bundle.root, bundle.report, physical=self.is_physical) if wants_lamps else []
        self.sky_colour = options.sky
        """What the sky is to look like, in linear colour, if the light decides that."""
        self._ambient = np.nan_to_num(np.array((bundle.root.ambient or BLACK)[:3])).clip(0, 4)
        self._layout: Layout | None = None
        self._in_the_air: Callable[[Array, GridLight | None], GridLight] | None = None

    def lightmaps(
        self, triangles: Array, finishes: Finishes, artwork: Artwork, origins: Array, added: Sequence[LevelEntity]
    ) -> list[Lightmaps]:
        """The light of the drawn `triangles`. Faces that the draft has already may be changed, or taken over.

        `origins` has a row for each model, and `added` are the entities that no earlier level had.
        """
        triangles = triangles.copy()
        if len(triangles):
            triangles["casts_shadow"] &= ~are_fixtures(triangles, self.lamps, self._report)
        if self.is_physical:
            triangles["colours"][..., :3] = shown(triangles["colours"][..., :3])
        is_lit = finishes.column("lit").astype(bool)[triangles["finish"]]
        lit = self._physical(triangles, finishes, artwork, origins, added) if self.is_physical else None
        lit = lit or self._as_ogre(triangles, finishes, is_lit.any()) or even_lightmaps(triangles[is_lit])
        return [lit, no_lightmaps(triangles[~is_lit])]

    def _as_ogre(self, triangles: Array, finishes: Finishes, takes_light: bool) -> Lightmaps | None:
        """None if there is nothing to bake, and the level is to be evenly lit. The summary says which."""
        draft, figures = self._draft, self._report.figures
        found = {
            _EARLIER: draft.grid or draft.lightmaps,
            counted(len(self.lamps), "light"): self.lamps,
            "the materials' lightmaps": any(finish.lightmap is not None for finish in finishes.made),
        }
        names = [name for name, is_there in found.items() if is_there]
        figures["light"] = f"from {_EARLIER}, and even elsewhere" if found[_EARLIER] else "even"
        if self._options.mode == "none":
            return None
        if self._options.mode == "bake" and not found[_EARLIER]:
            self._note_unused_keys()
        if not names:
            figures["light"] = "even, since the scene has no lights"
            return None
        if len(triangles) and not self._can_trace():
            return None
        figures["light"] = "from " + " and ".join(names)
        if not takes_light:
            return None
        layout = self._lay_out(triangles, finishes, self.lamps, physical=False)
        bake = OgreBake(layout, self.lamps, self._ambient, self._earlier_grid())
        slots, rows, values = bake.texels(self._progress)
        keep_painted(values, layout, rows, slots, finishes.made)
        if self.lamps:
            self._in_the_air = lambda points, _earlier: bake.in_the_air(points)
            self._warn_if_dark(values)
        return baked_lightmaps(layout, slots, values, finishes.column("reflects"), finishes.column("glows"))

    def _physical(
        self, new: Array, finishes: Finishes, artwork: Artwork, origins: Array, added: Sequence[LevelEntity]
    ) -> Lightmaps | None:
        """None if nothing shines."""
        draft, adds = self._draft, self._options.mode == "add"
        earlier = EarlierFaces(draft, finishes, origins) if len(draft.faces) else None
        triangles = np.concatenate([new, earlier.triangles]) if earlier else new
        if not finishes.column("lit").astype(bool)[triangles["finish"]].any() or not self._can_trace():
            return None
        triangles = triangles.copy()
        stands = np.isin(triangles["model"], standing_models(draft.entities))
        triangles["casts_shadow"][stands] = finishes.column("casts_shadow")[triangles["finish"][stands]]
        shining = (new, added) if adds else (triangles, draft.entities)
        lights = lights_of(self._bundle, draft, finishes, artwork, self.lamps, *shining, self._options)
        world = WorldLight.of(LevelEntity([]) if adds else draft.entities[0])
        sources = describe(lights, world)
        if not sources:
            if earlier and not adds:
                message = (
                    f"nothing in the scene shines, so it keeps the light of {_EARLIER}; -r adds the game's shaders"
                )
                self._report.add("warning", "convert/dark-level", message)
            return None
        self._report.figures["light"] = "from " + ", ".join([_EARLIER] * adds + sources)
        if lights.sky_colour is not None:
            self.sky_colour = lights.sky_colour
        if world.ambient.any() and (lights.lamps or lights.sky):
            message = "worldspawn's _ambient only lifts what is darker than it, since the physical light has bounces"
            self._report.add("note", "convert/light-keys", message)
        world = world._replace(ambient=world.ambient + (0 if earlier else self._ambient))
        layout = self._lay_out(
            triangles, finishes, [*lights.lamps, *lights.quake_lamps], physical=True, is_sealed=bool(earlier)
        )
        bake = FullBake(layout, finishes.made, lights, self._progress)
        self._in_the_air = lambda points, grid: bake.in_the_air(points, grid, world)

        exposure, numbers = Exposure.of(finishes.made), layout.triangles["finish"][bake.triangles]
        is_new = layout.triangles["object"] >= 0
        if adds and earlier:
            values = exposure.brightened(self._earlier_values(earlier, layout, bake), bake.light, numbers)
            is_kept = is_new | earlier.add_light(layout, self._on_pages(layout, bake), exposure.brightened)
        else:
            values = exposure.values(bake.light, numbers, clips=not bake.is_all_quake)
            values = world.added_to(values, bake.quake_light, exposure.gains[numbers])
            is_kept = is_new | ~finishes.column("is_deformed")[layout.triangles["finish"]]
            self._warn_if_dark(values)
        keep_painted(values, layout, bake.triangles, bake.slots, finishes.made)
        if earlier:
            earlier.drop(layout.triangles[is_kept & ~is_new])
        # q3map2 leaves what is too bright to the engine.
        gains = np.ones(len(finishes.made)) if bake.is_all_quake else finishes.make_room_for(values, numbers)
        factors = 1 / gains[:, None]
        lit = baked_lightmaps(layout, bake.slots, values, factors, np.zeros_like(factors))
        return replace(lit.only(is_kept), is_physical=True)

    def _earlier_values(self, earlier: EarlierFaces, layout: Layout, bake: FullBake) -> Array:
        """What the earlier level has at each texel: in its lightmaps, or for new geometry in its grid."""
        is_new = layout.triangles["object"][bake.triangles] >= 0
        values, rows = np.full((len(is_new), 3), EVEN_BRIGHTNESS), bake.triangles[~is_new]
        values[~is_new] = earlier.values_at(layout, rows, layout.weights(rows, bake.slots[~is_new]))
        if grid := self._earlier_grid():
            values[is_new] = light_from_grid(*grid, bake.points[is_new], bake.normals[is_new])
        return values

    @staticmethod
    def _on_pages(layout: Layout, bake: FullBake) -> Array:
        light = np.zeros((layout.atlas.owners.size, 3), np.float32)
        light[bake.slots] = bake.light
        return light

    def _lay_out(
        self, triangles: Array, finishes: Finishes, lamps: Sequence[Lamp], *, physical: bool, is_sealed: bool = False
    ) -> Layout:
        viewpoints = viewpoints_of(self._draft, lamps)
        self._layout = lay_out(
            triangles, finishes, viewpoints, self._options.texel_size, physical=physical, is_sealed=is_sealed
        )
        return self._layout

    def _earlier_grid(self) -> tuple[Array, Lattice] | None:
        grid = self._draft.grid
        return (grid.points, Lattice.of(self._draft.entities[0], grid.minimum, grid.maximum)) if grid else None

    def _can_trace(self) -> bool:
        if not rays_available() and not any(each.rule == "convert/unlit" for each in self._report.findings):
            self._report.add("warning", "convert/unlit", f"no light is baked: {NOT_AVAILABLE}")
        return rays_available()

    def _progress(self, share: float) -> None:
        self._report.progress("Baking light", 0.2 + 0.3 * share)

    def _note_unused_keys(self) -> None:
        entities = self._draft.entities
        if any(is_light_class(each.classname) for each in entities) or np.any(WorldLight.of(entities[0])):
            message = (
                "the keys of light entities, and worldspawn's _ambient and _minlight, count only with --light full"
            )
            self._report.add("note", "convert/light-keys", message)

    def _warn_if_dark(self, values: Array) -> None:
        share = float((values.max(axis=1) > _DIM).mean())
        if share < 0.02:
            message = (
                f"the level is nearly black: the lights reach {share:.1%} of it; check their range and attenuation, "
                "that no wall or lamp shade encloses them, and the ambient colour, or use --light none"
            )
            self._report.add("warning", "convert/dark-level", message)

    def add_grid(self, level: Level) -> None:
        entity, world, carried = level.entities[0], level.models[WORLD], self._draft.grid
        if carried:
            world["min"] = np.minimum(world["min"], carried.minimum)
            world["max"] = np.maximum(world["max"], carried.maximum)
        else:
            world["min"], world["max"] = np.floor(world["min"]), np.ceil(world["max"])
            choose_cell(entity, world["min"], world["max"])
        lattice = Lattice.of(entity, world["min"], world["max"])
        # The lattice is anchored at the origin, so a larger world only adds points around the old ones.
        earlier = self._earlier_grid()
        grid = (
            earlier[0][earlier[1].rows(lattice.steps())]
            if earlier
            else even_grid(len(lattice.steps()), EVEN_BRIGHTNESS)
        )
        if self._in_the_air and self._layout:
            points = lattice.points()
            in_the_open = is_open(grid) if earlier else are_in_the_open(points, self._layout.shadows)
            old, adds = grid[in_the_open], self._options.mode == "add"
            new = self._in_the_air(points[in_the_open], GridLight.of_records(old) if adds else None).records()
            is_same = (
                adds & (new["ambient"] == old["ambient"]).all(axis=1) & (new["directed"] == old["directed"]).all(axis=1)
            )
            grid[~in_the_open], grid[in_the_open] = np.zeros((), GRID_POINT), np.where(is_same, old, new)
        level.light_grid = grid
