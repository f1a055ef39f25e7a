"""Makes the two sides of each chart border show the same light."""

import numpy as np

from ogretool.converters.compiler.groups import dot
from ogretool.converters.compiler.light.charts import Atlas
from ogretool.converters.compiler.light.raster import filter_taps
from ogretool.converters.compiler.light.shadows import LIFT, Shadows
from ogretool.converters.compiler.light.texels import inset, interpolated
from ogretool.converters.compiler.triangles import Joints, at_edges
from ogretool.model.arrays import Array, expand_ranges

_SAMPLES_PER_TEXEL = 2
_STIFFNESS = 30
_ROUNDS = 20


def stitch(light: Array, triangles: Array, atlas: Atlas, smooth: Joints, shadows: Shadows) -> None:
    """Change `light`, a row for each texel of every page, as little as will close the seams along `smooth` joints."""
    first, second = smooth.triangles
    seams = smooth.where(atlas.charts[first] != atlas.charts[second])
    spans = at_edges(atlas.places, seams.first, 1) - at_edges(atlas.places, seams.first)
    counts = (np.linalg.norm(spans, axis=1) * _SAMPLES_PER_TEXEL).astype(np.int64) + 1
    along = (expand_ranges(np.zeros_like(counts), counts) + 0.5) / np.repeat(counts, counts)
    here, own_slots, own_weights = _side(triangles, atlas, np.repeat(seams.first, counts), along)
    there, other_slots, other_weights = _side(triangles, atlas, np.repeat(seams.second, counts), 1 - along)
    # The floors of two rooms may meet right under the wall between them.
    open_ = ~shadows.walled_off(here, there)
    slots, taps = np.unique(np.hstack([own_slots, other_slots])[open_], return_inverse=True)
    weights = np.hstack([own_weights, -other_weights])[open_]
    for channel in range(3 if len(slots) else 0):
        light[slots, channel] = _solve(light[slots, channel], taps.reshape(-1, 8), weights).clip(min=0)


def _side(triangles: Array, atlas: Atlas, edges: Array, along: Array) -> tuple[Array, Array, Array]:
    """For places along some edges: a point just inside the triangle, and the filter's taps there."""
    rows = edges // 3
    weights = np.eye(3)[edges % 3] * (1 - along[:, None]) + np.eye(3)[(edges + 1) % 3] * along[:, None]
    corners = triangles["corners"][rows]
    points = interpolated(corners, inset(corners, weights)) + triangles["front"][rows] * 2 * LIFT
    return points, *filter_taps(atlas.pages[rows], interpolated(atlas.places[rows], weights))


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
