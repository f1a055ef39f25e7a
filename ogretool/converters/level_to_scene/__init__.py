"""A compiled level as a scene that OGRE loads as it stands, with all that compiling it again would need."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ogretool.converters.level_to_scene.materials import MaterialMaker
from ogretool.converters.level_to_scene.nodes import NodeMaker
from ogretool.converters.level_to_scene.sky import make_sky
from ogretool.converters.level_to_scene.surfaces import report_unusable_numbers
from ogretool.converters.level_to_scene.textures import MISSING_IMAGE, Textures
from ogretool.core.findings import LOSS, counted
from ogretool.core.losses import Losses
from ogretool.formats.bsp.leftovers import leftovers_of
from ogretool.formats.images import write_image
from ogretool.formats.level_data import write_level_data
from ogretool.geometry.transform import Colour, float32
from ogretool.model.level import Level
from ogretool.model.level.data import LevelData
from ogretool.model.level.light import displayed_light, for_quake_3
from ogretool.model.level.records import FaceType
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle


def level_to_scene(bundle: Bundle[Level], *, patch_error: float) -> Bundle[Scene]:
    level = bundle.root
    level.check_uses()
    textures = Textures(bundle)
    materials = MaterialMaker(bundle, textures)
    nodes = NodeMaker(bundle, materials, patch_error)
    overbright = bundle.resources.game.rules.overbright
    scene = Scene(ambient=_mean_ambient(level, overbright))
    atlases = nodes.plan.atlases.pixels
    with ThreadPoolExecutor(1) as pool:  # the encoder releases the GIL, so it runs beside the making of the meshes
        encoded = pool.map(write_image, atlases.values())
        scene.root.children = nodes.make_all()
        bundle.generated.files |= zip(atlases, encoded, strict=True)

    for shader in nodes.plan.skies:
        if scene.skies:
            materials.approximate("OGRE has one sky, so a second is left out", shader.name)
        elif sky := make_sky(shader, bundle, materials, textures):
            scene.skies.append(sky)
    materials.losses.report_to(bundle.report)
    report_undrawn(bundle)
    report_unusable_numbers(level, bundle.report)
    report_unread(bundle)

    bundle.generated.files[nodes.data_file] = write_level_data(_in_quake_3_light(nodes.level_data(), overbright))
    bundle.report.figures |= {"triangles": nodes.triangles, "materials": len(nodes.plan.looks)}
    return bundle.with_root(scene, "scene")


def _in_quake_3_light(data: LevelData, overbright: int) -> LevelData:
    """What is carried is compiled for Quake 3."""
    grid = data.light_grid.points = data.light_grid.points.copy()
    for light in (grid["ambient"], grid["directed"], *(node.vertices["colour"][:, :3] for node in data.nodes.values())):
        light[...] = for_quake_3(light, overbright)
    return data


def _mean_ambient(level: Level, overbright: int) -> Colour | None:
    """The level's own materials take no light, but what a game adds to the scene should not be black."""
    ambient = level.light_grid["ambient"][:: max(len(level.light_grid) // 4096, 1)]
    in_the_open = ambient[ambient.any(axis=1)]
    if not len(in_the_open):
        return None
    red, green, blue = (float32(round(part / 255, 3)) for part in displayed_light(in_the_open, overbright).mean(axis=0))
    return (red, green, blue, 1.0)


def report_undrawn(bundle: Bundle[Level]) -> None:
    level = bundle.root
    if len(level.fogs):
        bundle.report.loss(f"OGRE has no fog volumes: {counted(len(level.fogs), 'volume')} kept, but not drawn")
    if foliage := np.count_nonzero(level.faces["type"] > FaceType.FLARE):
        bundle.report.loss(f"{counted(int(foliage), 'foliage face')} left out")
    if level.has_deluxemaps:
        bundle.report.add("note", LOSS, "the deluxemaps, which say from where the baked light falls, are left out")
    losses = Losses()
    losses.add_counts("a scene has no place for {}", {each.noun: each.amount for each in leftovers_of(level)})
    losses.report_to(bundle.report)


def report_unread(bundle: Bundle[Level]) -> None:
    """What explains an image that is missing, or a surface that looks plain."""
    game, report = bundle.resources.game, bundle.report
    names, drawn = bundle.root.shader_names, set(bundle.root.faces["shader"][bundle.root.is_drawn].tolist())
    unscripted = [names[number] for number in drawn if not game.definitions(names[number])]
    for cause in (*bundle.resources.passed_over, *game.discarded_with(unscripted)):
        message = f"{cause.message}; the whole file is passed over, as in the game"
        report.findings.append(replace(cause, rule="convert/unread-file", severity="warning", message=message))
    if not game.script_files and any(finding.rule == MISSING_IMAGE for finding in report.findings):
        report.add("note", "convert/no-game", "no game was found around the level; -r names its folder or a pk3")
