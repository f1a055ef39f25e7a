"""Positions against links: blocks that lie elsewhere than their links say."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ogretool.checks.terrain import rules
from ogretool.checks.terrain.fault import Fault
from ogretool.checks.terrain.grid import Grid
from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array, lowest_connected
from ogretool.model.terrain.compass import AXES, DIRECTIONS, EAST, NORTH, NORTHEAST, SOUTHEAST, opposite
from ogretool.model.terrain.graph import Terrain


def point_text(point: Array) -> str:
    return "(" + ", ".join(f"{value + 0:.7g}" for value in np.round(point, 4).tolist()) + ")"


def turned_world(grid: Grid, found: str, asked: str) -> Iterator[Fault]:
    """Engines with north at +Z differ on east, so only the default has a fixed one."""
    if found != asked:
        message = (
            f"the positions put north at {found.upper()}, not {asked.upper()}; if that is meant, give --north {found}"
        )
        yield Fault(rules.MISPLACED_BLOCK, 0, message)
    elif asked == "-z" and grid.axes != AXES[asked]:
        yield Fault(
            rules.MISPLACED_BLOCK, 0, "the positions put east at -X, not +X: east and west are swapped throughout"
        )


def misplaced_blocks(terrain: Terrain, links: Array, grid: Grid) -> Iterator[Fault]:
    """Blocks that fit each other move as one, and the smaller of two such groups is the one out of place."""
    straight, diagonal = grid.placed_pairs(links, (NORTH, EAST)), grid.placed_pairs(links, (NORTHEAST, SOUTHEAST))
    blocks, directions, others = (np.concatenate(pair) for pair in zip(straight, diagonal, strict=True))
    fitting = grid.fits(blocks, directions, others)
    if fitting.all():
        return
    parts = lowest_connected(len(terrain), blocks[fitting], others[fitting])
    sizes = np.bincount(parts)
    members = np.split(np.argsort(parts, kind="stable"), np.cumsum(sizes)[:-1])
    misfits = list(zip(*(each[~fitting].tolist() for each in (blocks, directions, others)), strict=True))
    counts = Counter(block for link in misfits for block in link[::2])
    seen = set()
    for block, direction, other in misfits:
        if (sizes[parts[other]], -counts[other], -other) < (sizes[parts[block]], -counts[block], -block):
            block, direction, other = other, opposite(direction), block
        together = parts[block] == parts[other]
        # In one group the link itself is odd, and its diagonals are no more than the same oddity.
        if together and direction % 2 and len(straight[0]) and not fitting[: len(straight[0])].all():
            continue
        key = (block, direction) if together else parts[block]
        if key not in seen:
            seen.add(key)
            moved = () if together else tuple(each for each in members[parts[block]].tolist() if each != block)
            yield _misplaced(terrain, grid, (block, direction, other), moved)


def _misplaced(terrain: Terrain, grid: Grid, link: tuple[int, int, int], moved: tuple[int, ...]) -> Fault:
    block, direction, other = link
    expected = grid.position_beside(other, opposite(direction), grid.heights[block])
    message = f"it lies at {point_text(terrain.positions[block])}, but with '{terrain.names[other]}' to its "
    message += f"{DIRECTIONS[direction]} it belongs at {point_text(expected)}"
    if moved:
        message += f"; {counted(len(moved), 'block')} linked to it moved with it"
    return Fault(rules.MISPLACED_BLOCK, block, message, also=moved)


def misplaced_pages(terrain: Terrain) -> Iterator[Fault]:
    """A group's origin is not stored with its pages: it is the one that most of them agree on."""
    origins: dict[str, list[tuple[int, Array]]] = {}
    for block, slot in enumerate(terrain.slots):
        if slot.rim:
            origins.setdefault(slot.group, []).append((block, np.subtract(slot.rim.position, slot.position)))
    for pages in origins.values():
        # The page nearest to the origin decides a tie.
        pages.sort(key=lambda page: float(np.abs(page[1]).sum()))
        size = terrain.slots[pages[0][0]].world_size
        rounded = [tuple(np.rint(origin / size * 100).tolist()) for _, origin in pages]
        usual = pages[rounded.index(Counter(rounded).most_common(1)[0][0])][1]
        for block, origin in pages:
            if np.abs(origin - usual).max() > size / 100:
                slot = terrain.slots[block]
                message = f"it was saved at {point_text(slot.position + origin)}, but its file name puts it in slot "
                message += f"({slot.x}, {slot.y}), at {point_text(slot.position + usual)}"
                yield Fault(rules.MISPLACED_BLOCK, block, message)
