"""Blocks that touch and are not linked. A cavern lies beside much that it does not touch, so doubt means silence."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from ogretool.checks.terrain import rules
from ogretool.checks.terrain.evidence import Play, detours, shortcuts
from ogretool.checks.terrain.fault import Fault, by_culprit
from ogretool.checks.terrain.grid import Grid
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIAGONAL, DIRECTIONS, EAST, NORTH, NORTHEAST, SOUTHEAST, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import NO_LINK, WALL, follow, has_diagonals

Link = tuple[int, int, int]


def link_touching_blocks(terrain: Terrain, links: Array, grid: Grid | None, ignored: set[int]) -> list[Link]:
    """Adds the missing links to `links`, and returns them. Only sides that the file leaves empty count."""
    is_open = (links == NO_LINK) & (terrain.links == NO_LINK)
    is_open[list(ignored)] = False
    added = []
    for direction in (NORTH, EAST, NORTHEAST, SOUTHEAST) if has_diagonals(links) else (NORTH, EAST):
        back = opposite(direction)
        found = [*_found_by_routes(links, is_open, direction, grid)]
        if grid:
            found += _found_by_position(links, is_open, direction, grid)
        for block, other in found:
            is_free = is_open[block, direction] and is_open[other, back]
            if is_free and block != other and other not in links[block]:
                links[block, direction], links[other, back] = other, block
                is_open[block, direction] = is_open[other, back] = False
                added.append((block, direction, other))
    return added


def _found_by_routes(links: Array, is_open: Array, direction: int, grid: Grid | None) -> Iterator[tuple[int, int]]:
    blocks = np.flatnonzero(is_open[:, direction])
    left, right, *more = (follow(links, route, blocks) for route in detours(direction) + shortcuts(direction))
    others = np.maximum.reduce([left, right, *more])
    is_touching = (left == others) & (right == others)
    if direction not in DIAGONAL:
        # One side is enough if no route says otherwise, and no position.
        is_single = np.logical_and.reduce([(ends < 0) | (ends == others) for ends in (left, right, *more)])
        if grid:
            ends = np.maximum(others, 0)
            is_near = grid.fits(blocks, np.full(len(blocks), direction), ends) & grid.level(blocks, ends)
            is_single &= is_near | ~(grid.placed[blocks] & grid.placed[ends])
        is_touching |= is_single
    is_touching &= others >= 0
    return zip(blocks[is_touching].tolist(), others[is_touching].tolist(), strict=True)


def _found_by_position(links: Array, is_open: Array, direction: int, grid: Grid) -> Iterator[tuple[int, int]]:
    blocks, others = (
        np.flatnonzero(_is_exposed(links, is_open, way) & grid.placed) for way in (direction, opposite(direction))
    )
    wanted, held = grid.keys(direction)[blocks], grid.keys()[others]
    is_faced = np.isin(wanted, held)
    if not is_faced.any() or not grid.tells_layers:
        return iter(())
    stacks = sorted(zip(held.tolist(), grid.heights[others].tolist(), others.tolist(), strict=True))
    pairs = []
    for block, key in zip(blocks[is_faced].tolist(), wanted[is_faced].tolist(), strict=True):
        height = grid.heights[block]
        place = bisect_left(stacks, (key, height))
        around = [(abs(each[1] - height), each[2]) for each in stacks[max(place - 1, 0) : place + 1] if each[0] == key]
        pairs.append((block, min(around)[1]))
    blocks, others = np.array(pairs).T
    is_touching = grid.level(blocks, others) & grid.fits(blocks, np.full(len(blocks), direction), others)
    return zip(blocks[is_touching].tolist(), others[is_touching].tolist(), strict=True)


def _is_exposed(links: Array, is_open: Array, direction: int) -> Array:
    """A wall on either side of a corner closes the corner too, as does one that meets it from a neighbour."""
    exposed: Array = is_open[:, direction]
    if direction in DIAGONAL:
        for first, second in detours(direction):
            exposed = exposed & (links[:, first] != WALL) & (follow(links, (first, second)) != WALL)
    return exposed


def missing_links(terrain: Terrain, added: list[Link], play: Play) -> Iterator[Fault]:
    """Never repaired: the two may as well want a wall between them."""
    for culprit, group in by_culprit(added, lambda link: (link[0], link[2])).items():
        sides = sorted((way, other) if block == culprit else (opposite(way), block) for block, way, other in group)
        touched = ", ".join(f"'{terrain.names[other]}' to the {DIRECTIONS[way]}" for way, other in sides)
        message = f"it touches {touched}, with no link either way and no '-' for a wall{play.effect(culprit)}"
        yield Fault(rules.MISSING_LINK, culprit, message, tuple(way for way, _ in sides))
