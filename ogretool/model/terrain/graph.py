"""A paged terrain: blocks that name their neighbours."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from ogretool.core.names import decode_name
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform
from ogretool.model.terrain.compass import STEPS
from ogretool.model.terrain.links import NO_LINK, UNKNOWN, WALL
from ogretool.model.terrain.page import Slot

Cell = tuple[int, int]
"""A block and a direction: the place of one link."""

WALL_NAME = "-"


@dataclass(slots=True, eq=False)
class Terrain:
    """Blocks are numbered in the order of their file, and each list or array has an entry for every block."""

    names: list[str]
    links: Array
    """Shaped (blocks, 8), clockwise from north: a block's number, `NO_LINK`, `WALL` or `UNKNOWN`."""
    unknown: dict[Cell, str]
    """The name behind each `UNKNOWN`."""
    meshes: list[str]
    lod_meshes: list[str]
    positions: Array
    """Shaped (blocks, 3); NaN where none is given."""
    turned: dict[int, Transform] = field(default_factory=dict)
    """The rotation and scale of the blocks that have one."""
    slots: list[Slot] = field(default_factory=list)
    """Empty unless the blocks are OGRE's pages, whose slots imply the links."""
    unread_columns: list[str] = field(default_factory=list, compare=False)
    """The titles of a table's other columns."""
    lines: Array | None = field(default=None, compare=False, repr=False)
    """Shaped (blocks, 9): the line of each link, and then that of the block."""
    remarks: list[str] = field(default_factory=list, compare=False, repr=False)
    """What each row of a table has in the other columns. Empty if there are none."""

    @classmethod
    def from_names(
        cls,
        names: Sequence[str],
        neighbours: Sequence[Sequence[str]],
        *,
        meshes: Sequence[str] = (),
        lod_meshes: Sequence[str] = (),
        positions: Array | None = None,
    ) -> "Terrain":
        """`neighbours` has a column for each direction, of names, `-` or nothing. A repeated name means its first."""
        count = len(names)
        numbers = _numbers(names) | {"": NO_LINK, WALL_NAME: WALL}
        links = np.full((count, 8), NO_LINK, np.int32)
        for direction, column in enumerate(neighbours):
            if column:
                links[:, direction] = np.fromiter(map(numbers.get, column, repeat(UNKNOWN)), np.int32, count)
        unknown = {(block, way): neighbours[way][block] for block, way in np.argwhere(links == UNKNOWN).tolist()}
        if positions is None:
            positions = np.full((count, 3), np.nan)
        blank = [""] * count
        return cls(list(names), links, unknown, list(meshes or blank), list(lod_meshes or blank), positions)

    @classmethod
    def from_slots(cls, slots: Sequence[Slot]) -> "Terrain":
        """Pages of one group that lie in adjacent slots are neighbours."""
        numbers = {(slot.group, slot.x, slot.y): number for number, slot in reversed(list(enumerate(slots)))}
        terrain = cls.from_names([slot.name for slot in slots], ())
        for (group, x, y), number in numbers.items():
            terrain.links[number] = [numbers.get((group, x + east, y + north), NO_LINK) for east, north in STEPS]
        terrain.positions = np.array([slot.position for slot in slots], float).reshape(-1, 3)
        terrain.slots = list(slots)
        return terrain

    def __len__(self) -> int:
        return len(self.names)

    @property
    def is_placed(self) -> Array:
        """Whether each block has a position."""
        return np.asarray(np.isfinite(self.positions).all(axis=1))

    def numbers(self) -> dict[str, int]:
        """The block of each name."""
        return _numbers(self.names)

    def link_name(self, block: int, direction: int) -> str:
        """A link as files spell it."""
        link = self.links.item(block, direction)
        return self.unknown[block, direction] if link == UNKNOWN else self.spelling(link)

    def spelling(self, link: int) -> str:
        return self.names[link] if link >= 0 else WALL_NAME if link == WALL else ""

    def link_names(self) -> list[list[str]]:
        """A row of eight for each block."""
        # The negative values of a link index this from its end.
        spellings = np.array([*self.names, "", WALL_NAME, ""], object)
        rows: list[list[str]] = spellings[self.links].tolist()
        for (block, direction), name in self.unknown.items():
            rows[block][direction] = name
        return rows

    def line_of(self, block: int, direction: int | None = None) -> int | None:
        return None if self.lines is None else self.lines.item(block, 8 if direction is None else direction) or None


def as_stored(name: str, names: Collection[str]) -> str:
    """A typed name as the file has it: Excel saves a table in Windows-1252, whose bytes names keep."""
    if name in names:
        return name
    legacy = decode_name(name.encode("cp1252", "replace"))
    return legacy if legacy in names and legacy.count("?") == name.count("?") else name


def _numbers(names: Sequence[str]) -> dict[str, int]:
    return dict(zip(reversed(names), reversed(range(len(names))), strict=True))
