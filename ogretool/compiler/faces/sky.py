"""A backdrop around an open scene. ioquake3 never clears the screen, so the void would show the last frame, smeared."""

from dataclasses import replace
from itertools import product

import numpy as np

from ogretool.compiler.engine_limits import WORLD_EDGE
from ogretool.compiler.faces.records import triangle_faces
from ogretool.compiler.gathering.artwork import Artwork, tinted
from ogretool.compiler.gathering.optics import Paint
from ogretool.core.names import encode_name
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.geometry.transform import Vector
from ogretool.model.level import Level
from ogretool.model.level.records import NO_LIGHTMAP, SHADER, VERTEX, Surface
from ogretool.model.material import TextureUnit
from ogretool.model.material.appearance import appearance_of
from ogretool.model.material.quake_shader import SKY_BOX_SIDES, Setting, Shader, SkyParameters, Stage
from ogretool.model.material.srgb import shown_colour
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle

# Far enough for a rocket jump from the highest point.
_MARGIN = 512
DAYLIGHT = (0.45, 0.6, 0.8, 1.0)
_BLACK = 0.1
_CLOUD_HEIGHT = 256
_FLAGS = Surface.SKY | Surface.NOIMPACT | Surface.NOMARKS | Surface.NOLIGHTMAP | Surface.NODLIGHT | Surface.NONSOLID
# For each of Quake's images: OGRE's that belongs there, and the quarter turns to the left that it needs.
_CUBE_SIDES = {"rt": ("rt", 0), "lf": ("lf", 0), "bk": ("fr", 0), "ft": ("bk", 0), "up": ("up", -1), "dn": ("dn", 1)}
_AXIS_SIDES = ("rt", "lf", "bk", "ft", "up", "dn")
_CUBE_ORDER = ("fr", "bk", "lf", "rt", "up", "dn")


def make_room_for_sky(level: Level, points: Array) -> None:
    """Widen the world's box beyond its geometry, and beyond the `points` where entities are."""
    world = level.models[0]
    corners = np.vstack([world["min"], world["max"], points])
    world["min"], world["max"] = np.clip(
        [corners.min(axis=0) - _MARGIN, corners.max(axis=0) + _MARGIN], -WORLD_EDGE, WORLD_EDGE
    )


def game_sky(bundle: Bundle[Scene], key: str) -> str | None:
    """The game's sky shader that the world's `sky` key names, with or without its first folders."""
    if not key:
        return None
    for name in (key, f"textures/{key}", f"textures/skies/{key}"):
        if (shader := bundle.resources.game.shader(name)) and shader.sky:
            return shader.name
    message = f"the sky '{key}' is no sky shader of the game (-r adds a place to look); the scene's own stands in"
    bundle.report.add("warning", "convert/missing-material", message)
    return None


def sky_light(bundle: Bundle[Scene], artwork: Artwork) -> Array | None:
    """The mean linear colour of the scene's sky towards +X, -X, +Y, -Y, +Z and -Z. None if it names no sky."""
    material, unit = _sky_texture(bundle, quietly=True)
    background = bundle.root.background
    if not unit.images and (background is None or max(background[:3]) < _BLACK):
        return None
    plain = tinted(None, background or DAYLIGHT)
    names = [_cube_image(unit, _CUBE_SIDES[side][0]) or next(iter(unit.images), None) for side in _AXIS_SIDES]
    images = {name: artwork.pixels(name, material) for name in names}
    return np.array([Paint.of((1, 1, 1), plain if images[name] is None else images[name]).mean for name in names])


def sky_shader(bundle: Bundle[Scene], artwork: Artwork, evenly_lit: bool, colour: Vector | None = None) -> str:
    """The scene's sky box, or its dome or plane as clouds, over the linear `colour` or else its background colour."""
    name = artwork.name("sky")
    material, unit = _sky_texture(bundle)
    background = shown_colour((*colour, 1)) if colour else bundle.root.background
    # Exporters write black when nothing was chosen. Without lights, that is no night scene.
    if background is None or (evenly_lit and not colour and max(background[:3]) < _BLACK):
        background = DAYLIGHT
    plain = tinted(None, (*background[:3], 1))
    for side in SKY_BOX_SIDES:
        source, turns = _CUBE_SIDES[side]
        pixels = artwork.pixels(_cube_image(unit, source), material)
        artwork.add_image(f"{name}_{side}", plain if pixels is None else np.rot90(pixels, turns))
    # OGRE's plugin shows only this layer, and ioquake3 draws it over the box.
    stages = []
    if not unit.cubic:
        pixels = artwork.pixels(next(iter(unit.images), None), material)
        drift = [Setting("scroll", (-unit.scroll_speed[0], -unit.scroll_speed[1]))] if any(unit.scroll_speed) else []
        stages.append(Stage([artwork.add_image(name, plain if pixels is None else pixels)], uv_changes=drift))
    parameters = ["sky", "noimpact", "nomarks", "nolightmap", "nodlight", "nonsolid"]
    artwork.shaders.append(Shader(name, stages, parameters, sky=SkyParameters(name, _CLOUD_HEIGHT)))
    return name


def _sky_texture(bundle: Bundle[Scene], quietly: bool = False) -> tuple[str, TextureUnit]:
    """The name of the sky's material, and its image."""
    name = next((sky.material for sky in bundle.root.skies if sky.active), "")
    material = bundle.material(name) if name else None
    if name and material is None and not quietly:
        message = f"the sky's material '{name}' was not found (-r adds a place to look); a plain colour stands in"
        bundle.report.add("warning", "convert/missing-material", message)
    return name, appearance_of(material).texture or TextureUnit()


def _cube_image(unit: TextureUnit, side: str) -> str | None:
    if not unit.cubic:
        return None
    if len(unit.images) == len(_CUBE_ORDER):
        return unit.images[_CUBE_ORDER.index(side)]
    stem, dot, extension = unit.images[0].rpartition(".")
    return f"{stem}_{side}.{extension}" if dot else f"{extension}_{side}"


def with_sky(level: Level, shader: str) -> Level:
    """The level with six faces on its world's box, which are drawn from everywhere.

    They come after the tree, so that they change neither what is inside nor how large the leaves' contents are.
    """
    world = level.models[0]
    vertices, triangles = _inward_box(world["min"], world["max"])
    sky = triangle_faces(vertices, triangles, len(level.shaders), NO_LIGHTMAP)
    sky.faces["first_vertex"] += len(level.vertices)
    sky.faces["first_index"] += len(level.indices)
    place, count = int(world["face_count"]), len(sky.faces)
    models, leaves = level.models.copy(), level.leaves.copy()
    models["face_count"][0] += count
    models["first_face"][1:] += count

    listed = level.leaf_faces[expand_ranges(leaves["first_face"], leaves["face_count"])]
    listed[listed >= place] += count
    is_open = leaves["cluster"] >= 0
    ends = np.cumsum(leaves["face_count"])[is_open]
    listed = np.insert(listed, np.repeat(ends, count), np.tile(place + np.arange(count), len(ends)))
    leaves["face_count"] += count * is_open
    leaves["first_face"] = starts_of(leaves["face_count"])
    return replace(
        level,
        shaders=np.append(level.shaders, np.array([(encode_name(shader), _FLAGS, 0)], SHADER)),
        faces=np.insert(level.faces, place, sky.faces),
        vertices=np.append(level.vertices, sky.vertices),
        indices=np.append(level.indices, sky.indices),
        models=models,
        leaves=leaves,
        leaf_faces=listed,
    )


def _inward_box(low: Array, high: Array) -> tuple[Array, Array]:
    vertices = np.zeros((6, 4), VERTEX)
    vertices["colour"] = 255
    for quad, (axis, side) in zip(vertices, product(range(3), (0, 1)), strict=True):
        ring = [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)][:: 1 if side else -1]
        quad["position"] = np.where(np.roll(ring, axis, axis=1), high, low)
        quad["normal"][:, axis] = -1 if side else 1
    return vertices.ravel(), (4 * np.arange(6)[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)
