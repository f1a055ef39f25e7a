"""Which brushes of a compiled level seal it. The file does not flag them, but its tree shows them."""

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.model.level import Level
from ogretool.model.level.records import Contents, Surface


def structural_brushes(level: Level) -> Array:
    """For each brush, whether it is solid or sky and only leaves with no cluster list it."""
    counts = level.leaves["brush_count"]
    check_limit("triangles", int(counts.sum(dtype=np.int64)), "leaf brushes")
    listed = level.leaf_brushes[expand_ranges(level.leaves["first_brush"], counts)]
    is_structural = np.zeros(len(level.brushes), bool)
    is_structural[listed] = True
    is_structural[listed[np.repeat(level.leaves["cluster"] >= 0, counts)]] = False
    shaders = level.shaders[level.brushes["shader"]]
    seals = (shaders["contents"] & int(Contents.SOLID) != 0) | (shaders["surface_flags"] & int(Surface.SKY) != 0)
    result: Array = is_structural & seals
    return result
