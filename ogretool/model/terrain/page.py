"""A page of OGRE's Terrain component, and its place in a group."""

from dataclasses import dataclass

from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.terrain.compass import AXES, EAST, NORTH, SOUTH, WEST, Axes

ALIGNMENTS = {"X_Z": AXES["-z"], "X_Y": AXES["+y"], "Y_Z": Axes((0, 0, -1), (0, 1, 0), (1, 0, 0))}
"""In the order of the stored byte."""


@dataclass(frozen=True, slots=True, eq=False)
class Rim:
    """What neighbours have to agree with. A world's rims fit in memory when its heights do not."""

    edges: dict[int, Array]
    """The heights along each side, from west to east or from south to north."""
    world_size: float
    position: Vector

    @property
    def size(self) -> int:
        return len(self.edges[NORTH])


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    heights: Array
    """Square. Row 0 is the south edge and column 0 the west."""
    world_size: float
    position: Vector
    """Of its centre."""
    alignment: str = "X_Z"
    min_batch: int = 17
    max_batch: int = 65

    def rim(self) -> Rim:
        heights = self.heights
        edges = {NORTH: heights[-1], EAST: heights[:, -1], SOUTH: heights[0], WEST: heights[:, 0]}
        return Rim({side: edge.copy() for side, edge in edges.items()}, self.world_size, self.position)


@dataclass(frozen=True, slots=True)
class Slot:
    """`x` counts east and `y` north. The page may be absent, or not yet read."""

    name: str
    group: str
    x: int
    y: int
    world_size: float
    file: str
    alignment: str = "X_Z"
    rim: Rim | None = None
    digest: str | None = None
    """Of all the heights, which are too many to keep."""

    @property
    def position(self) -> Vector:
        east, north, _ = ALIGNMENTS[self.alignment]
        x, y, z = (
            (self.x * across + self.y * along) * self.world_size for across, along in zip(east, north, strict=True)
        )
        return (x, y, z)
