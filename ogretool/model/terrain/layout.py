"""A terrain's links unrolled on a grid, for graphs that have no positions."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import STEPS
from ogretool.model.terrain.links import pairs_of

_SHORTEST_ROW = 16


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """Blocks that pass over one another share a square."""

    squares: Array
    """Shaped (blocks, 2): steps east and north of the first block of the same part."""
    parts: Array
    periods: tuple[int, int]
    """Every loop of links ends a multiple of this from where it began: 0 on a flat map, its size if it wraps."""

    def _folded(self) -> Array:
        """The squares of a world that wraps, with its first block in the northwest corner."""
        squares = self.squares.copy()
        width, height = self.periods
        if width > 2:
            squares[:, 0] %= width
        if height > 2:
            squares[:, 1] = -(-squares[:, 1] % height)
        # A tunnel between far places has a period too, but folding by it would heap blocks up.
        return min(squares, self.squares, key=lambda each: -len(np.unique(np.c_[each, self.parts], axis=0)))

    def spread(self) -> Array:
        """Squares for a map: wraps are folded, and parts that no link joins lie side by side."""
        return side_by_side(self._folded(), self.parts)


def side_by_side(squares: Array, parts: Array) -> Array:
    """Shift each part so that they fill rows from west to east, with a free square between them."""
    _, numbers = np.unique(parts, return_inverse=True)
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    lows, highs = np.minimum.reduceat(squares[order], starts), np.maximum.reduceat(squares[order], starts)
    sizes = highs - lows + 2
    row_length = max(_SHORTEST_ROW, int(np.sqrt(sizes.astype(float).prod(axis=1).sum())))
    corners, east, north, row_depth = [], 0, 0, 0
    for width, depth in sizes.tolist():
        if east and east + width > row_length:
            east, north, row_depth = 0, north - row_depth, 0
        corners.append((east, north))
        east, row_depth = east + width, max(row_depth, depth)
    shifted: Array = squares + (np.array(corners) - np.c_[lows[:, 0], highs[:, 1]])[numbers]
    return shifted


def lay_out(links: Array) -> Layout:
    """`links` must all be two-way."""
    count = len(links)
    parts, easts, norths = [-1] * count, [0] * count, [0] * count
    rows = links.tolist()
    for first in range(count):
        if parts[first] >= 0:
            continue
        parts[first] = first
        reached = [first]
        for block in reached:
            for other, (east, north) in zip(rows[block], STEPS, strict=True):
                if other >= 0 and parts[other] < 0:
                    parts[other], easts[other], norths[other] = first, easts[block] + east, norths[block] + north
                    reached.append(other)
    squares = np.array([easts, norths], np.int64).T
    blocks, directions, others = pairs_of(links)
    width, height = np.gcd.reduce(squares[blocks] + np.array(STEPS)[directions] - squares[others], axis=0).tolist()
    return Layout(squares, np.array(parts, np.int64), (width, height))
