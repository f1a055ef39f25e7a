"""Cracks between linked blocks, and edges of unlike resolution."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ogretool.checks.terrain import rules
from ogretool.checks.terrain.fault import Fault, by_culprit, quoted
from ogretool.checks.terrain.ground import Edges, Join, join
from ogretool.checks.terrain.placement import point_text
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIRECTIONS, EAST, NORTH, Axes, opposite
from ogretool.model.terrain.graph import Terrain
from ogretool.model.terrain.links import pairs_of
from ogretool.model.terrain.page import ALIGNMENTS

DEFAULT_TOLERANCE = 0.001
"""The gap beyond which OGRE stitches the pages that it imports."""


@dataclass(frozen=True, slots=True)
class _Seam:
    block: int
    direction: int
    other: int
    join: Join
    lift: float
    """How much higher the other block's position is."""

    @property
    def gap(self) -> float:
        return max(self.join.highest + self.lift, -self.join.lowest - self.lift)

    def seen_from(self, block: int) -> tuple[int, int]:
        """The side of that block, and the block beyond it."""
        return (self.direction, self.other) if block == self.block else (opposite(self.direction), self.block)


class Seams:
    """`edges` has None for a block whose ground is not known. Blocks of one mesh share their `Edges`."""

    def __init__(self, terrain: Terrain, edges: list[Edges | None], axes: Axes, tolerance: float | None) -> None:
        self._terrain = terrain
        self._edges = edges
        self._axes = axes
        self._tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
        self._positions = np.where(terrain.is_placed[:, None], terrain.positions, 0)

    def faults(self, links: Array) -> Iterator[Fault]:
        cracked, unlike = [], []
        for seam in self._seams(links):
            if seam.gap > self._tolerance + seam.join.noise + abs(seam.lift) * 1e-6:
                cracked.append(seam)
            if seam.join.counts[0] != seam.join.counts[1]:
                unlike.append(seam)
        for culprit, group in by_culprit(cracked, lambda seam: (seam.block, seam.other)).items():
            yield self._crack(culprit, group)
        for culprit, group in by_culprit(unlike, lambda seam: (seam.block, seam.other)).items():
            yield self._mismatch(culprit, group)

    def _seams(self, links: Array) -> Iterator[_Seam]:
        blocks, directions, others = pairs_of(links, (NORTH, EAST))
        placed = self._terrain.is_placed
        offsets = (self._positions[others] - self._positions[blocks]) @ np.array(self._axes).T
        offsets *= not self._terrain.slots  # the pages of a group lie in line, whatever their alignment
        shifts = np.where(directions == NORTH, offsets[:, 0], offsets[:, 1])
        comparable = placed[blocks] == placed[others]
        joins: dict[tuple[int, int, int, float], Join | None] = {}
        columns = (each[comparable].tolist() for each in (blocks, directions, others, shifts, offsets[:, 2]))
        for block, direction, other, shift, lift in zip(*columns, strict=True):
            mine, theirs = self._edges[block], self._edges[other]
            if mine and theirs:
                key = (id(mine), direction, id(theirs), shift)
                if key not in joins:
                    joins[key] = join(mine[direction], theirs[opposite(direction)], shift)
                if found := joins[key]:
                    yield _Seam(block, direction, other, found, lift)

    def _crack(self, block: int, group: list[_Seam]) -> Fault:
        worst = max(group, key=lambda seam: seam.gap)
        side, other = worst.seen_from(block)
        gaps = np.abs(worst.join.rises + worst.lift)
        place = int(gaps.argmax())
        is_higher = (worst.join.rises[place] + worst.lift > 0) == (block == worst.other)
        message = (
            f"its {DIRECTIONS[side]} edge is up to {worst.gap:.6g} {'higher' if is_higher else 'lower'} than that "
        )
        message += f"of '{self._terrain.names[other]}', at {point_text(self._point(worst, place))}; "
        wide = np.flatnonzero(gaps > self._tolerance)
        if self._terrain.slots and len(wide):
            unit = "row" if worst.direction == EAST else "column"
            message += f"{unit} {wide[0]} differs" if len(wide) == 1 else f"{unit}s {wide[0]} to {wide[-1]} differ"
        else:
            message += f"{len(wide)} of {len(gaps)} vertices differ"
        message += f" by more than {self._tolerance:g}"
        rest = [seam.seen_from(block)[1] for seam in group if seam is not worst]
        if rest:
            message += f". It does not meet {quoted(self._terrain.names[each] for each in rest)} either"
        return Fault(rules.SEAM, block, message, tuple(seam.seen_from(block)[0] for seam in group))

    def _point(self, seam: _Seam, place: int) -> Array:
        slots, edges = self._terrain.slots, self._edges[seam.block] or {}
        along, across = seam.join.along[place], edges[seam.direction].across
        flat = (along, across) if seam.direction == NORTH else (across, along)
        axes = ALIGNMENTS[slots[seam.block].alignment] if slots else self._axes
        point: Array = self._positions[seam.block] + np.array([*flat, seam.join.heights[place]]) @ axes
        return point

    def _mismatch(self, block: int, group: list[_Seam]) -> Fault:
        unit = "samples" if self._terrain.slots else "vertices"
        clauses = []
        for seam in group:
            side, other = seam.seen_from(block)
            mine, theirs = seam.join.counts[:: 1 if block == seam.block else -1]
            name = self._terrain.names[other]
            clauses.append(f"its {DIRECTIONS[side]} edge has {mine:,} {unit} and that of '{name}' has {theirs:,}")
        sides = tuple(seam.seen_from(block)[0] for seam in group)
        return Fault(rules.RESOLUTION_MISMATCH, block, "; ".join(clauses), sides)
