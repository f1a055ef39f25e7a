"""The grid that the blocks' positions lie on, learnt from the links that agree with each other."""

from functools import cached_property

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import AXES, EAST, NORTH, STEPS, Axes
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import pairs_of

_STEPS = np.array(STEPS)
_LEAST_SLACK, _MOST_SLACK = 0.1, 0.45
_FARTHEST = 1 << 29


class Grid:
    """Distances across the ground are in blocks, and heights in the scene's units."""

    def __init__(self, terrain: Terrain, links: Array, axes: Axes) -> None:
        self.axes = axes
        self.placed = terrain.is_placed
        points = np.where(self.placed[:, None], terrain.positions, 0).clip(-1e38, 1e38) @ np.array(axes).T
        self.heights = points[:, 2]
        blocks, directions, others = self.placed_pairs(links, (NORTH, EAST))
        offsets = points[others] - points[blocks]
        self.size = _block_size(offsets[directions == EAST, 0], offsets[directions == NORTH, 1])
        self.points = points[:, :2] / self.size
        offsets[:, :2] /= self.size
        errors = np.abs(offsets[:, :2] - _STEPS[directions]).max(axis=1)
        self._slack = min(max(_LEAST_SLACK, 4 * _middle(errors)), _MOST_SLACK)
        self._rise = max(3 * _middle(np.abs(offsets[:, 2])), 0.01 * self.size.min())
        plain = errors <= self._slack
        self.agreement = float(plain.mean()) if len(plain) else 0.0
        """The share of the links that lead one block in their direction."""
        anchored = np.zeros(len(terrain), bool)
        anchored[blocks[plain]] = anchored[others[plain]] = True
        self._origin = self.points[anchored.argmax()]
        both = anchored[blocks] & anchored[others]
        self._wraps = [
            self._wraps_along(axis, offsets[chosen], both[chosen])
            for axis, chosen in enumerate((directions == EAST, directions == NORTH))
        ]

    def _wraps_along(self, axis: int, offsets: Array, anchored: Array) -> Array:
        """How many blocks back the links that wrap around lead. A stray block, which no link fits, makes no wrap."""
        back = np.rint(-offsets[:, axis])
        whole = np.rint(np.ptp(self.points[self.placed, axis]))
        in_line = np.abs(offsets[:, 1 - axis]) <= self._slack
        return np.unique(back[(back >= 2) & (back < len(self.points)) & in_line & (anchored | (back == whole))])

    def placed_pairs(self, links: Array, directions: tuple[int, ...]) -> tuple[Array, Array, Array]:
        blocks, ways, others = pairs_of(links, directions)
        placed = self.placed[blocks] & self.placed[others]
        return blocks[placed], ways[placed], others[placed]

    def fits(self, blocks: Array, directions: Array, others: Array) -> Array:
        """Whether each other block lies one step in that direction, or at the far side of a world that wraps."""
        offsets, steps = self.points[others] - self.points[blocks], _STEPS[directions]
        near = np.abs(offsets - steps) <= self._slack
        for axis, wraps in enumerate(self._wraps):
            if len(wraps):
                back = -offsets[:, axis] * steps[:, axis]
                near[:, axis] |= np.isin(np.rint(back), wraps) & (np.abs(back - np.rint(back)) <= self._slack)
        fitting: Array = near.all(axis=1)
        return fitting

    def level(self, blocks: Array, others: Array) -> Array:
        """Whether they differ in height no more than linked blocks do, and so belong to one layer."""
        level: Array = np.abs(self.heights[others] - self.heights[blocks]) <= self._rise
        return level

    @cached_property
    def squares(self) -> Array:
        squares: Array = np.rint(self.points - self._origin).clip(-_FARTHEST, _FARTHEST).astype(np.int64)
        return squares

    def keys(self, direction: int | None = None) -> Array:
        """A number for the square of each block, or for the square beside it."""
        keys: Array = (self.squares + (0 if direction is None else _STEPS[direction])) @ (4 * _FARTHEST, 1)
        return keys

    @cached_property
    def tells_layers(self) -> bool:
        """False if blocks share a square at one height: the depth of a cavern is then in its meshes."""
        placed, keys = np.flatnonzero(self.placed), self.keys()
        order = placed[np.lexsort((self.heights[placed], keys[placed]))]
        return not (self.level(order[:-1], order[1:]) & (np.diff(keys[order]) == 0)).any()

    def position_beside(self, block: int, direction: int, height: float) -> Array:
        position: Array = np.array([*(self.points[block] + _STEPS[direction]) * self.size, height]) @ self.axes
        return position


def _middle(values: Array) -> float:
    """The lower median, which is one of the values even when a wild one is among two."""
    return float(np.quantile(values, 0.5, method="lower")) if len(values) else 0.0


def _block_size(widths: Array, depths: Array) -> Array:
    widths, depths = (each[each > 1e-20] for each in (widths, depths))
    either = _middle(np.concatenate([widths, depths])) or 1.0
    # Blocks need not be square, but two links that disagree cannot tell which of them is right.
    return np.array([
        _middle(each) if len(each) > 2 or (len(each) and np.ptp(each) <= _LEAST_SLACK * each.min()) else either
        for each in (widths, depths)
    ])  # fmt: skip


def find_grid(terrain: Terrain, links: Array, north: str) -> tuple[Grid | None, str]:
    """The grid, and the way that north lies on it: as asked, unless another way fits the links far better.

    There is none if linked blocks share one position, as they do when the meshes hold the placing.
    """
    blocks, _, others = pairs_of(links, (NORTH, EAST))
    placed = terrain.is_placed
    both = placed[blocks] & placed[others]
    apart = (terrain.positions[blocks[both]] != terrain.positions[others[both]]).any(axis=1)
    if not len(apart) or apart.mean() < 0.5:
        return None, north
    asked = Grid(terrain, links, AXES[north])
    if asked.agreement > 0.9:
        return asked, north
    rivals = [
        (Grid(terrain, links, axes), name)
        for name in dict.fromkeys([north, *AXES])
        for axes in (AXES[name], AXES[name].mirrored())
    ]
    best = max(rivals, key=lambda rival: rival[0].agreement)
    return best if best[0].agreement > max(asked.agreement, 0.6) else (asked, north)
