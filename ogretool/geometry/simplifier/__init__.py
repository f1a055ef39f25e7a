"""Fewer triangles over the same vertices, for a target count or within an error bound. Importing it loads numba."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ogretool.core.parallel import core_count, on_threads
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import first_rows
from ogretool.geometry.simplifier.distances import farthest
from ogretool.geometry.simplifier.moves import collapse
from ogretool.geometry.simplifier.quadrics import FIRST_ATTRIBUTE, PER_ATTRIBUTE, VALUE, prepare
from ogretool.geometry.simplifier.surface import CORNER, FIXED, GONE, PLAIN, POINT, TRIANGLE, Surface
from ogretool.geometry.transform import ZERO, Vector
from ogretool.geometry.welding import label_places

Result = TypeVar("Result")

_SHARE_OF_A_PASS = 1 / 8
_FEW_MOVES, _SHARE_OF_FEW_MOVES = 512, 1 / 64
_LARGEST_FAN_MOVED = 96
_SORTED_UP_TO = 4096
"""A larger pass goes in the order of memory, which is much quicker and hardly worse."""
_POINTS_FOR_A_THREAD = 10_000


class Simplifier:
    """Removes triangles step by step: each call of `reduce` goes on from the last.

    Vertices in one place move together, so no crack opens. Where they are not the same vertex there is a seam, which
    only ever gets shorter along itself, as an open border does. No triangle flips and no separate piece vanishes.
    To simplify bare shape, first give each place one vertex.

    - `places`: `label_places` of the positions, if the caller has that already.
    - `attributes`: a row for each vertex, to be kept as well as the shape; a difference of 1 counts as a distance of 1.
    - `locked`: which vertices must stay.
    - `groups`: a number for each triangle. Each group keeps at least one.
    - `up`: triangles that face this way go on doing so.
    - `max_error`: no vertex ends farther than this from the surface, and no move costs more on average.
    """

    def __init__(
        self,
        positions: Array,
        triangles: Array,
        *,
        places: Array | None = None,
        attributes: Array | None = None,
        locked: Array | None = None,
        groups: Array | None = None,
        up: Vector = ZERO,
        max_error: float | None = None,
    ) -> None:
        places = label_places(positions) if places is None else places
        axes = np.array(positions[first_rows(places)].T, np.float64, order="C")
        axes -= axes[:, :1].copy()
        self._size = float(np.abs(axes).max(initial=0)) or 1.0
        self._bound = None if max_error is None else max_error / self._size
        points = _records(axes.shape[1], POINT, first_corner=-1, next_rider=-1, kind=PLAIN, is_stale=True)
        points["x"], points["y"], points["z"] = axes / self._size
        if locked is not None:
            points["kind"][places[locked]] = FIXED

        corners = np.empty(triangles.shape, CORNER)
        corners["point"], corners["wedge"] = places[triangles], triangles
        a, b, c = corners["point"].T
        self._numbers = np.flatnonzero((a != b) & (b != c) & (c != a))
        self.count = len(self._numbers)
        """How many triangles are left. Those with two corners in one place go at once."""
        faces = _records(self.count, TRIANGLE, x=up[0], y=up[1], z=up[2], first_rider=-1)
        faces["group"] = 0 if groups is None else groups[self._numbers]

        attributes = np.empty((len(positions), 0)) if attributes is None else attributes
        wedges = np.zeros((len(positions), FIRST_ATTRIBUTE + PER_ATTRIBUTE * attributes.shape[1]))
        wedges[:, FIRST_ATTRIBUTE + VALUE :: PER_ATTRIBUTE] = attributes / self._size

        corners = corners if self.count == len(corners) else corners[self._numbers]
        whole = points, corners.ravel(), faces, wedges, np.bincount(faces["group"])
        threads = min(core_count(), len(points) // _POINTS_FOR_A_THREAD) or 1
        self._of_threads = [
            Surface(*whole, np.empty((_LARGEST_FAN_MOVED, 3)), np.zeros(len(points), np.int32), np.zeros(1, np.int64))
            for _ in range(threads)
        ]
        self._surface = self._of_threads[0]
        prepare(self._surface)
        self._was_used = points["kind"] != GONE

    def reduce(self, target: int = 0) -> None:
        """Go down to `target` triangles, or as near to that as the rules and the error bound allow."""
        movable = np.flatnonzero(self._surface.points["kind"] < FIXED)
        chosen, dearest, count_when_stuck = movable[:0], 0.0, -1
        while self.count > target:
            surplus = self.count - target
            self.count -= collapse(self._surface, chosen, dearest, surplus, self._bound, movable[:0], np.empty(0))[0]
            movable, costs = self._priced(movable)
            wanted = math.ceil(min(self._largest_pass(costs), (self.count - target) / 2))
            if wanted > 0:
                dearest = float(np.partition(costs, wanted - 1)[wanted - 1])
                rows = np.flatnonzero(costs <= dearest)
                chosen = movable[rows[np.argsort(costs[rows], kind="stable")] if len(rows) <= _SORTED_UP_TO else rows]
            elif self.count in (count_when_stuck, target):
                break
            else:  # a move farther off may have freed a point
                self._surface.points["is_stale"], chosen, count_when_stuck = True, movable[:0], self.count

    def _largest_pass(self, costs: Array) -> float:
        """The last moves do most harm, so their order matters most, unless a bound keeps them harmless."""
        allowed = int(np.count_nonzero(np.isfinite(costs)))
        if allowed <= _FEW_MOVES and self._bound is None:
            return allowed * _SHARE_OF_FEW_MOVES
        return min(len(costs) * _SHARE_OF_A_PASS, allowed)

    def _priced(self, movable: Array) -> tuple[Array, Array]:
        """The points that are not gone, and what their cheapest moves cost."""

        def price(surface: Surface, points: Array) -> tuple[Array, Array]:
            costs = np.empty(len(points))
            _, left = collapse(surface, points[:0], 0.0, 0, self._bound, points, costs)
            return points[:left], costs[:left]

        points, costs = zip(*self._shared_out(price, movable), strict=True)
        return np.concatenate(points), np.concatenate(costs)

    def _shared_out(self, work: Callable[[Surface, Array], Result], points: Array) -> list[Result]:
        if len(self._of_threads) == 1:
            return [work(self._surface, points)]
        shares = zip(self._of_threads, np.array_split(points, len(self._of_threads)), strict=True)
        return list(on_threads(lambda share: work(*share), shares))

    def triangles(self) -> tuple[Array, Array]:
        """The triangles that are left: their numbers among those first given, and their vertices now."""
        left = np.flatnonzero(~self._surface.triangles["is_gone"])
        return self._numbers[left], self._surface.corners["wedge"].reshape(-1, 3)[left]

    def error(self) -> float:
        """The greatest distance from a vertex of the original to the surface as it is now."""
        gone = np.flatnonzero((self._surface.points["kind"] == GONE) & self._was_used)
        left = np.flatnonzero(~self._surface.triangles["is_gone"])
        # An early large distance cuts all later searches short.
        early = farthest(self._surface, np.concatenate([gone[::4096], gone[::64]]), left, 0.0)
        return max(self._shared_out(lambda surface, own: farthest(surface, own, left, early), gone)) * self._size


def _records(count: int, dtype: np.dtype[np.void], **values: float) -> Array:
    """Zero but for these fields."""
    records = np.zeros(count, dtype)
    for name, value in values.items():
        records[name] = value
    return records
