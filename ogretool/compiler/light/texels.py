"""Where in the world each lightmap texel takes its light."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.light.charts import Atlas
from ogretool.compiler.light.raster import nearest_weights, texels_near, weights_at
from ogretool.compiler.light.shadows import LIFT, Shadows
from ogretool.compiler.triangles import edge_lengths
from ogretool.geometry.arrays import Array, area_normals, dot, unit_vectors
from ogretool.model.level.records import LIGHTMAP_SIZE

_INSET = 0.2
_TRIANGLES_A_BATCH = 16_384
_STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1))
# A turned square, so that shadow edges along the axes get four shades.
_SPREAD = np.array([[-1, -3], [3, -1], [1, 3], [-3, 1]]) / 8


@dataclass(frozen=True, slots=True)
class Texels:
    """One row for each texel in use on some pages."""

    slots: Array
    """Its number, counted through all pages."""
    triangles: Array
    points: Array
    normals: Array
    charts: Array
    spread: Array
    """Four points around it, for smoothing the edges of shadows."""
    neighbours: Array
    """Pairs of rows that lie side by side or corner to corner in one chart, and the way between them: (3, n)."""


def locate_texels(triangles: Array, atlas: Atlas, rows: Array, shadows: Shadows, texel_size: float) -> Texels:
    """The texels that the engine reads when it draws the triangles `rows`, which must fill whole pages.

    A texel beyond the edge of its chart lies where the surface would go on, as its twin in the next chart does.
    If a wall is in the way it stays at the edge, so that it never takes the light of the room next door.
    """
    # A dense mesh has many triangles near each texel, too many to hold at once.
    batches = np.array_split(rows, len(rows) // _TRIANGLES_A_BATCH + 1)
    found = zip(*(_nearest(*_texels_near(atlas, each)) for each in batches), strict=True)
    slots, distances, rows, cells, weights = _nearest(*map(np.concatenate, found))

    corners, normals, fronts = (triangles[name][rows] for name in ("corners", "normals", "front"))
    lift = fronts * (LIFT + _bulge(corners, normals, fronts, weights, texel_size))[:, None]

    def moved(origins: Array, targets: Array) -> Array:
        return np.where(shadows.walled_off(origins, targets)[:, None], origins, targets)

    own, of_texel = np.unique(rows, return_inverse=True)
    origin, right, down = (
        interpolated(triangles["corners"][own], weights_at(atlas.places[own], np.tile(place, (len(own), 1))))
        for place in ((0, 0), (1, 0), (0, 1))
    )
    right, down = (each - origin for each in (right, down))
    right, down, origin = right[of_texel], down[of_texel], origin[of_texel]
    centres = (origin + right * cells[:, :1] + down * cells[:, 1:] + lift).astype(np.float32)
    outside = np.flatnonzero(distances > 0)
    points, inner = centres.copy(), inset(corners[outside], weights[outside])
    points[outside] = moved(interpolated(corners[outside], inner) + lift[outside], centres[outside])
    right, down = right.astype(np.float32), down.astype(np.float32)
    spread = np.stack([moved(points, centres + x * right + y * down) for x, y in _SPREAD.tolist()], axis=1)
    shading = unit_vectors(interpolated(normals, weights)).astype(np.float32)
    charts = atlas.charts[rows]
    return Texels(slots, rows, points, shading, charts, spread, _neighbours(slots, charts))


def _texels_near(atlas: Atlas, rows: Array) -> tuple[Array, ...]:
    """For each triangle and texel near it: the slot, the distance, the triangle, the cell and the corners' weights."""
    near, cells = texels_near(atlas.places[rows], margin=1 - 1e-6)
    rows = rows[near]
    weights, distances = nearest_weights(atlas.places[rows], cells)
    slots = (atlas.pages[rows] * LIGHTMAP_SIZE + cells[:, 1]) * LIGHTMAP_SIZE + cells[:, 0]
    return slots, distances, rows, cells, weights


def _nearest(slots: Array, distances: Array, *others: Array) -> list[Array]:
    """Only the nearest triangle of each slot."""
    order = np.lexsort([distances, slots])
    best = order[np.diff(slots[order], prepend=-1) != 0]
    return [each[best] for each in (slots, distances, *others)]


def blocks_of(slots: Array, side: int) -> Array:
    """A number for each square of `side` texels across."""
    rows, columns = np.divmod(slots, LIGHTMAP_SIZE)
    result: Array = rows // side * LIGHTMAP_SIZE + columns // side
    return result


def interpolated(per_corner: Array, weights: Array) -> Array:
    result: Array = np.einsum("ijk,ij->ik", per_corner, weights)
    return result


def around(pairs: Array, count: int) -> Array:
    """The eight neighbours of each texel, shaped (8, count), from pairs of them. Itself where it has none."""
    table = np.tile(np.arange(count, dtype=np.int32), (2 * len(_STEPS), 1))
    first, second, steps = pairs
    table[steps, first], table[steps + len(_STEPS), second] = second, first
    return table


def frames_of(normals: Array) -> Array:
    """For each normal, three rows: two directions across it, and itself."""
    across = unit_vectors(np.cross(normals, np.eye(3, dtype=normals.dtype)[np.abs(normals).argmin(axis=1)]))
    return np.stack([across, np.cross(normals, across), normals], axis=1)


def inset(corners: Array, weights: Array) -> Array:
    """The weights of points moved a little in from a triangle's edges, clear of any wall that stands there."""
    opposite = np.roll(edge_lengths(corners), -1, axis=1)
    perimeters = opposite.sum(axis=1, keepdims=True)
    inradii = np.linalg.norm(area_normals(corners), axis=1, keepdims=True) / perimeters
    result: Array = weights + (opposite / perimeters - weights) * _INSET / np.maximum(inradii, _INSET)
    return result


def _bulge(corners: Array, normals: Array, fronts: Array, weights: Array, texel_size: float) -> Array:
    """How far the smooth surface stands above its flat triangle. Rays from below it would show the facets."""
    depths = dot(corners - interpolated(corners, weights)[:, None], normals).clip(min=0)
    result: Array = np.minimum(dot(depths * dot(normals, fronts[:, None]), weights), texel_size / 4)
    return result


def _neighbours(slots: Array, charts: Array) -> Array:
    pairs = []
    for step, (x, y) in enumerate(_STEPS):
        wanted = slots + y * LIGHTMAP_SIZE + x
        found = np.searchsorted(slots, wanted).clip(max=len(slots) - 1)
        in_row = (slots + x) // LIGHTMAP_SIZE == slots // LIGHTMAP_SIZE
        rows = np.flatnonzero((slots[found] == wanted) & (charts[found] == charts) & in_row)
        pairs.append([rows, found[rows], np.full(len(rows), step)])
    return np.concatenate(pairs, axis=1, dtype=np.int32)
