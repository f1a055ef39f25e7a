"""Finds the fewest changes after which every link is returned. Each change is one mistake.

A link that is not returned costs something, and one that the evidence contradicts costs more. The change that saves
the most is made first. If another would have settled the same links and saved as much, the answer is not unique.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ogretool.checks.terrain.evidence import CONTRADICTED, FITS, UNDECIDED, Evidence
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import opposite
from ogretool.model.terrain.graph import Cell
from ogretool.model.terrain.links import NO_LINK, UNKNOWN, WALL

_NOT_RETURNED = 20
_COST_OF_VERDICT = {FITS: -1, UNDECIDED: 0, CONTRADICTED: 30}

Change = tuple[tuple[Cell, int], ...]
"""New values for one link, or for two links of a block that trade places."""


@dataclass(frozen=True, slots=True)
class Repair:
    block: int
    directions: tuple[int, ...]
    old: tuple[int, ...]
    new: tuple[int, ...]
    is_certain: bool


class Mender:
    """`links` starts as a copy of what is written, and ends with every link returned."""

    def __init__(self, written: Array, trusted: Array, evidence: Evidence) -> None:
        self.links = written.copy()
        self._evidence = evidence
        self._queue: list[tuple[int, int, int, Cell, Change]] = []
        self._order = count()
        self._claims: dict[Cell, list[Cell]] = {}
        for block, direction in np.argwhere(((written >= 0) & (trusted < 0)) | (written == UNKNOWN)).tolist():
            self._offer((block, direction))

    def mend(self) -> list[Repair]:
        repairs = []
        while self._queue:
            loss, _, _, cell, change = heapq.heappop(self._queue)
            if not self._is_suspect(cell):
                continue
            if change not in self._changes_for(cell) or self._saving(change) != -loss:
                self._offer(cell)
            else:
                repairs.append(self._make(change, -loss))
        return repairs

    def _offer(self, cell: Cell) -> None:
        """Queue the best change for a cell. At a tie the first wins, which keeps a link rather than dropping it."""
        saving, change = max(((self._saving(each), each) for each in self._changes_for(cell)), key=lambda each: each[0])
        heapq.heappush(self._queue, (-saving, len(change), next(self._order), cell, change))
        if (other := self.links.item(cell)) >= 0:
            self._claims.setdefault((other, opposite(cell[1])), []).append(cell)

    def _make(self, change: Change, saving: int) -> Repair:
        cells, new = zip(*change, strict=True)
        old = tuple(map(self.links.item, cells))
        affected = self._affected(change)
        concerned = {*affected, *(claim for cell in cells for claim in self._claims.pop(cell, ()))}
        rivals = [
            (cell, each)
            for cell in concerned
            if self._is_suspect(cell)
            for each in self._changes_for(cell)
            if each != change and self._saving(each) == saving
        ]
        self._assign(change)
        is_tied = any(not self._is_suspect(cell) or self._saving(each) != saving for cell, each in rivals)
        for cell in sorted(filter(self._is_suspect, concerned)):
            self._offer(cell)
        is_certain = not is_tied and (len(change) > 1 or self._is_plain(cells[0], old[0], new[0]))
        return Repair(cells[0][0], tuple(direction for _, direction in cells), old, new, is_certain)

    def _is_plain(self, cell: Cell, old: int, new: int) -> bool:
        if new >= 0:
            return old != WALL  # the wall may be the mistake, or the link through it
        # An unknown name may be that of a block that is yet to come, and an open side may want a link or a wall.
        return old != UNKNOWN and NO_LINK not in self._facing(cell)

    def _changes_for(self, cell: Cell) -> Iterator[Change]:
        block, direction = cell
        other = self.links.item(cell)
        if other >= 0 and other != block:
            yield (((other, opposite(direction)), block),)
            for back, link in enumerate(self.links[other].tolist()):
                right = (block, opposite(back))
                if link == block and right != cell and self.links.item(right) not in (UNKNOWN, other):
                    yield tuple(sorted([(cell, self.links.item(right)), (right, other)]))
        yield ((cell, self._blank_for(cell)),)

    def _blank_for(self, cell: Cell) -> int:
        """A wall if a block lies there that does not link here, or if this block marks all its closed sides."""
        row = self.links[cell[0]].tolist()
        is_closed = self._evidence.is_built_up(*cell) or any(link in (WALL, NO_LINK) for link in self._facing(cell))
        return WALL if is_closed or (WALL in row and NO_LINK not in row) else NO_LINK

    def _facing(self, cell: Cell) -> list[int]:
        block, direction = cell
        if not self._evidence.is_spelt_out(direction):
            return []
        return [self.links.item(other, opposite(direction)) for other in self._evidence.reached(block, direction)]

    def _is_suspect(self, cell: Cell) -> bool:
        block, direction = cell
        other: int = self.links.item(cell)
        return other in (UNKNOWN, block) or (other >= 0 and self.links.item(other, opposite(direction)) != block)

    def _cost(self, cell: Cell) -> int:
        other = self.links.item(cell)
        verdict = self._evidence.verdict(*cell, other) if other >= 0 and other != cell[0] else UNDECIDED
        return _NOT_RETURNED * self._is_suspect(cell) + _COST_OF_VERDICT[verdict]

    def _affected(self, change: Change) -> set[Cell]:
        """The cells that change, and the far ends of their old and new links."""
        ends = {
            (other, opposite(cell[1])) for cell, new in change for other in (self.links.item(cell), new) if other >= 0
        }
        return ends | {cell for cell, _ in change}

    def _saving(self, change: Change) -> int:
        affected = self._affected(change)
        undo = tuple((cell, self.links.item(cell)) for cell, _ in change)
        before = sum(map(self._cost, affected))
        self._assign(change)
        after = sum(map(self._cost, affected))
        self._assign(undo)
        return before - after

    def _assign(self, change: Change) -> None:
        for cell, value in change:
            self.links[cell] = value
