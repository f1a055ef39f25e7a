"""What a patch is to collision: flat, one-sided facets, far coarser than the curve that is drawn."""

from functools import cache

import numpy as np

from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of, unit_vectors
from ogretool.model.level import Level

SURFACE, BORDERS, BACK = 0, slice(1, 5), 23
PLANES_PER_FACET = 24

_CURVE_ERROR = 16
_SAME_POINT = 0.1
_LONGEST_SIDE = 129
_AXES = np.eye(3)


def control_points(level: Level, face: int) -> Array:
    """Shaped (rows, columns, 3)."""
    record = level.faces[face]
    width, height = record["patch_size"].tolist()
    points: Array = level.vertices["position"][record["first_vertex"] :][: width * height]
    return points.reshape(height, width, 3).astype(np.float64)


def facets_of(controls: Array) -> Array:
    """Clockwise corners shaped (facets, 4, 3). A triangle repeats its last corner."""
    grid = _flatten_rows(_flatten_rows(controls.swapaxes(0, 1)).swapaxes(0, 1))
    cells = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2).reshape(-1, 4, 3)
    first, second = cells[:, [0, 1, 2, 2]], cells[:, [2, 3, 0, 0]]
    first_normals, second_normals = _surface_normals(first), _surface_normals(second)
    is_flat = np.abs(dot(first_normals, cells[:, 3] - cells[:, 0])) <= _SAME_POINT
    is_flat &= dot(first_normals, second_normals) > 0
    halves = [first[~is_flat & first_normals.any(axis=1)], second[~is_flat & second_normals.any(axis=1)]]
    return np.concatenate([cells[is_flat], *halves])


def most_facets(level: Level, patches: Array) -> Array:
    """For each patch, a quick bound on its number of facets, from its size."""
    records = level.faces[patches]
    counts = records["vertex_count"]
    points = level.vertices["position"][expand_ranges(records["first_vertex"], counts)].astype(np.float64)
    firsts = starts_of(counts)
    diagonals = np.linalg.norm(np.maximum.reduceat(points, firsts) - np.minimum.reduceat(points, firsts), axis=1)
    # A span bulges by at most half the diagonal, and each halving leaves a quarter of the bulge.
    steps = 2 ** np.floor(np.log2(np.maximum(diagonals * 2 / _CURVE_ERROR, 1)) / 2)
    bound: Array = 2 * (records["patch_size"] // 2).prod(axis=1) * steps**2
    return bound


def _flatten_rows(points: Array) -> Array:
    """Replace the rows of control points by rows on the curve, halving each span until it is flat enough."""
    starts, middles, ends = points[:-2:2], points[1::2], points[2::2]
    bulges = np.linalg.norm(starts - 2 * middles + ends, axis=2).max(axis=1) / 4
    most_steps = _LONGEST_SIDE // len(bulges)
    spans = [points[:1]]
    for number, bulge in enumerate(bulges.tolist()):
        steps = 1
        while bulge >= _CURVE_ERROR * steps**2 and 2 * steps <= most_steps:
            steps *= 2
        spans.append(np.einsum("sk,kcd->scd", _curve_weights(steps), points[2 * number : 2 * number + 3]))
    rows = np.concatenate(spans)
    is_new = np.abs(np.diff(rows, axis=0)).max(axis=(1, 2)) > _SAME_POINT
    return np.compress(np.concatenate([[True], is_new]), rows, axis=0)


@cache
def _curve_weights(steps: int) -> Array:
    t = np.arange(1, steps + 1) / steps
    return np.column_stack([(1 - t) ** 2, 2 * t * (1 - t), t**2])


def _surface_normals(corners: Array) -> Array:
    return unit_vectors(np.cross(corners[:, 2] - corners[:, 0], corners[:, 1] - corners[:, 0]))


def facet_planes(corners: Array) -> tuple[Array, Array]:
    """Normals and distances of each facet's surface, borders, axial and edge bevels, and back."""
    surface = _surface_normals(corners)[:, None]
    edges = unit_vectors(np.roll(corners, -1, axis=1) - corners)
    borders = np.cross(surface, edges)
    bevels = np.cross(edges[:, :, None], _AXES)
    bevels = unit_vectors(bevels * (np.linalg.norm(bevels, axis=-1, keepdims=True) > 1e-4))
    bevels *= np.sign(dot(bevels, borders[:, :, None]))[..., None]
    axial = np.broadcast_to(np.concatenate([-_AXES, _AXES]), (len(corners), 6, 3))
    rim = np.concatenate([borders, axial, bevels.reshape(-1, 12, 3)], axis=1)
    rim[np.abs(dot(rim, surface)) > 1 - 1e-8] = 0
    normals = np.concatenate([surface, rim, -surface], axis=1)
    distances = np.einsum("fpd,fcd->fpc", normals, corners).max(axis=2)
    # A plane that the facet does not need has no normal, and holds all of space.
    return normals, np.where(normals.any(axis=2), distances, 1.0)
