"""Arithmetic on a whole table of links, shaped (blocks, 8)."""

from collections.abc import Iterable

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIAGONAL, beside, opposite

NO_LINK, WALL, UNKNOWN = -1, -2, -3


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
