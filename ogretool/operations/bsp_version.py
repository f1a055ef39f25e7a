"""`--bsp-version 46`: fits another game's level to ioquake3's renderer. The writer then lays it out as Quake 3's."""

from dataclasses import replace

import numpy as np

from ogretool.core.findings import counted
from ogretool.core.losses import Losses
from ogretool.model.level import Level
from ogretool.model.level.games import QUAKE_3
from ogretool.model.level.light import for_quake_3
from ogretool.model.level.records import LIGHTMAP_SIZE, FaceType
from ogretool.model.level.repaging import with_small_pages
from ogretool.model.level.splitting import with_split_faces
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import GameFiles, drawn_shaders

_MOST_POLYGON_VERTICES, _MOST_VERTICES, _MOST_INDICES = 64, 999, 5997


def on_level(bundle: Bundle[Level]) -> Bundle[Level]:
    level, report = bundle.root, bundle.report
    # One that was compiled here is Quake 3's, whatever it was made from.
    game = bundle.resources.game if level.stored else GameFiles(bundle.resources)
    if not game.rules.is_ioquake3:
        level = _with_small_faces(level, game.rules.lightmaps_meshes)
        _report_shaders(bundle, game)
    if any(page.shape[:2] != (LIGHTMAP_SIZE, LIGHTMAP_SIZE) for page in level.lightmaps):
        if level.has_deluxemaps:
            report.loss("the deluxemaps are left out")
        level, coarser = with_small_pages(level)
        if coarser:
            report.loss(
                f"Quake 3's lightmaps are {LIGHTMAP_SIZE} wide, so light is coarser on {counted(coarser, 'face')}"
            )
    if len(level.lightmaps) == 1 and not game.rules.is_ioquake3:  # ioquake3 reads two
        level = replace(level, lightmaps=[*level.lightmaps, np.zeros_like(level.lightmaps[0])])
    if level.patch_steps is not None:
        report.loss("Quake 3 has no fixed patches, and cuts those curves by its own tolerance")
    return bundle.with_root(_with_quake_3_light(level, game.rules.overbright), "level")


def _with_small_faces(level: Level, lightmaps_meshes: bool) -> Level:
    """Only a polygon takes a lightmap there, and it has few vertices."""
    faces = level.faces.copy()
    is_lit_mesh = (faces["type"] == FaceType.MESH) & (faces["lightmap"] >= 0) & lightmaps_meshes
    faces["type"][is_lit_mesh] = FaceType.POLYGON
    faces["vectors"][is_lit_mesh] = 0  # without a normal, it is not culled as if it were flat
    most = np.select(
        [faces["type"] == FaceType.POLYGON, faces["type"] == FaceType.MESH], [_MOST_POLYGON_VERTICES, _MOST_VERTICES]
    )
    is_large = (faces["vertex_count"] > most) | (faces["index_count"] > _MOST_INDICES)
    return with_split_faces(replace(level, faces=faces), np.where(is_large, most // 3, 0))


def _with_quake_3_light(level: Level, overbright: int) -> Level:
    if overbright == QUAKE_3.overbright:
        return level
    vertices, grid = level.vertices.copy(), level.light_grid.copy()
    for light in (vertices["colour"][:, :3], grid["ambient"], grid["directed"]):
        light[...] = for_quake_3(light, overbright)
    step = 2 if level.has_deluxemaps else 1
    pages = [page if number % step else for_quake_3(page, overbright) for number, page in enumerate(level.lightmaps)]
    return replace(level, vertices=vertices, light_grid=grid, lightmaps=pages)


def _report_shaders(bundle: Bundle[Level], game: GameFiles) -> None:
    losses = Losses()
    for name in drawn_shaders(bundle.root):
        shader = game.shader(name)
        if shader and (shader.fault or game.rules.script_folder != QUAKE_3.script_folder):
            losses.add(f"Quake 3 will not read the {game.rules.title} script of {{}}", "shader", name)
    losses.report_to(bundle.report)
