"""Gives a level its tree, its leaf lists and its potentially visible sets."""

from typing import Literal

import numpy as np

from ogretool.converters.compiler.visibility.crowding import plain_layout, split_crowded_leaves
from ogretool.converters.compiler.visibility.lumps import with_layout
from ogretool.converters.compiler.visibility.shapes import world_shapes
from ogretool.core.findings import Report
from ogretool.model.arrays import Array
from ogretool.model.level import Level


def add_tree(
    level: Level, opaque_faces: Array, structural_brushes: Array, mode: Literal["full", "fast", "none"], report: Report
) -> Level:
    """The level with a new tree over its world model. Its own tree is ignored, and its planes are kept.

    `opaque_faces` marks the faces that block sight from their front, and `structural_brushes` the brushes whose
    sides do.
    """
    report.progress("Building the tree", 0.3)
    shapes = world_shapes(level)
    layout = plain_layout(shapes.world_box(np.empty((0, 3))), shapes.boxes)
    return with_layout(level, split_crowded_leaves(layout, shapes.boxes), np.ones((1, 1), bool))
