"""Triangles against a lattice of texels, whose centres have whole numbers."""

import numpy as np

from ogretool.geometry.arrays import Array, dot, expand_ranges
from ogretool.model.level.records import LIGHTMAP_SIZE


def texels_near(places: Array, margin: float) -> tuple[Array, Array]:
    """Pairs of a triangle and a texel within `margin` of it along both axes: the triangles' rows, and the texels."""
    triangles, ys = _whole_numbers(places[..., 1].min(axis=1) - margin, places[..., 1].max(axis=1) + margin)
    starts = places[triangles]
    spans = np.roll(starts, -1, axis=1) - starts
    # Clip each edge to the band around its row. A level edge is covered by the ends of the other two.
    heights = np.where(spans[..., 1] == 0, np.nan, spans[..., 1])
    at_bounds = np.stack([(ys[:, None] + side - starts[..., 1]) / heights for side in (-margin, margin)])
    in_band = (at_bounds.max(axis=0) >= 0) & (at_bounds.min(axis=0) <= 1)
    xs = starts[..., 0] + at_bounds.clip(0, 1) * spans[..., 0]
    lefts, rights = np.where(in_band, xs, np.inf).min(axis=(0, 2)), np.where(in_band, xs, -np.inf).max(axis=(0, 2))
    crossed = np.flatnonzero(lefts <= rights)
    rows, columns = _whole_numbers(lefts[crossed] - margin, rights[crossed] + margin)
    return triangles[crossed[rows]], np.stack([columns, ys[crossed[rows]]], axis=1)


def _whole_numbers(lows: Array, highs: Array) -> tuple[Array, Array]:
    """Every whole number in each range: the range's row, and the number."""
    firsts = np.ceil(lows).astype(np.int64)
    counts = np.floor(highs).astype(np.int64) + 1 - firsts
    return np.repeat(np.arange(len(lows)), counts), expand_ranges(firsts, counts)


def weights_at(places: Array, points: Array) -> Array:
    """The weights of a triangle's corners that give a point. Outside the triangle some are negative."""
    offsets = places - points[:, None]
    following, last = np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1)
    areas = following[..., 0] * last[..., 1] - following[..., 1] * last[..., 0]
    totals = areas.sum(axis=1, keepdims=True)
    result: Array = np.divide(areas, totals, out=np.full_like(areas, 1 / 3), where=np.abs(totals) > 1e-12)
    return result


def nearest_weights(places: Array, points: Array) -> tuple[Array, Array]:
    """The weights of the point of each triangle that is nearest to a point, and the squared distance to it."""
    weights, distances = weights_at(places, points), np.zeros(len(points))
    outside = np.flatnonzero(weights.min(axis=1) < 0)
    offsets = points[outside, None] - places[outside]
    spans = offsets - np.roll(offsets, -1, axis=1)
    along = (dot(offsets, spans) / np.maximum(dot(spans, spans), 1e-30)).clip(0, 1)
    offsets -= along[..., None] * spans
    squared = dot(offsets, offsets)
    edges = squared.argmin(axis=1)
    share = along[np.arange(len(outside)), edges]
    weights[outside] = 0
    weights[outside, edges], weights[outside, (edges + 1) % 3] = 1 - share, share
    distances[outside] = squared.min(axis=1)
    return weights, distances


def filter_taps(pages: Array, places: Array) -> tuple[Array, Array]:
    """The four texels that the engine blends at each place, counted through all pages, and their weights."""
    lows = np.floor(places).clip(0, LIGHTMAP_SIZE - 2).astype(np.int64)
    x, y = (places - lows).T
    firsts = (pages * LIGHTMAP_SIZE + lows[:, 1]) * LIGHTMAP_SIZE + lows[:, 0]
    weights = np.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], axis=1)
    return firsts[:, None] + (0, 1, LIGHTMAP_SIZE, LIGHTMAP_SIZE + 1), weights
