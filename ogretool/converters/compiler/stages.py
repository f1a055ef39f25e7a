"""Runs the compiler's stages in order."""

from dataclasses import replace

import numpy as np

from ogretool.converters.compiler import advice
from ogretool.converters.compiler.artwork import Artwork
from ogretool.converters.compiler.assembly import assemble
from ogretool.converters.compiler.brushes import add_brushes
from ogretool.converters.compiler.carried import restore
from ogretool.converters.compiler.draft import WORLD, Draft
from ogretool.converters.compiler.entities import Placed, add_entities
from ogretool.converters.compiler.finishes import Finish, Finishes
from ogretool.converters.compiler.gathering import Geometry, gather
from ogretool.converters.compiler.light import baked_lightmaps, even_lightmaps, no_lightmaps
from ogretool.converters.compiler.light.grid import Lattice, choose_cell, even_grid, usable_grid
from ogretool.converters.compiler.light.sources import EVEN_BRIGHTNESS, Sources, sources_of
from ogretool.converters.compiler.sky import make_room_for_sky, sky_shader, with_sky
from ogretool.converters.compiler.starts import Room, add_start, lift_stuck_entities
from ogretool.converters.compiler.surfaces import add_surfaces
from ogretool.converters.compiler.survey import Survey
from ogretool.converters.compiler.visibility import add_tree
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.core.options import Options
from ogretool.formats.context import Generated
from ogretool.formats.registry import Format
from ogretool.model.arrays import Array
from ogretool.model.level import PLAYER_STARTS, Level
from ogretool.model.level_data import CarriedGrid
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle


def compile_level(bundle: Bundle[Scene], target: Format, options: Options) -> Bundle[Level]:
    """The scene as a level. Its shader script and images are the new bundle's generated files."""
    report, draft = bundle.report, Draft()
    report.progress("Gathering faces", 0)
    scene_files = set(bundle.generated.files)
    bundle = restore(bundle, draft)
    is_carried = bool(len(draft.faces) or len(draft.brushes))
    draft.grid = usable_grid(draft.grid, draft.entities[0])

    artwork = Artwork(bundle, taken=[name for name, _, _ in draft.shaders])
    finishes = Finishes(bundle, artwork)
    geometry = gather(bundle, finishes, draft)
    triangles = geometry.triangles
    _check_not_empty(geometry, is_carried, report)
    placed = add_entities(draft, bundle.root, geometry.models, report)
    finishes.report_losses()
    advice.report_losses(bundle.root, report)
    advice.check_draft(draft, len(finishes.made), len(placed.entities))

    report.progress("Making brushes", 0.05)
    starts = [entity.vector("origin") for entity in draft.entities if entity.classname in PLAYER_STARTS]
    two_sided = _has(triangles, [finish.two_sided for finish in finishes.made])
    add_brushes(draft, triangles, placed.origins, np.reshape(starts, (-1, 3)))

    report.progress("Baking light", 0.15)
    sources = sources_of(bundle.root, triangles, finishes.made, draft, options, report)
    _add_faces(draft, triangles, finishes.made, sources, placed, options, report)

    report.progress("Placing the players", 0.5)
    assembled = assemble(draft)
    level = assembled.level
    walls = _has(triangles, [finish.blocks_sight for finish in finishes.made]) & (triangles["model"] == WORLD)
    survey = Survey(triangles["corners"][walls], two_sided[walls])
    player_fits = _place_players(level, placed, survey, triangles, report)
    sky = None
    if not is_carried:
        advice.check_scale(triangles, options.scale, player_fits, report)
        if survey.is_open(np.array([start.vector("origin") for start in level.player_starts])):
            sky = sky_shader(bundle, artwork)
            make_room_for_sky(level)

    report.progress("Lighting the grid", 0.55)
    level.light_grid = _light_grid(level, draft.grid, sources)
    report.figures |= advice.closing_figures(level)
    level = add_tree(level, assembled.opaque_faces, assembled.structural_brushes, options.vis, report)
    level = with_sky(level, sky) if sky else level
    report.figures |= advice.closing_figures(level)
    advice.check_memory(level, report)

    files = {name: data for name, data in bundle.generated.files.items() if name not in scene_files}
    artwork.add_to(files)
    return replace(bundle.with_root(level, "level"), generated=Generated(bundle.generated.names, files=files))


def _has(triangles: Array, by_finish: list[bool]) -> Array:
    """Which triangles are drawn with a finish that has some property."""
    result: Array = triangles["drawn"] & np.array([*by_finish, False])[triangles["finish"]]
    return result


def _check_not_empty(geometry: Geometry, is_carried: bool, report: Report) -> None:
    dropped = counted(geometry.dropped, "triangle")
    if len(geometry.triangles) or is_carried:
        if geometry.dropped:
            report.add("note", "convert/degenerate", f"left out {dropped} without an area")
    elif geometry.dropped:
        raise AssetError(f"there is nothing to build a level from: it has only {dropped} without an area (degenerate)")
    else:
        missing = [finding.message for finding in report.findings if finding.rule == "convert/missing-mesh"]
        raise AssetError(
            ": ".join(["there is nothing to build a level from", *(missing[:1] or ["it has no triangles"])])
        )


def _add_faces(
    draft: Draft,
    triangles: Array,
    finishes: list[Finish],
    sources: Sources | None,
    placed: Placed,
    options: Options,
    report: Report,
) -> None:
    is_lit = _has(triangles, [finish.lit for finish in finishes])
    if sources and is_lit.any():
        lit = baked_lightmaps(triangles[is_lit], finishes, sources, options.texel_size, report)
    else:
        lit = even_lightmaps(triangles[is_lit])
    for lightmaps in (lit, no_lightmaps(triangles[triangles["drawn"] & ~is_lit])):
        add_surfaces(draft, lightmaps, finishes, placed.origins)


def _place_players(level: Level, placed: Placed, survey: Survey, triangles: Array, report: Report) -> bool:
    """Whether there is room for one."""
    room = Room(level)
    lift_stuck_entities(room, placed.entities, report)
    return bool(level.player_starts) or add_start(level, room, survey, triangles, report)


def _light_grid(level: Level, carried: CarriedGrid | None, sources: Sources | None) -> Array:
    entity, world = level.entities[0], level.models[WORLD]
    if carried:
        # The lattice is anchored at the origin, so a larger world only adds points around the old ones.
        world["min"], world["max"] = (
            np.minimum(world["min"], carried.minimum),
            np.maximum(world["max"], carried.maximum),
        )
        old, new = Lattice.of(entity, carried.minimum, carried.maximum), Lattice.of(entity, world["min"], world["max"])
        result: Array = carried.points[old.rows(new.steps())]
        return result
    world["min"], world["max"] = np.floor(world["min"]), np.ceil(world["max"])
    choose_cell(entity, world["min"], world["max"])
    lattice = Lattice.of(entity, world["min"], world["max"])
    return sources.grid(lattice) if sources else even_grid(len(lattice.steps()), EVEN_BRIGHTNESS)
