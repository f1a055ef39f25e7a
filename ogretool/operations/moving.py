"""What the operations that move things share. A scene's meshes stay as they are: its top nodes carry the change."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ogretool.core.findings import examples
from ogretool.geometry.transform import (
    NO_ROTATION,
    ZERO,
    Transform,
    Vector,
    about_axis,
)
from ogretool.model.scene import Node, Scene, Target
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

Z_UP_TO_Y_UP = about_axis((1.0, 0.0, 0.0), -math.pi / 2)
_TERRAIN_TAGS = ("terrain", "terrainGroup")


def movable_copy(bundle: Bundle[Scene]) -> Scene:
    scene = bundle.root.copy()
    if scene.extension and any(child.tag in _TERRAIN_TAGS for child in scene.extension.children):
        bundle.report.loss("the scene's terrain lies in files of its own, and is neither scaled nor turned")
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


def moved_mesh(bundle: "Bundle[Mesh]", scale: float = 1.0, *, z_is_up: bool = False) -> "Bundle[Mesh]":
    from ogretool.model.mesh.moving import Move
    from ogretool.operations.skeletons import with_moved_skeleton

    if others := [level.mesh for level in bundle.root.lods if level.mesh]:
        message = f"only the mesh itself is scaled or turned, not the files that it names: {examples(others)}"
        bundle.report.add("warning", "convert/unchanged-reference", message)
    moved = bundle.with_root(Move(scale, z_is_up).mesh(bundle.root), "mesh")
    return with_moved_skeleton(moved, Transform(ZERO, Z_UP_TO_Y_UP if z_is_up else NO_ROTATION, (scale, scale, scale)))
