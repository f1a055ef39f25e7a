"""Gives a level its tree, its leaf lists and its potentially visible sets.

With `--vis none` the stages are `shapes`, `crowding` and `lumps`. Otherwise `culling` runs the rest between them.
"""

from typing import Literal

import numpy as np

from ogretool.compiler.visibility.crowding import plain_layout, split_crowded_leaves
from ogretool.compiler.visibility.lumps import with_layout
from ogretool.compiler.visibility.shapes import world_shapes
from ogretool.compiler.visibility.summary import summarise
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level import Level

VisMode = Literal["full", "fast", "none"]

_DENSE_GROUND, _SHARE_FACING_UP = 100_000, 0.6


def add_tree(level: Level, opaque_faces: Array, structural_brushes: Array, mode: VisMode, report: Report) -> Level:
    """The level with a new tree over its world model. Its own tree is ignored, and its planes are kept.

    `opaque_faces` marks the faces that block sight from their front, and `structural_brushes` the brushes whose
    sides do. Patches never block sight, because each engine cuts them differently.
    """
    report.progress("Building the tree", 0.6)
    shapes = world_shapes(level, opaque_faces, structural_brushes)
    if mode == "none" or _is_open_ground(level):
        layout = plain_layout(shapes)
    else:
        from ogretool.compiler.visibility.culling import culling_layout

        layout = culling_layout(level, shapes, mode, report)
    layout = split_crowded_leaves(layout, shapes.boxes)
    summarise(level, shapes, layout, report)
    return with_layout(level, layout)


def _is_open_ground(level: Level) -> bool:
    """Whether it is very many triangles that mostly face the sky. Their tree would be huge, and hide little."""
    if len(level.indices) < 3 * _DENSE_GROUND:
        return False
    triangles, _ = level.face_triangles(np.arange(level.models[0]["face_count"]))
    fronts = -area_normals(level.vertices["position"][triangles])
    return bool(fronts[:, 2].sum() > _SHARE_FACING_UP * np.linalg.norm(fronts, axis=1).sum())
