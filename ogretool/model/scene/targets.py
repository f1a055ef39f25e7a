"""Look and track targets: the turn that they ask for, and whether a loader meets a target in time."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ogretool.geometry.transform import (
    Quaternion,
    Transform,
    Vector,
    float32,
    inverse,
    multiply,
    normalised,
    rotate,
    rotation_between,
)
from ogretool.model.scene import Node, Scene, Target

# The sine of half of a turn that is only rounding: a node that looks the right way keeps its rotation to the bit.
_NO_TURN = 1e-5


def targets_of(node: Node) -> Iterator[tuple[str, Target]]:
    """The node's targets that name another node, each with its verb."""
    for verb, target in (("look", node.look_target), ("track", node.track_target)):
        if target and target.node:
            yield verb, target


def late_targets(scene: Scene) -> Iterator[tuple[Node, str, Target]]:
    """The targets that name a node which a loader has not yet made, or never will."""
    made = set()
    for node in scene.nodes():
        made.add(node.name)
        if node.look_target or node.track_target:
            yield from ((node, verb, target) for verb, target in targets_of(node) if target.node not in made)


def apply_look_targets(scene: Scene) -> list[Node]:
    """Turn each node towards its look target, and return those that OGRE would have turned past a named node.

    As in OGRE's loader, the root's own transform plays no part.
    """
    misled = []
    unmoved = Scene(Node(children=scene.root.children))
    places = {node.name: world.position for node, world in reversed(list(unmoved.placed_nodes()))}
    pending = [(node, Transform()) for node in reversed(scene.root.children)]
    while pending:
        node, parent = pending.pop()
        if (target := node.look_target) and (not target.node or target.node in places):
            space = parent.child(node.position, node.rotation, node.scale) if target.relative_to == "local" else parent
            if target.node and target.relative_to != "world" and space != Transform():
                misled.append(node)
            _look(node, target, parent, places)
        world = parent.child(node.position, node.rotation, node.scale)
        places[node.name] = world.position
        pending.extend((child, world) for child in reversed(node.children))
    return misled


def _look(node: Node, target: Target, parent: Transform, places: dict[str, Vector]) -> None:
    if target.node:
        target = replace(target, relative_to="world")
    elif target.relative_to == "local":
        # A point in the node's own space would turn the node further at every load.
        x, y, z = (float32(a + b) for a, b in zip(node.position, rotate(node.rotation, target.position), strict=True))
        target = replace(target, position=(x, y, z), relative_to="parent")
    if target.relative_to == "world":
        point = places[target.node] if target.node else target.position
        direction = rotate(inverse(parent.rotation), _from_to(parent.point(node.position), point))
    else:
        direction = _from_to(node.position, target.position)
    node.look_target = target
    node.rotation = _turned(node.rotation, target.local_direction, direction)


def _from_to(start: Vector, end: Vector) -> Vector:
    return (end[0] - start[0], end[1] - start[1], end[2] - start[2])


def _turned(rotation: Quaternion, local_direction: Vector, direction: Vector) -> Quaternion:
    turn = rotation_between(rotate(normalised(rotation), local_direction), direction)
    if not math.hypot(*turn[1:]) > _NO_TURN:
        return rotation
    w, x, y, z = map(float32, normalised(multiply(turn, rotation)))
    return (w, x, y, z)
