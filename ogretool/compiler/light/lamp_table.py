"""Many lamps as arrays, and which of them are worth a shadow ray at a place.

The methods work on pairs of a lamp and a point. `numbers` are the lamps, and never fall from one pair to the next.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ogretool.compiler.light.emitters import z_order
from ogretool.compiler.light.lamps import Lamp
from ogretool.compiler.light.shadows import FAR, GOLDEN, Shadows
from ogretool.geometry.arrays import Array, dot

FAINTEST = 1 / 2048
"""Light that is weaker is not worth a shadow ray."""

_WEAK = 1 / 128
_FEWEST_WEAK = 16
_PAIRS_A_BATCH = 1 << 17


class Places(NamedTuple):
    """Points in the air, or small pieces of surface. The last four are of those, and are measured from the point."""

    points: Array
    normals: Array | None = None
    radii: Array | None = None
    depths: Array | None = None
    """How far it strays from the point's plane."""
    bends: Array | None = None
    """How far its normals stray."""

    def part(self, rows: slice) -> "Places":
        return Places(self.points[rows], *(each if each is None else each[rows] for each in self[1:]))


class Picks(NamedTuple):
    numbers: Array
    rows: Array
    bounds: Array
    """The lamp gives no more than this anywhere in the place."""
    weights: Array
    """1, or more for a weak lamp that stands for others too."""


class LampTable:
    def __init__(self, lamps: Sequence[Lamp]) -> None:
        """Lamps that fade alike follow each other, so that their formula runs once. Among them, near ones do."""
        kinds: dict[object, list[Lamp]] = {}
        for row in z_order(np.reshape([lamp.position for lamp in lamps], (-1, 3))).tolist():
            kinds.setdefault(lamps[row].shape, []).append(lamps[row])
        self._kinds = [alike[0] for alike in kinds.values()]
        self._firsts = np.cumsum([0, *map(len, kinds.values())])
        lamps = [lamp for alike in kinds.values() for lamp in alike]
        self.colours, self._positions, self._headings = (
            np.array([getattr(lamp, name) for lamp in lamps], np.float32).reshape(-1, 3)
            for name in ("colour", "position", "heading")
        )
        self.brightness: Array = self.colours.max(axis=1)
        self._casts = np.array([lamp.light.cast_shadows for lamp in lamps], bool)
        self.faintest: Array = self._casts * np.float32(FAINTEST)

    def __len__(self) -> int:
        return len(self.colours)

    def picks(self, places: Places) -> Iterator[Picks]:
        """The lamps that reach each place, a batch of places at a time. Of many weak ones, only every so many."""
        count, size = len(places.points), math.ceil(_PAIRS_A_BATCH / max(len(self), 1))
        for first in range(0, count if len(self) else 0, size):
            bounds = self._bounds(places.part(slice(first, first + size)))
            bounds *= bounds > self.faintest[:, None]
            is_weak = bounds < _WEAK
            sums = np.cumsum(bounds * is_weak, axis=0)
            steps = np.clip(sums[-1] / _FEWEST_WEAK, 1e-12, _WEAK)
            sums /= steps
            sums += (np.arange(first, first + len(steps)) * GOLDEN % 1).astype(np.float32)
            is_picked = bounds >= steps
            is_picked |= np.diff(np.floor(sums), axis=0, prepend=np.float32(0)) > 0
            numbers, rows = np.divmod(picked := np.flatnonzero(is_picked), len(steps))
            bounds = bounds.ravel()[picked]
            yield Picks(numbers, rows + first, bounds, np.maximum(steps[rows] / bounds, 1))

    def _bounds(self, places: Places) -> Array:
        """Shaped (lamps, places)."""
        points, normals, radii, depths, bends = places
        bounds = np.empty((len(self), len(points)), np.float32)
        for lamp, own in self._runs(self._firsts):
            if lamp.light.type == "directional":
                offsets, distances = -self._headings[own].T[..., None], np.ones((1, 1), np.float32)
                nearest = furthest = distances
            else:
                offsets = self._positions[own].T[..., None] - points.T.astype(np.float32, order="C")[:, None]
                nearest = furthest = distances = np.sqrt(np.einsum("ijk,ijk->jk", offsets, offsets))
                if radii is not None:
                    nearest, furthest = np.maximum(distances - radii, 1e-3), distances + radii
            shares = lamp.most_at(nearest)
            if normals is not None and depths is not None and bends is not None:
                heights = sum(offsets[axis] * normals[:, axis] for axis in range(3)) + bends * furthest
                heights += depths * (lamp.light.type != "directional")
                shares = shares * lamp.on_surface(np.minimum(heights / nearest, 1))
            bounds[own] = shares * self.brightness[own, None]
        return bounds

    def arriving(self, numbers: Array, points: Array, normals: Array | None = None) -> tuple[Array, Array, Array]:
        """The lamp's direction, its distance, and the share of its colour that arrives, or that a surface takes."""
        directions = self._positions.take(numbers, axis=0) - points.astype(np.float32, copy=False)
        distances = np.maximum(np.sqrt(dot(directions, directions)), 1e-3)
        directions /= distances[:, None]
        shares = np.ones(len(numbers), np.float32)
        for lamp, own in self._runs(np.searchsorted(numbers, self._firsts)):
            headings = self._headings.take(numbers[own], axis=0)
            if lamp.light.type == "directional":
                directions[own], distances[own] = -headings, FAR
            else:
                shares[own] = lamp.share(distances[own], -dot(directions[own], headings))
            if normals is not None:
                shares[own] *= lamp.on_surface(dot(directions[own], normals[own]))
        return directions, distances, shares

    def passing(self, numbers: Array, points: Array, directions: Array, distances: Array, shadows: Shadows) -> Array:
        """The share of each channel that gets past all that is in the way."""
        shares = np.ones((len(numbers), 3), np.float32)
        casts, is_sun = self._casts[numbers], distances >= FAR
        for group in (casts & is_sun, casts & ~is_sun):
            if group.any():
                rows = slice(None) if group.all() else np.flatnonzero(group)
                shares[rows] = shadows.passing(points[rows], directions[rows], distances[rows])
        return shares

    def _runs(self, firsts: Array) -> Iterator[tuple[Lamp, slice]]:
        for kind in np.flatnonzero(np.diff(firsts)).tolist():
            yield self._kinds[kind], slice(firsts[kind], firsts[kind + 1])
