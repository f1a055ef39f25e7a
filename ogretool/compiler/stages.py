"""Runs the compiler's stages in order."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.compiler import advice
from ogretool.compiler.assembly import Assembled, assemble, with_one_leaf
from ogretool.compiler.brushes.collision import add_brushes
from ogretool.compiler.brushwork.props import with_props
from ogretool.compiler.carried.restoring import restore
from ogretool.compiler.carried.source import STALE
from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.engine_limits import check_draft, check_memory
from ogretool.compiler.entities.keys import KeyChanges
from ogretool.compiler.entities.nodes import add_entities, add_world_keys
from ogretool.compiler.entities.places import Places
from ogretool.compiler.entities.review import review_entities, review_flags
from ogretool.compiler.entities.starts import Survey, add_start, lift_stuck_entities
from ogretool.compiler.faces.sky import game_sky, make_room_for_sky, sky_shader, with_sky
from ogretool.compiler.faces.surfaces import add_surfaces
from ogretool.compiler.gathering.artwork import Artwork
from ogretool.compiler.gathering.finishes import Finishes
from ogretool.compiler.gathering.geometry import gather
from ogretool.compiler.gathering.volumes import Volumes
from ogretool.compiler.light.grid import grid_fits
from ogretool.compiler.light.lighting import Lighting
from ogretool.compiler.light.modes import LightOptions, light_mode
from ogretool.compiler.sealing import sealed
from ogretool.compiler.visibility import VisMode, add_tree
from ogretool.formats.context import Generated
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.level import PLAYER_STARTS, Level, LevelEntity
from ogretool.model.level.brushes import brush_polygons
from ogretool.model.level.queries import PLAYER_SOLID
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle


class _Options(NamedTuple):
    light: LightOptions
    vis: VisMode
    scale: float
    """What the scene has been multiplied by already."""
    up_axis: str | None
    collision_error: float


def compile_level(
    bundle: Bundle[Scene],
    *,
    light: str | None,
    texel_size: float,
    sky: Vector | None,
    bounces: int | None,
    light_quality: str,
    vis: VisMode,
    scale: float,
    up_axis: str | None,
    collision_error: float,
) -> Bundle[Level]:
    """The scene as a level. Its shader script and images are the new bundle's generated files."""
    lighting = LightOptions(light_mode(bundle, light), texel_size, sky, bounces, light_quality)
    return _made(bundle, _Options(lighting, vis, scale, up_axis, collision_error), _Compilation.run)


def sketch_level(bundle: Bundle[Scene], light: LightOptions, collision_error: float) -> Bundle[Level]:
    """Only the faces, brushes, entities and light, for a scene to be made of. No engine could load it."""
    return _made(bundle, _Options(light, "none", 1, None, collision_error), _Compilation.sketch)


def _made(bundle: Bundle[Scene], options: _Options, make: Callable[["_Compilation"], Level]) -> Bundle[Level]:
    scene_files = set(bundle.generated.files)
    bundle.report.progress("Gathering faces", 0)
    bundle = with_props(bundle)
    if bundle.generated.brushwork:
        from ogretool.compiler.brushwork.building import lightmap_scale, with_level_data

        texel_size = options.light.texel_size * lightmap_scale(bundle.root)
        options = options._replace(light=options.light._replace(texel_size=texel_size))
        bundle = with_level_data(bundle)
    compilation = _Compilation(bundle, options)
    level = make(compilation)
    if bundle.generated.brushwork and options.light.mode == "none":
        bundle.report.figures["light"] = "even"
    files = {name: data for name, data in bundle.generated.files.items() if name not in scene_files}
    compilation.artwork.add_to(files)
    return replace(bundle.with_root(level, "level"), generated=Generated(bundle.generated.names, files=files))


class _Compilation:
    """Reads the scene when it is made, so that whatever is wrong with it is said before the long stages."""

    def __init__(self, bundle: Bundle[Scene], options: _Options) -> None:
        self._options, self._report = options, bundle.report
        self._draft = draft = Draft()
        changes = KeyChanges()
        whole = bundle
        bundle, self._moved = restore(bundle, draft, changes, options.light.mode)
        self._bundle = bundle
        self._is_carried = bool(len(draft.faces) or len(draft.brushes))
        add_world_keys(draft, bundle.root, changes)
        if draft.grid and not grid_fits(draft.grid, draft.entities[0]):
            message = "the light grid does not fit the world's gridsize, so players and items are lit otherwise"
            bundle.report.add("warning", STALE, message)
            draft.grid = None
        self._lighting = lighting = Lighting(whole, draft, options.light)
        self.artwork = Artwork(bundle, taken=[name for name, _, _ in draft.shaders])
        self._finishes = Finishes(bundle, self.artwork, not (lighting.lamps or draft.grid), lighting.is_physical)
        volumes = Volumes(bundle, self._finishes, self.artwork, draft, options.scale)
        geometry = gather(bundle, self._finishes, draft, volumes)
        advice.check_geometry(geometry, self._is_carried, bundle.report)
        self._triangles = geometry.triangles
        self._placed = add_entities(draft, bundle.root, geometry.models, changes, bundle.report)
        changes.report_to(bundle.report)
        review_entities(draft.entities, self._placed.nodes, bundle.report)
        review_flags(bundle.root, bundle.report)
        self._finishes.report_losses()
        advice.report_losses(bundle.root, bundle.report)
        check_draft(draft, len(self._finishes.made), len(self._placed.entities))

    def _assemble(self) -> Assembled:
        draft, report = self._draft, self._report
        report.progress("Making brushes", 0.05)
        arrivals = _origins(
            each for each in draft.entities if each.classname in (*PLAYER_STARTS, "misc_teleporter_dest")
        )
        add_brushes(draft, self._triangles, self._placed.origins, arrivals, self._options.collision_error)

        report.progress("Baking light", 0.15)
        self._add_faces()
        return assemble(draft)

    def sketch(self) -> Level:
        assembled = self._assemble()
        self._lighting.add_grid(assembled.level)
        return with_one_leaf(assembled)

    def run(self) -> Level:
        assembled, report = self._assemble(), self._report
        level = assembled.level

        report.progress("Placing the players", 0.5)
        two_sided = {finish.shader for finish in self._finishes.made if finish.two_sided}
        survey = Survey(level, assembled.opaque_faces, two_sided)
        places = Places(self._bundle.root.root, self._options.scale, self._options.up_axis, self._placed.nodes)
        self._place_players(level, survey, places)
        sky = self._sky_if_open(level, survey)

        report.progress("Lighting the grid", 0.55)
        self._lighting.add_grid(level)

        opaque, structural = assembled.opaque_faces, assembled.structural_brushes
        level = add_tree(level, opaque, structural, self._options.vis, report, places.of_point)
        level = sealed(with_sky(level, sky)) if sky else level
        check_memory(level, report)
        advice.summarise(level, report)
        return level

    def _add_faces(self) -> None:
        triangles, origins = self._triangles[self._triangles["drawn"]], self._placed.origins
        for model, origin in self._draft.carried_models.values():
            origins[model] = origin
        for lit in self._lighting.lightmaps(triangles, self._finishes, self.artwork, origins, self._placed.entities):
            add_surfaces(self._draft, lit, self._finishes.made, origins, self._report)

    def _place_players(self, level: Level, survey: Survey, places: Places) -> None:
        lift_stuck_entities(level, self._placed.entities, self._moved, places, self._report)
        is_cramped = not level.player_starts and add_start(
            level, survey, self._solid_corners(level), places, self._report
        )
        if not self._is_carried:
            advice.check_scale(self._triangles, self._options.scale, is_cramped, self._report)

    def _solid_corners(self, level: Level) -> Array:
        """The world's surfaces that stop a player. An earlier level has only brushes to say so."""
        if self._is_carried:
            polygons = brush_polygons(level, np.arange(level.models[WORLD]["brush_count"]))
            return np.take(polygons.points, polygons.triangles()[0], axis=0)
        triangles = self._triangles
        return np.compress(
            (triangles["model"] == WORLD) & (triangles["contents"] & PLAYER_SOLID != 0), triangles["corners"], axis=0
        )

    def _sky_if_open(self, level: Level, survey: Survey) -> str | None:
        """The sky's shader. An earlier level brings its own sky, or needs none."""
        if self._is_carried:
            return None
        # To bspc, a closed level leaks as soon as one entity is outside.
        points = _origins(each for each in level.entities if each.get("origin"))
        if not (survey.is_open(_origins(level.player_starts)) or survey.sees_out(points)):
            return None
        make_room_for_sky(level, points)
        named = game_sky(self._bundle, level.entities[0].get("sky"))
        return named or sky_shader(self._bundle, self.artwork, not self._lighting.lamps, self._lighting.sky_colour)


def _origins(entities: Iterable[LevelEntity]) -> Array:
    return np.reshape([entity.vector("origin") for entity in entities], (-1, 3))
