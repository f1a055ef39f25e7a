"""Moves the light of every face onto pages of the one size that Quake 3 reads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.model.level import Level
from ogretool.model.level.records import LIGHTMAP_SIZE, VERTEX_LIT


class _Cuts(NamedTuple):
    """Rectangles of the old pages. Faces that have the same one share it."""

    pages: Array
    corners: Array
    sizes: Array
    of_face: Array


def with_small_pages(level: Level) -> tuple[Level, int]:
    """The level, and how many of its faces cover more than a page, and so have coarser light."""
    faces = level.faces.copy()
    faces["lightmap"][(faces["lightmap"] >= 0) & (faces["vertex_count"] == 0)] = VERTEX_LIT
    lit = np.flatnonzero(faces["lightmap"] >= 0)
    if not len(lit):
        return replace(level, faces=faces, lightmaps=[]), 0
    # Faces may share vertices, so each gets its own.
    counts = faces["vertex_count"]
    vertices = level.vertices[expand_ranges(faces["first_vertex"], counts)]
    faces["first_vertex"] = starts_of(counts)
    own = expand_ranges(faces["first_vertex"][lit], counts[lit])
    page_sizes = np.array([page.shape[1::-1] for page in level.lightmaps])[faces["lightmap"][lit]]
    texels = np.nan_to_num(vertices["lightmap_uv"][own]).clip(0, 1) * page_sizes.repeat(counts[lit], axis=0)

    cuts = _cuts(texels, starts_of(counts[lit]), faces["lightmap"][lit])
    sizes = np.minimum(cuts.sizes, LIGHTMAP_SIZE)
    places = _shelved(sizes)
    # ioquake3 reads past a lone page, and takes unused odd ones for deluxemaps.
    page_count = max(int(places[:, 2].max()) + 1, 2)
    check_limit("file_bytes", page_count * LIGHTMAP_SIZE**2 * 3, "bytes of lightmaps")
    pages = np.zeros((page_count, LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), np.uint8)
    for old, corner, size, (width, height), (x, y, new) in zip(*cuts[:3], sizes, places, strict=True):
        columns = corner[0] + (2 * np.arange(width) + 1) * size[0] // (2 * width)
        rows = corner[1] + (2 * np.arange(height) + 1) * size[1] // (2 * height)
        source = level.lightmaps[old]
        within = np.ix_(rows.clip(0, len(source) - 1), columns.clip(0, source.shape[1] - 1))
        pages[new, y : y + height, x : x + width] = source[within]

    cut = cuts.of_face.repeat(counts[lit])
    moved = ((texels - cuts.corners[cut]) * sizes[cut] / cuts.sizes[cut]).clip(0.5, sizes[cut] - 0.5)
    vertices["lightmap_uv"][own] = (moved + places[cut, :2]) / LIGHTMAP_SIZE
    faces["lightmap"][lit], faces["lightmap_corner"][lit] = places[cuts.of_face, 2], places[cuts.of_face, :2]
    faces["lightmap_size"][lit] = sizes[cuts.of_face]
    if not places[:, 2].any():
        pages[1], faces["lightmap"][lit[-1]] = pages[0], 1
    coarser = int((cuts.sizes[cuts.of_face] > LIGHTMAP_SIZE).any(axis=1).sum())
    return replace(level, faces=faces, vertices=vertices, lightmaps=list(pages)), coarser


def _cuts(texels: Array, starts: Array, pages: Array) -> _Cuts:
    """Each holds every texel that filtering draws on for its face."""
    low = np.floor(np.minimum.reduceat(texels, starts) - 0.499).astype(np.int64)
    high = np.ceil(np.maximum.reduceat(texels, starts) + 0.499).astype(np.int64)
    cuts, of_face = np.unique(np.column_stack([pages, low, high - low]), axis=0, return_inverse=True)
    return _Cuts(cuts[:, 0], cuts[:, 1:3], cuts[:, 3:], of_face.ravel())


def _shelved(sizes: Array) -> Array:
    """The x, y and page of each rectangle. They stand in rows, the tallest first."""
    places = np.zeros((len(sizes), 3), np.int64)
    x = y = page = row_height = 0
    for number in np.argsort(-sizes[:, 1], kind="stable").tolist():
        width, height = sizes[number].tolist()
        if x + width > LIGHTMAP_SIZE:
            x, y, row_height = 0, y + row_height, 0
        if y + height > LIGHTMAP_SIZE:
            x, y, page, row_height = 0, 0, page + 1, 0
        places[number] = x, y, page
        x, row_height = x + width, max(row_height, height)
    return places
