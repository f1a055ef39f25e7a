"""`--up-axis z`: stands a model upright that was made with Z up."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ogretool.geometry.transform import (
    NO_ROTATION,
    Quaternion,
    Transform,
    float32,
    multiply,
    z_up_to_y_up,
)
from ogretool.model.scene import Scene, SkyPlane
from ogretool.operations.moving import Z_UP_TO_Y_UP, movable_copy, move_offsets, move_points, moved_mesh
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton


def on_mesh(bundle: "Bundle[Mesh]", *, up_axis: str) -> "Bundle[Mesh]":
    return moved_mesh(bundle, Transform(rotation=Z_UP_TO_Y_UP))


def on_skeleton(bundle: "Bundle[Skeleton]", *, up_axis: str) -> "Bundle[Skeleton]":
    from ogretool.operations.skeletons import on_moved_skeleton

    return on_moved_skeleton(bundle, Transform(rotation=Z_UP_TO_Y_UP))


def on_scene(bundle: Bundle[Scene], *, up_axis: str) -> Bundle[Scene]:
    scene = movable_copy(bundle)
    root = scene.root
    if Transform(rotation=root.rotation, scale=root.scale) == Transform():
        move_points(scene, z_up_to_y_up)
        for node in root.children:
            node.rotation = _turned(node.rotation)
    else:
        root.rotation = _turned(root.rotation)
    move_offsets(scene, z_up_to_y_up)
    for number, sky in enumerate(scene.skies):
        if isinstance(sky, SkyPlane):
            scene.skies[number] = replace(sky, normal=z_up_to_y_up(sky.normal))
        elif sky.rotation != NO_ROTATION:  # one that was never turned is Y up already
            scene.skies[number] = replace(sky, rotation=_turned(sky.rotation))
    if scene.extension and "upAxis" in scene.extension.attributes:
        scene.extension = replace(scene.extension, attributes=scene.extension.attributes | {"upAxis": "y"})
    return bundle.with_root(scene, "scene")


def _turned(rotation: Quaternion) -> Quaternion:
    w, x, y, z = map(float32, multiply(Z_UP_TO_Y_UP, rotation))
    return (w, x, y, z)
