"""The eight directions in which a terrain block names its neighbours, and how a scene holds such blocks."""

from typing import NamedTuple

from ogretool.geometry.transform import Vector
from ogretool.model.scene import Node, Scene
from ogretool.model.scene.element import Element

DIRECTIONS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
NORTH, NORTHEAST, EAST, SOUTHEAST, SOUTH, SOUTHWEST, WEST, NORTHWEST = range(8)
STRAIGHT = (NORTH, EAST, SOUTH, WEST)
DIAGONAL = (NORTHEAST, SOUTHEAST, SOUTHWEST, NORTHWEST)
FORWARD = (NORTH, NORTHEAST, EAST, SOUTHEAST)
"""One of each opposite pair, for meeting every two-way link once."""
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
"""How far east and how far north each direction leads."""

LINK_KEYS = tuple(f"terrain.{name}" for name in DIRECTIONS)
LOD_MESH_KEY = "terrain.lod_mesh"


def opposite(direction: int) -> int:
    return (direction + 4) % 8


def beside(direction: int) -> tuple[int, int]:
    """The two straight steps of a diagonal, the one to the north or south first."""
    before, after = direction - 1, (direction + 1) % 8
    return (before, after) if before in (NORTH, SOUTH) else (after, before)


class Axes(NamedTuple):
    east: Vector
    north: Vector
    up: Vector

    def mirrored(self) -> "Axes":
        return self._replace(east=(-self.east[0], -self.east[1], -self.east[2]))


AXES = {
    "-z": Axes((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "+z": Axes((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "+x": Axes((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    "-x": Axes((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    "+y": Axes((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-y": Axes((1, 0, 0), (0, -1, 0), (0, 0, 1)),
}
"""By the value of `--north`. East stays +X wherever it can."""


BLOCK_KEYS = frozenset((*LINK_KEYS, LOD_MESH_KEY))


def is_block(node: Node) -> bool:
    return not BLOCK_KEYS.isdisjoint(node.user_data)


def holds_blocks(scene: Scene) -> bool:
    return any(map(is_block, scene.nodes()))


def page_groups(scene: Scene) -> list[Element]:
    """OGRE's `<terrainGroup>` and Ogitor's `<terrain>` elements that list any pages."""
    children = scene.extension.children if scene.extension else []
    return [child for child in children if child.tag in ("terrainGroup", "terrain") and pages_of(child)]


def pages_of(group: Element) -> list[Element]:
    tag = "terrain" if group.tag == "terrainGroup" else "terrainPage"
    return [element for element in group.walk() if element.tag == tag and element is not group]


def holds_terrain(scene: Scene) -> bool:
    return bool(page_groups(scene)) or holds_blocks(scene)
