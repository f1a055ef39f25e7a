"""Makes the two sides of each chart border show the same light."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.charts import Atlas
from ogretool.compiler.light.raster import filter_taps
from ogretool.compiler.light.shadows import LIFT, Shadows
from ogretool.compiler.light.texels import inset, interpolated
from ogretool.geometry.adjacency import SharedEdges, at_edges
from ogretool.geometry.arrays import Array, dot, expand_ranges

_SAMPLES_PER_TEXEL = 2
_STIFFNESS = 100
_ROUNDS = 40


def walled_edges(triangles: Array, shared: SharedEdges, shadows: Shadows) -> SharedEdges:
    """Those between coplanar triangles on which a wall stands, as where the floors of two rooms meet."""
    first, second = shared.triangles
    flat = shared.where(dot(triangles["front"][first], triangles["front"][second]) > 0.999)
    return flat.where(_are_walled(triangles, flat, np.full(len(flat.first), 0.5), shadows))


@dataclass(frozen=True, slots=True)
class Seams:
    """A row for each of many places along the borders: the four texels that either side blends there."""

    slots: Array
    weights: Array
    """Those of the second side are negative."""

    @classmethod
    def along(cls, smooth: SharedEdges, triangles: Array, atlas: Atlas, shadows: Shadows) -> "Seams":
        first, second = smooth.triangles
        seams = smooth.where(atlas.charts[first] != atlas.charts[second])
        spans = at_edges(atlas.places, seams.first, 1) - at_edges(atlas.places, seams.first)
        counts = (np.linalg.norm(spans, axis=1) * _SAMPLES_PER_TEXEL).astype(np.int64) + 2
        along = (expand_ranges(np.zeros_like(counts), counts) + 0.5) / np.repeat(counts, counts)
        samples = seams.where(np.repeat(np.arange(len(counts)), counts))
        is_open = ~_are_walled(triangles, samples, along, shadows)
        own_slots, own_weights = _taps(atlas, samples.first[is_open], along[is_open])
        other_slots, other_weights = _taps(atlas, samples.second[is_open], 1 - along[is_open])
        return cls(np.hstack([own_slots, other_slots]), np.hstack([own_weights, -other_weights]))

    def nearest_slots(self) -> Array:
        """The texel that counts most on either side, shaped (2, n)."""
        result: Array = self.slots[np.arange(len(self.slots)), [self.weights.argmax(1), self.weights.argmin(1)]]
        return result

    def stitch(self, light: Array) -> None:
        """Change `light`, a row for each texel of every page, as little as will close the seams."""
        slots, taps = np.unique(self.slots, return_inverse=True)
        for channel in range(3 if len(slots) else 0):
            light[slots, channel] = _solve(light[slots, channel], taps.reshape(-1, 8), self.weights).clip(min=0)


def _corner_weights(edges: Array, along: Array) -> Array:
    result: Array = np.eye(3)[edges % 3] * (1 - along[:, None]) + np.eye(3)[(edges + 1) % 3] * along[:, None]
    return result


def _taps(atlas: Atlas, edges: Array, along: Array) -> tuple[Array, Array]:
    return filter_taps(atlas.pages[edges // 3], interpolated(atlas.places[edges // 3], _corner_weights(edges, along)))


def _are_walled(triangles: Array, shared: SharedEdges, along: Array, shadows: Shadows) -> Array:
    """Whether something blocks the step across each joint, that far along it."""
    sides = []
    for edges, shares in ((shared.first, along), (shared.second, 1 - along)):
        corners, fronts = triangles["corners"][edges // 3], triangles["front"][edges // 3]
        sides.append(interpolated(corners, inset(corners, _corner_weights(edges, shares))) + fronts * 2 * LIFT)
    return shadows.walled_off(*sides)


def _solve(wanted: Array, taps: Array, weights: Array) -> Array:
    """Least squares by conjugate gradients: values near `wanted`, whose weighted taps add up to zero."""

    def pull(values: Array) -> Array:
        gaps = dot(values[taps], weights)
        return values + _STIFFNESS * np.bincount(taps.ravel(), (weights * gaps[:, None]).ravel())

    values = wanted.astype(np.float64)
    step = residual = wanted - pull(values)
    for _ in range(_ROUNDS):
        error = dot(residual, residual)
        if error < 1e-8:
            break
        pulled = pull(step)
        length = error / dot(step, pulled)
        values, residual = values + length * step, residual - length * pulled
        step = residual + step * dot(residual, residual) / error
    return values
