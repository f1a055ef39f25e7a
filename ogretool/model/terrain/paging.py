"""Which blocks of a terrain are on as a player moves through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ogretool.core.errors import JobError
from ogretool.core.names import did_you_mean
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.compass import DIRECTIONS, STEPS
from ogretool.model.terrain.graph import Terrain, as_stored
from ogretool.model.terrain.links import with_diagonals

Strategy = Literal["exact", "directional"]
WINDOWS = (3, 5, 7)

Window = dict[int, tuple[int, int, int]]
"""By block: its ring, and how far east and north of the centre it lies."""


def window_of(links: Array, centre: int, rings: int) -> Window:
    window = {centre: (0, 0, 0)}
    edge = [centre]
    for ring in range(1, rings + 1):
        inner, edge = edge, []
        for block in inner:
            _, east, north = window[block]
            for other, step in zip(links[block].tolist(), STEPS, strict=True):
                if other >= 0 and other not in window:
                    window[other] = (ring, east + step[0], north + step[1])
                    edge.append(other)
    return window


def left_behind(links: Array, window: Window, active: set[int], direction: int) -> set[int]:
    """What the classic strategy turns off: the side away from a move, and the chains of active blocks beyond it."""
    east, north = STEPS[direction]
    away = STEPS.index((-east, -north))
    behind: set[int] = set()
    for block, (_, x, y) in window.items():
        if x * east + y * north < 0:
            while block in active and block not in behind:
                behind.add(block)
                block = links.item(block, away)
    return behind


@dataclass(frozen=True, slots=True)
class Step:
    """What one change of the centre did."""

    centre: str
    move: str
    """A direction, `start`, `stay` or `teleport`."""
    on: tuple[str, ...]
    off: tuple[str, ...]
    changed: tuple[str, ...]
    """Blocks that stayed on at another detail level."""
    orphans: tuple[str, ...]
    """Blocks that are on although they lie outside the window."""


class Pager:
    """Plays the paging of a terrain, with its links as they are written, faults and all.

    `levels` has a detail level for each ring, from the innermost out; 0 is full detail, which the centre always has.
    By default the 3 x 3 blocks have level 0 and each further ring has one more.
    """

    def __init__(
        self, terrain: Terrain, *, window: int = 3, strategy: Strategy = "exact", levels: Sequence[int] | None = None
    ) -> None:
        if window not in WINDOWS:
            raise JobError(f"a window is 3, 5 or 7 blocks wide, not {window}")
        if strategy not in ("exact", "directional"):
            raise JobError(f"the strategy is exact or directional, not '{strategy}'")
        self._rings = window // 2
        self._ring_levels = (0, *(range(self._rings) if levels is None else levels))
        if len(self._ring_levels) != self._rings + 1 or min(self._ring_levels) < 0:
            raise JobError(f"a window of {window} needs a detail level from 0 up for each ring: {self._rings} in all")
        self._strategy = strategy
        self._names = terrain.names
        self._numbers = terrain.numbers()
        self._links = with_diagonals(terrain.links)
        self._centre: int | None = None
        self._window: Window = {}
        self._levels: dict[int, int] = {}
        self._touched: dict[int, None] = {}

    @property
    def centre(self) -> str | None:
        return None if self._centre is None else self._names[self._centre]

    @property
    def active(self) -> dict[str, int]:
        """The detail level of every block that is on."""
        return {self._names[block]: level for block, level in sorted(self._levels.items())}

    @property
    def orphans(self) -> tuple[str, ...]:
        return self._named(self._levels.keys() - self._window.keys())

    def is_active(self, name: str) -> bool:
        return self._number(name) in self._levels

    def level(self, name: str) -> int | None:
        """A block's detail level, or None if it is off."""
        return self._levels.get(self._number(name))

    def move_to(self, name: str) -> Step:
        """Make a block the centre. One that is not a neighbour of the last is a teleport."""
        centre = self._number(name)
        move = self._move_to(centre)
        before = self._levels
        kept = {} if self._strategy == "exact" else dict(before)
        if kept and move in DIRECTIONS:
            for block in left_behind(self._links, self._window, set(before), DIRECTIONS.index(move)):
                del kept[block]
        self._centre, self._window = centre, window_of(self._links, centre, self._rings)
        self._levels = after = kept | {block: self._ring_levels[ring] for block, (ring, _, _) in self._window.items()}
        on, off = self._named(after.keys() - before.keys()), self._named(before.keys() - after.keys())
        changed = self._named({block for block, level in after.items() if before.get(block, level) != level})
        return Step(self._names[centre], move, on, off, changed, self.orphans)

    def touch(self, name: str) -> Step | None:
        """The player begins to touch a block. Returns the step if the centre moved."""
        self._touched.setdefault(self._number(name))
        return self._follow_touches()

    def leave(self, name: str) -> Step | None:
        """The player stops touching a block. In a jump nothing is touched, and the centre stays."""
        self._touched.pop(self._number(name), None)
        return self._follow_touches()

    def _follow_touches(self) -> Step | None:
        if not self._touched or self._centre in self._touched:
            return None
        return self.move_to(self._names[next(iter(self._touched))])

    def _move_to(self, block: int) -> str:
        if self._centre is None:
            return "start"
        if block == self._centre:
            return "stay"
        neighbours = self._links[self._centre].tolist()
        return DIRECTIONS[neighbours.index(block)] if block in neighbours else "teleport"

    def _number(self, name: str) -> int:
        name = as_stored(name, self._numbers)
        if name not in self._numbers:
            raise JobError(f"there is no block '{name}'{did_you_mean(name, self._numbers)}")
        return self._numbers[name]

    def _named(self, blocks: set[int]) -> tuple[str, ...]:
        return tuple(self._names[block] for block in sorted(blocks))
