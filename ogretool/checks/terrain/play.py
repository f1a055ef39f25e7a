"""What a fault in the links does in a game, and the shortest walk that shows it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ogretool.checks.terrain.fault import quoted
from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array, lowest_connected
from ogretool.model.terrain.compass import DIAGONAL, STRAIGHT
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import pairs_of, two_way, with_diagonals
from ogretool.model.terrain.paging import left_behind, window_of

Walk = tuple[int, ...]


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
