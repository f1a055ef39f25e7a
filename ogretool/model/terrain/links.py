"""Arithmetic on a whole table of links, shaped (blocks, 8), and the grid that they unroll to."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIAGONAL, STEPS, beside, opposite

NO_LINK, WALL, UNKNOWN = -1, -2, -3

_SHORTEST_ROW = 16


def follow(links: Array, route: Iterable[int], starts: Array | None = None) -> Array:
    """Where a route of directions leads from each block; negative where it breaks off."""
    blocks = np.arange(len(links)) if starts is None else starts
    for direction in route:
        blocks = np.where(blocks >= 0, links[np.maximum(blocks, 0), direction], NO_LINK)
    return blocks


def two_way(links: Array) -> Array:
    """Only the links that another block returns."""
    own = np.arange(len(links))[:, None]
    back = links[np.maximum(links, 0), [opposite(direction) for direction in range(8)]]
    return np.where((links >= 0) & (back == own) & (links != own), links, NO_LINK)


def corner_routes(links: Array, diagonal: int) -> tuple[Array, Array]:
    """Where a diagonal's two straight steps lead, in either order."""
    first, second = beside(diagonal)
    return follow(links, (first, second)), follow(links, (second, first))


def has_diagonals(links: Array) -> bool:
    return bool((links[:, DIAGONAL] >= 0).any())


def with_diagonals(links: Array) -> Array:
    """The links in effect: a graph with no diagonal links at all has them implied."""
    if has_diagonals(links):
        return links
    implied = links.copy()
    for diagonal in DIAGONAL:
        one, other = corner_routes(links, diagonal)
        end = np.where(one >= 0, one, other)
        implied[:, diagonal] = np.where((end >= 0) & (links[:, diagonal] == NO_LINK), end, links[:, diagonal])
    return implied


def pairs_of(links: Array, directions: Iterable[int] = range(8)) -> tuple[Array, Array, Array]:
    """The block, direction and neighbour of each link in some directions."""
    chosen = np.array(list(directions))
    blocks, columns = np.nonzero(links[:, chosen] >= 0)
    return blocks, chosen[columns], links[blocks, chosen[columns]]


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
