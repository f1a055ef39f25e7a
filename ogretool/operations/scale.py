"""`--scale`: multiplies all lengths."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ogretool.core.findings import counted
from ogretool.formats.common.numbers import format_float, parse_float
from ogretool.geometry.transform import (
    Transform,
    Vector,
    float32,
)
from ogretool.model.scene import Camera, Light, ParticleSystem, Scene, SkyPlane
from ogretool.model.scene.element import Element
from ogretool.operations.moving import movable_copy, move_offsets, move_points, moved_mesh
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton


def on_mesh(bundle: "Bundle[Mesh]", *, scale: float) -> "Bundle[Mesh]":
    return moved_mesh(bundle, Transform(scale=(scale, scale, scale)))


def on_skeleton(bundle: "Bundle[Skeleton]", *, scale: float) -> "Bundle[Skeleton]":
    from ogretool.operations.skeletons import on_moved_skeleton

    return on_moved_skeleton(bundle, Transform(scale=(scale, scale, scale)))


def on_scene(bundle: Bundle[Scene], *, scale: float) -> Bundle[Scene]:
    scene = movable_copy(bundle)
    if count := sum(1 for _ in scene.objects(ParticleSystem)):
        bundle.report.loss(
            f"the particles of {counted(count, 'particle system')} keep the size that their template gives"
        )
    _scale(scene, scale)
    return bundle.with_root(scene, "scene")


def _scale(scene: Scene, factor: float) -> None:
    def length(value: float) -> float:
        return float32(value * factor)

    def grow(vector: Vector) -> Vector:
        return (length(vector[0]), length(vector[1]), length(vector[2]))

    move_points(scene, grow)
    move_offsets(scene, grow)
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
