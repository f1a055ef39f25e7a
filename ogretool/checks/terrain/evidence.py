"""What the sound part of a graph and the positions say about a doubtful link, and what its fault does in a game."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from ogretool.checks.terrain.fault import quoted
from ogretool.checks.terrain.grid import Grid
from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array, lowest_connected
from ogretool.model.terrain.compass import DIAGONAL, STEPS, STRAIGHT, beside, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import (
    Layout,
    corner_routes,
    has_diagonals,
    lay_out,
    pairs_of,
    two_way,
    with_diagonals,
)
from ogretool.model.terrain.paging import left_behind, window_of

FITS, UNDECIDED, CONTRADICTED = 1, 0, -1

Walk = tuple[int, ...]


def detours(direction: int) -> list[tuple[int, ...]]:
    """The two routes of straight steps that go round a link, one on each side."""
    if direction in DIAGONAL:
        return [beside(direction), beside(direction)[::-1]]
    return [(side, direction, opposite(side)) for side in ((direction + 2) % 8, (direction + 6) % 8)]


def shortcuts(direction: int) -> list[tuple[int, ...]]:
    """The routes of two steps, one of them diagonal, that end where a straight link does."""
    return [
        (first, second)
        for first, second in product(range(8), repeat=2)
        if direction not in DIAGONAL and tuple(np.add(STEPS[first], STEPS[second])) == STEPS[direction]
    ]


_ROUTES = [detours(direction) + shortcuts(direction) for direction in range(8)]


class Evidence:
    def __init__(self, written: Array, trusted: Array, grid: Grid | None) -> None:
        self._written = written
        self._trusted = trusted
        self._grid = grid
        self._verdicts: dict[tuple[int, int, int], int] = {}

    def reached(self, block: int, direction: int) -> list[int]:
        """The blocks that routes over two-way links find in that direction."""
        return self._ends(block, _ROUTES[direction])

    def is_built_up(self, block: int, direction: int) -> bool:
        """Whether the routes on both sides find a block straight ahead."""
        return direction not in DIAGONAL and len(self._ends(block, detours(direction))) == 2

    def _ends(self, block: int, routes: list[tuple[int, ...]]) -> list[int]:
        step = self._trusted.item
        ends = []
        for route in routes:
            end = block
            for way in route:
                if (end := step(end, way)) < 0:
                    break
            else:
                ends.append(end)
        return ends

    def is_spelt_out(self, direction: int) -> bool:
        return direction not in DIAGONAL or not self._diagonals_are_implied

    def verdict(self, block: int, direction: int, other: int) -> int:
        """Whether `other` can lie in that direction. It is the same from either end."""
        link = (block, direction, other) if direction < 4 else (other, opposite(direction), block)
        if link not in self._verdicts:
            self._verdicts[link] = self._judge(*link)
        return self._verdicts[link]

    def _judge(self, block: int, direction: int, other: int) -> int:
        if not self.is_spelt_out(direction):
            return CONTRADICTED
        ahead, behind = self.reached(block, direction), self.reached(other, opposite(direction))
        if other in ahead:
            return FITS
        if direction in DIAGONAL and (ahead or behind):
            return CONTRADICTED
        if self._may_close_a_ring(block, direction, other):
            return UNDECIDED
        grid = self._grid
        if grid and grid.placed[block] and grid.placed[other]:
            return FITS if grid.fits(np.array([block]), np.array([direction]), np.array([other]))[0] else CONTRADICTED
        # Two ends that are wrong together pass for a two-way link, and bend the layout to suit themselves.
        if any(self._layout.periods) and (
            any(self._written.item(rival, opposite(direction)) == block for rival in ahead)
            or any(self._written.item(rival, direction) == other for rival in behind)
        ):
            return CONTRADICTED
        return self._judge_by_layout(block, direction, other)

    def _judge_by_layout(self, block: int, direction: int, other: int) -> int:
        layout = self._layout
        if layout.parts[block] != layout.parts[other]:
            return FITS  # nothing else joins the two
        errors = (layout.squares[other] - layout.squares[block] - STEPS[direction]).tolist()
        if any(error % period if period else error for error, period in zip(errors, layout.periods, strict=True)):
            return CONTRADICTED
        return UNDECIDED if {1, 2} & set(layout.periods) else FITS

    def _may_close_a_ring(self, block: int, direction: int, other: int) -> bool:
        """From the end of a corridor to its start: a wrap that lacks its link back looks like a stray link."""
        if (self._trusted[block] >= 0).sum() != 1 or self._trusted[block, opposite(direction)] < 0:
            return False
        layout = self._layout
        east, north = (layout.squares[block] - layout.squares[other]).tolist()
        length = max(abs(east), abs(north))
        in_line = (east, north) == (length * STEPS[direction][0], length * STEPS[direction][1])
        return in_line and length >= 2 and layout.parts[block] == layout.parts[other]

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self._trusted)

    @cached_property
    def _diagonals_are_implied(self) -> bool:
        """No diagonal is linked both ways, although more than one pair could be."""
        if has_diagonals(self._trusted):
            return False
        corners = sum(int((np.maximum(*corner_routes(self._trusted, way)) >= 0).sum()) for way in DIAGONAL)
        return corners > max(2, 2 * int((self._written[:, DIAGONAL] >= 0).sum()))


class Play:
    """Compares the classic paging of the links as they are written with that of the links as they were meant."""

    def __init__(self, terrain: Terrain, meant: Array) -> None:
        self._names = terrain.names
        self._written = with_diagonals(terrain.links)
        self._meant = with_diagonals(meant)

    def effect(self, block: int) -> str:
        """The end of a message about a fault in one block's links."""
        clauses = []
        absent = sorted(_active_after(self._meant, (block,)) - _active_after(self._written, (block,)))
        if absent:
            walk = self._spelt((*self._neighbours(block, but=absent)[:1], block))
            verb = "never loads" if len(absent) == 1 else "never load"
            clauses.append(f"{self._listed(absent)} {verb} {walk}{self._beyond(block, absent[0])}")
        for steps in self._walks_from(block):
            stuck = sorted(_active_after(self._written, steps) - _active_after(self._meant, steps))
            if stuck:
                clauses.append(
                    f"{self._listed(stuck)} {'stays' if len(stuck) == 1 else 'stay'} on {self._spelt(steps)}"
                )
                break
        return f". In play {', and '.join(clauses)}" if clauses else ""

    def walk_to(self, block: int) -> str:
        return self._spelt((*self._neighbours(block, but=[])[:1], block))

    def _walks_from(self, block: int) -> Iterator[Walk]:
        yield from ((block, other) for other in self._neighbours(block, but=[]))
        yield (block,)

    def _neighbours(self, block: int, but: list[int]) -> list[int]:
        row = self._meant[block].tolist()
        return [row[way] for way in STRAIGHT + DIAGONAL if row[way] >= 0 and row[way] not in but]

    def _beyond(self, block: int, absent: int) -> str:
        parts, sizes = self._parts
        others = int(sizes[parts[absent]]) - 1
        return f", which cuts off {counted(others, 'more block')}" if others and parts[block] != parts[absent] else ""

    @cached_property
    def _parts(self) -> tuple[Array, Array]:
        blocks, _, others = pairs_of(two_way(self._written))
        parts = lowest_connected(len(self._names), blocks, others)
        return parts, np.bincount(parts)

    def _listed(self, blocks: list[int]) -> str:
        return quoted(self._names[block] for block in blocks)

    def _spelt(self, walk: Walk) -> str:
        return f"(walk {','.join(self._names[block] for block in walk)})"


def _active_after(links: Array, walk: Walk) -> set[int]:
    """As `Pager` has it with the directional strategy, for a walk of one or two blocks."""
    window = window_of(links, walk[0], 1)
    active = set(window)
    for block in walk[1:]:
        neighbours = links[walk[0]].tolist()
        if block in neighbours:
            active -= left_behind(links, window, active, neighbours.index(block))
        active.update(window_of(links, block, 1))
    return active
