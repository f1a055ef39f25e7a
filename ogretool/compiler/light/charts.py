"""Lays triangles flat in charts, and packs the charts into lightmap pages."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.raster import texels_near, weights_at
from ogretool.compiler.triangles import flat_regions, plane_of_groups, smooth_edges
from ogretool.geometry.adjacency import SharedEdges
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.geometry.groups import connected, first_rows, halve, label_rows, maxima, minima
from ogretool.model.level.records import LIGHTMAP_SIZE

LONGEST_EDGE = 90
"""In texels. Triangles no longer than this leave room to fill a page well."""

# Texel centres lie a little off the middle of their cells, so that they miss the walls of a scene built on a grid.
_LATTICE_OFFSET = 0.5 + 1 / 128
_TEXELS_ACROSS_A_CURVE = 6
_SMALL_CHART = 1024
_LEAST_FILL = 0.25


@dataclass(frozen=True, slots=True)
class Atlas:
    charts: Array
    """The chart of each triangle."""
    pages: Array
    """The page of each triangle."""
    places: Array
    """Where each corner is on its page, in texels. Texel centres have whole numbers."""
    curved: Array
    """Whether each triangle's chart is bent."""
    owners: Array
    """For each texel of each page, a triangle of the chart that it is set aside for, or -1."""


def make_atlas(triangles: Array, shared: SharedEdges, walled: SharedEdges, texel_size: float) -> Atlas:
    """No chart spans one of the `walled` shared edges, so that each side of that wall has texels of its own."""
    corners = triangles["corners"]
    charts, normals, curved = _grow_charts(triangles, shared.within(triangles["finish"]))
    # Charts in one plane share one lattice, and so get equal light where they meet.
    across = unit_vectors(np.cross((0, 0, 1), normals))
    across[np.abs(normals[:, 2]) > 0.9999] = (1, 0, 0)
    along = unit_vectors(np.cross(normals, across))
    axes = np.stack([np.cross(along, normals), along, normals], axis=2)
    projected = corners @ axes / texel_size
    projected = projected * np.where(curved, _magnifications(charts, projected), 1)[:, None, None] - _LATTICE_OFFSET
    charts = _cut_at_walls(_cut_overlaps(charts, projected, curved), projected[..., :2], walled)
    charts = _cut_to_fit(charts, projected[..., :2])

    lows, sizes = _boxes(charts, projected[..., :2])
    pages, offsets = _pack(sizes)
    owners = np.full((pages.max() + 1, LIGHTMAP_SIZE, LIGHTMAP_SIZE), -1, np.int32)
    for page, x, y, width, height, owner in np.column_stack([pages, offsets, sizes, first_rows(charts)]).tolist():
        owners[page, y : y + height, x : x + width] = owner
    return Atlas(charts, pages[charts], projected[..., :2] + (offsets - lows)[charts, None], curved, owners)


def _grow_charts(triangles: Array, shared: SharedEdges) -> tuple[Array, Array, Array]:
    """For each triangle its chart, the direction that the chart is seen from, and whether it is bent."""
    regions = flat_regions(triangles, shared)
    fronts = plane_of_groups(regions, triangles["corners"])[0][regions]
    # Favouring the vertical keeps a terrain in one piece.
    axes = np.eye(3)[np.abs(fronts * (1, 1, 1.5)).argmax(axis=1)] * np.sign(fronts)
    flat, smooth = shared.within(regions), smooth_edges(triangles, shared).within(label_rows(axes))
    charts = connected(len(triangles), *np.concatenate([flat.triangles, smooth.triangles], axis=1))
    normals, is_flat = plane_of_groups(charts, triangles["corners"])
    curved = ~is_flat[charts]
    return charts, np.where(curved[:, None], axes, normals[charts]), curved


def _magnifications(charts: Array, projected: Array) -> Array:
    """Shading changes quickly on a small round thing, so its charts get smaller texels."""
    extents = (maxima(charts, projected.max(axis=1)) - minima(charts, projected.min(axis=1))).max(axis=1)
    result: Array = (_TEXELS_ACROSS_A_CURVE / extents.clip(min=1)).clip(min=1)[charts]
    return result


def _cut_overlaps(charts: Array, projected: Array, curved: Array) -> Array:
    """Divide the charts that wind over themselves, as a spiral ramp does."""
    rows = np.flatnonzero(curved)
    near, texels = texels_near(projected[rows, :, :2], margin=0)
    rows = rows[near]
    weights = weights_at(projected[rows, :, :2], texels)
    depths = dot(weights, projected[rows, :, 2])
    while len(rows):
        shared = label_rows(texels, charts[rows])
        overlaps = np.zeros(charts.max() + 1, bool)
        overlaps[charts[rows[depths - minima(shared, depths)[shared] > 0.5]]] = True
        again = overlaps[charts[rows]]
        charts = halve(charts, overlaps, projected.mean(axis=1))
        rows, texels, depths = rows[again], texels[again], depths[again]
    return charts


def _cut_at_walls(charts: Array, places: Array, walled: SharedEdges) -> Array:
    while len((walled := walled.within(charts)).first):
        spans_a_wall = np.bincount(charts[walled.triangles[0]], minlength=charts.max() + 1) > 0
        charts = halve(charts, spans_a_wall, _middles(places))
    return charts


def _middles(places: Array) -> Array:
    """The two halves of a quad have the same one, and so tend to stay together."""
    result: Array = (places.min(axis=1) + places.max(axis=1)) / 2
    return result


def _cut_to_fit(charts: Array, places: Array) -> Array:
    """Divide the charts that are larger than a page, or that leave most of a large rectangle empty."""
    areas = np.abs(area_normals(np.pad(places, ((0, 0), (0, 0), (0, 1))))[:, 2]) / 2
    while True:
        _, sizes = _boxes(charts, places)
        room = (sizes - 2).prod(axis=1)
        sparse = (room > _SMALL_CHART) & (np.bincount(charts, areas) < _LEAST_FILL * room) & (np.bincount(charts) > 8)
        chosen = sparse | (sizes.max(axis=1) > LIGHTMAP_SIZE)
        if not chosen.any():
            return charts
        charts = halve(charts, chosen, _middles(places))


def _boxes(charts: Array, places: Array) -> tuple[Array, Array]:
    """The first texel and the size of the rectangle that each chart's filtering reads from."""
    lows = np.floor(minima(charts, places.min(axis=1))).astype(np.int64)
    return lows, np.floor(maxima(charts, places.max(axis=1))).astype(np.int64) + 2 - lows


def _pack(sizes: Array) -> tuple[Array, Array]:
    """The page and corner of each rectangle. They go on shelves, tallest first, each on the first with room."""
    placed = np.zeros((len(sizes), 3), np.int64)
    heights: list[int] = []
    shelves_by_room: list[list[tuple[int, int]]] = [[] for _ in range(LIGHTMAP_SIZE + 1)]
    order = np.lexsort([-sizes[:, 0], -sizes[:, 1]])
    for number, (width, height) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        room = next((room for room in range(width, LIGHTMAP_SIZE) if shelves_by_room[room]), LIGHTMAP_SIZE)
        page, y = shelves_by_room[room].pop() if room < LIGHTMAP_SIZE else _new_shelf(heights, height)
        placed[number] = page, LIGHTMAP_SIZE - room, y
        shelves_by_room[room - width].append((page, y))
    return placed[:, 0], placed[:, 1:]


def _new_shelf(heights: list[int], height: int) -> tuple[int, int]:
    """`heights` has the rows in use on each page."""
    page = next((page for page, used in enumerate(heights) if used + height <= LIGHTMAP_SIZE), len(heights))
    if page == len(heights):
        heights.append(0)
    heights[page] += height
    return page, heights[page] - height
