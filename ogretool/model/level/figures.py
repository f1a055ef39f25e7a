"""Measures of a whole level, which inspection reports and checks hold to limits."""

import numpy as np

from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level import Level
from ogretool.model.level.patches import level_triangles, tessellate
from ogretool.model.level.records import FaceType

DRAWN_CURVE_ERROR = 4.0
"""How far from its curve the engine lets a drawn patch lie."""


def drawn_triangles(level: Level) -> Array:
    """How many triangles each face is drawn with."""
    is_drawn = level.is_drawn
    is_patch = level.faces["type"] == FaceType.PATCH
    curved = tessellate(level, np.flatnonzero(is_drawn & is_patch), DRAWN_CURVE_ERROR)
    flat = np.where(is_drawn & ~is_patch, level.faces["index_count"] // 3, 0)
    counts: Array = flat + np.bincount(curved.faces, minlength=len(flat))
    return counts


def drawn_areas(level: Level) -> Array:
    """The area that each face is drawn with."""
    triangles = level_triangles(level, np.flatnonzero(level.is_drawn), DRAWN_CURVE_ERROR)
    areas = np.linalg.norm(area_normals(triangles.corners.astype(np.float64)), axis=1) / 2
    return np.bincount(triangles.faces, areas, len(level.faces))


def clusters_seen(level: Level) -> Array:
    """How many clusters each row of the PVS has. Rows are padded, and not always with zeros."""
    columns = np.packbits(np.ones(len(level.visibility), bool), bitorder="little")
    counts: Array = np.bitwise_count(level.visibility[:, : len(columns)] & columns).sum(axis=1, dtype=np.int64)
    return counts
