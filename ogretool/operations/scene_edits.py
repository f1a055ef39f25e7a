"""`--scale`, `--up-axis` and `--prefix`, which apply to a scene whatever it is converted to."""

import math
from collections.abc import Callable
from dataclasses import replace

from ogretool.core.findings import Report, counted
from ogretool.core.options import Options
from ogretool.formats.common.numbers import format_float, parse_float
from ogretool.geometry.transform import (
    NO_ROTATION,
    Quaternion,
    Transform,
    Vector,
    about_axis,
    float32,
    multiply,
    z_up_to_y_up,
)
from ogretool.model.scene import Camera, Light, Node, ParticleSystem, Scene, SkyPlane, Target
from ogretool.model.scene.element import Element
from ogretool.model.terrain.compass import LINK_KEYS
from ogretool.resources.bundle import Bundle

_Z_UP_TO_Y_UP = about_axis((1.0, 0.0, 0.0), -math.pi / 2)
_TERRAIN_TAGS = ("terrain", "terrainGroup")


def edit_scene(bundle: Bundle[Scene], options: Options) -> Bundle[Scene]:
    """The scene scaled, stood upright and renamed. Meshes stay as they are: the top nodes carry the change."""
    is_moved = options.scale != 1 or options.up_axis == "z"
    if not (is_moved or options.prefix):
        return bundle
    scene = bundle.root.copy()
    if is_moved:
        _report_unmoved(scene, options, bundle.report)
        if scene.root.objects:
            scene.root.children.insert(0, Node(objects=scene.root.objects))
            scene.root.objects = []
    if options.scale != 1:
        _scale(scene, options.scale)
    if options.up_axis == "z":
        _stand_upright(scene)
    if options.prefix:
        _add_prefix(scene, options.prefix)
    return bundle.with_root(scene, "scene")


def _report_unmoved(scene: Scene, options: Options, report: Report) -> None:
    if scene.extension and any(child.tag in _TERRAIN_TAGS for child in scene.extension.children):
        report.loss("the scene's terrain lies in files of its own, and is neither scaled nor turned")
    if options.scale != 1 and (count := sum(1 for _ in scene.objects(ParticleSystem))):
        report.loss(f"the particles of {counted(count, 'particle system')} keep the size that their template gives")


def _move_points(scene: Scene, move: Callable[[Vector], Vector]) -> None:
    """Move all that is given in the root's space: the top nodes, their keyframes, and what nodes look at."""
    for node in scene.root.children:
        node.position = move(node.position)
        for animation in node.animations:
            animation.keyframes = [replace(key, position=move(key.position)) for key in animation.keyframes]
        if node.look_target and node.look_target.relative_to == "parent":
            node.look_target = _moved(node.look_target, move)
    for node in scene.nodes():
        if node.look_target and node.look_target.relative_to == "world":
            node.look_target = _moved(node.look_target, move)


def _move_offsets(scene: Scene, move: Callable[[Vector], Vector]) -> None:
    """Move all that is given in the world's space: the root, and the offsets of track targets."""
    scene.root.position = move(scene.root.position)
    for node in scene.nodes():
        node.track_target = node.track_target and _moved(node.track_target, move)


def _moved(target: Target, move: Callable[[Vector], Vector]) -> Target:
    return replace(target, position=move(target.position))


def _scale(scene: Scene, factor: float) -> None:
    def length(value: float) -> float:
        return float32(value * factor)

    def grow(vector: Vector) -> Vector:
        return (length(vector[0]), length(vector[1]), length(vector[2]))

    _move_points(scene, grow)
    _move_offsets(scene, grow)
    for node in scene.root.children:
        node.scale = grow(node.scale)
    # OGRE measures the rest in world units, whatever the scale of a node.
    for _, light in scene.objects(Light):
        light.range = length(light.range)
        light.linear, light.quadratic = float32(light.linear / factor), float32(light.quadratic / factor / factor)
        light.source_size = (length(light.source_size[0]), length(light.source_size[1]))
    for _, camera in scene.objects(Camera):
        camera.near, camera.far = length(camera.near), length(camera.far)
        camera.ortho_height = camera.ortho_height and length(camera.ortho_height)
    if fog := scene.fog:
        scene.fog = replace(fog, start=length(fog.start), end=length(fog.end), density=float32(fog.density / factor))
    scene.skies = [replace(sky, distance=length(sky.distance)) for sky in scene.skies]
    scene.skies = [replace(sky, scale=length(sky.scale)) if isinstance(sky, SkyPlane) else sky for sky in scene.skies]
    scene.extension = scene.extension and _scaled_metadata(scene.extension, factor)


def _scaled_metadata(extension: Element, factor: float) -> Element:
    try:
        units = format_float(parse_float(extension.attributes["unitsPerMeter"]) * factor)
    except (KeyError, ValueError):
        return extension
    attributes = {name: value for name, value in extension.attributes.items() if name != "unitType"}
    return replace(extension, attributes=attributes | {"unitsPerMeter": units})


def _turned(rotation: Quaternion) -> Quaternion:
    w, x, y, z = map(float32, multiply(_Z_UP_TO_Y_UP, rotation))
    return (w, x, y, z)


def _stand_upright(scene: Scene) -> None:
    root = scene.root
    if Transform(rotation=root.rotation, scale=root.scale) == Transform():
        _move_points(scene, z_up_to_y_up)
        for node in root.children:
            node.rotation = _turned(node.rotation)
    else:
        root.rotation = _turned(root.rotation)
    _move_offsets(scene, z_up_to_y_up)
    for number, sky in enumerate(scene.skies):
        if isinstance(sky, SkyPlane):
            scene.skies[number] = replace(sky, normal=z_up_to_y_up(sky.normal))
        elif sky.rotation != NO_ROTATION:  # one that was never turned is Y up already
            scene.skies[number] = replace(sky, rotation=_turned(sky.rotation))
    if scene.extension and "upAxis" in scene.extension.attributes:
        scene.extension = replace(scene.extension, attributes=scene.extension.attributes | {"upAxis": "y"})


def _add_prefix(scene: Scene, prefix: str) -> None:
    def prefixed(name: str) -> str:
        return name and prefix + name

    for node in scene.nodes():
        node.name = prefixed(node.name)
        for named in node.named_parts:
            named.name = prefixed(named.name)
        node.look_target = node.look_target and replace(node.look_target, node=prefixed(node.look_target.node))
        node.track_target = node.track_target and replace(node.track_target, node=prefixed(node.track_target.node))
        for key in node.user_data.keys() & LINK_KEYS:
            if (neighbour := str(node.user_data[key]).strip()) != "-":  # which stands for a wall
                node.user_data[key] = prefixed(neighbour)
