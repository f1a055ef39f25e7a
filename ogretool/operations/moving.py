"""What the operations that move things share. A scene's meshes stay as they are: its top nodes carry the change."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ogretool.core.findings import examples
from ogretool.geometry.transform import (
    Quaternion,
    Transform,
    Vector,
    about_axis,
    float32,
    multiply,
    rotate,
)
from ogretool.model.scene import Node, Scene, SkyPlane, Target
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

Z_UP_TO_Y_UP = about_axis((1.0, 0.0, 0.0), -math.pi / 2)
_TERRAIN_TAGS = ("terrain", "terrainGroup")


def movable_copy(bundle: Bundle[Scene]) -> Scene:
    scene = bundle.root.copy()
    if scene.extension and any(child.tag in _TERRAIN_TAGS for child in scene.extension.children):
        bundle.report.loss("the scene's terrain lies in files of its own, and is not scaled, turned or moved")
    if scene.root.objects:
        scene.root.children.insert(0, Node(objects=scene.root.objects))
        scene.root.objects = []
    return scene


def move_points(scene: Scene, move: Callable[[Vector], Vector]) -> None:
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


def move_offsets(scene: Scene, move: Callable[[Vector], Vector]) -> None:
    """Move all that is given in the world's space: the root, and the offsets of track targets."""
    scene.root.position = move(scene.root.position)
    for node in scene.nodes():
        node.track_target = node.track_target and _moved(node.track_target, move)


def _moved(target: Target, move: Callable[[Vector], Vector]) -> Target:
    return replace(target, position=move(target.position))


def moved_scene(bundle: Bundle[Scene], move: Transform) -> Bundle[Scene]:
    """Turned and then shifted as a whole, by its root."""

    def placed(point: Vector) -> Vector:
        x, y, z = map(float32, move.point(point))
        return (x, y, z)

    def turned(rotation: Quaternion) -> Quaternion:
        w, x, y, z = map(float32, multiply(move.rotation, rotation))
        return (w, x, y, z)

    scene = movable_copy(bundle)
    scene.root.position, scene.root.rotation = placed(scene.root.position), turned(scene.root.rotation)
    for node in scene.nodes():
        if node.look_target and node.look_target.relative_to == "world":
            node.look_target = _moved(node.look_target, placed)
        node.track_target = node.track_target and _moved(node.track_target, partial(rotate, move.rotation))
    scene.skies = [
        replace(sky, normal=rotate(move.rotation, sky.normal))
        if isinstance(sky, SkyPlane)
        else replace(sky, rotation=turned(sky.rotation))
        for sky in scene.skies
    ]
    return bundle.with_root(scene, "scene")


def warn_of_named_levels(bundle: "Bundle[Mesh]", change: str) -> None:
    if others := [level.mesh for level in bundle.root.lods if level.mesh]:
        message = f"only the mesh itself {change}, not the files that it names: {examples(others)}"
        bundle.report.add("warning", "convert/unchanged-reference", message)


def moved_mesh(bundle: "Bundle[Mesh]", move: Transform) -> "Bundle[Mesh]":
    """With its skeleton. `move` scales evenly."""
    from ogretool.model.mesh.moving import Move
    from ogretool.operations.skeletons import with_moved_skeleton

    warn_of_named_levels(bundle, "is scaled, turned or moved")
    return with_moved_skeleton(bundle.with_root(Move(move).mesh(bundle.root), "mesh"), move)
