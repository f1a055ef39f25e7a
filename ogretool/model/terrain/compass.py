"""The eight directions in which a terrain block names its neighbours, and where they lie in a scene."""

from typing import NamedTuple

from ogretool.geometry.transform import Vector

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
