"""Gives a level its tree, its leaf lists and its potentially visible sets.

With `--vis none` the stages are `shapes`, `crowding` and `lumps`. Otherwise `culling` runs the rest between them.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ogretool.compiler.visibility.crowding import plain_layout, split_crowded_leaves, without_pvs
from ogretool.compiler.visibility.lumps import with_layout
from ogretool.compiler.visibility.shapes import Shapes, world_shapes
from ogretool.compiler.visibility.summary import summarise
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level import Level

VisMode = Literal["full", "fast", "none"]

_DENSE_GROUND, _SHARE_FACING_UP = 100_000, 0.6


def add_tree(
    level: Level,
    opaque_faces: Array,
    structural_brushes: Array,
    mode: VisMode,
    report: Report,
    name_place: Callable[[Array], str] = str,
) -> Level:
    """The level with a new tree over its world model. Its own tree is ignored, and its planes are kept.

    `opaque_faces` marks the faces that block sight from their front, and `structural_brushes` the brushes whose
    sides do. Patches never block sight, because each engine cuts them differently. `name_place` words a point
    for a message.
    """
    report.progress("Building the tree", 0.6)
    shapes = world_shapes(level, opaque_faces, structural_brushes)
    if mode == "none":
        layout = plain_layout(shapes)
    elif _is_open_ground(shapes):
        layout = without_pvs(shapes, f"most of its {len(shapes.triangles):,} triangles are open ground", report)
    else:
        from ogretool.compiler.visibility.culling import culling_layout

        layout = culling_layout(level, shapes, mode, report, name_place)
    layout = split_crowded_leaves(layout, shapes.boxes)
    summarise(level, shapes, layout, report)
    return with_layout(level, layout)


def _is_open_ground(shapes: Shapes) -> bool:
    """Whether it is very many triangles that mostly face the sky. Their tree would be huge, and hide little."""
    if len(shapes.triangles) < _DENSE_GROUND:
        return False
    fronts = area_normals(shapes.triangles)
    return bool(fronts[:, 2].sum() > _SHARE_FACING_UP * np.linalg.norm(fronts, axis=1).sum())
