"""One brush for each convex piece, and thin brushes behind all other surfaces."""

import numpy as np

from ogretool.compiler.brushes.hulls import Sides, polygon_sides, solid_sides
from ogretool.compiler.brushes.polygons import convex_polygons
from ogretool.compiler.brushes.solids import convex_solids
from ogretool.compiler.draft import Draft
from ogretool.compiler.triangles import plane_of_groups
from ogretool.geometry.adjacency import at_edges
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import first_rows, label_rows
from ogretool.model.level.records import Contents, Surface

# The names that level editors give to brushes of these kinds. Collision goes by the flags alone.
_SHADERS = {
    Contents.SOLID: ("noshader", Surface(0)),
    Contents.PLAYERCLIP: ("textures/common/clip", Surface.NODRAW | Surface.NOIMPACT | Surface.NONSOLID),
    Contents.TRIGGER: ("textures/common/trigger", Surface.NODRAW),
}


def add_brushes(draft: Draft, triangles: Array, origins: Array, keep_hollow: Array) -> None:
    """`origins` has a row for each model. A convex piece around a point of `keep_hollow` is a room, not a block."""
    triangles = triangles[triangles["contents"] != 0]
    if not len(triangles):
        return
    solids = convex_solids(triangles, keep_hollow)
    triangles["corners"] -= origins[triangles["model"], None]
    blocks, sheets = triangles[solids >= 0], triangles[solids < 0]
    if len(blocks):
        labels = solids[solids >= 0]
        _add(draft, solid_sides(blocks["corners"], labels), blocks[first_rows(labels)])
    if len(sheets):
        corners = sheets["corners"]
        polygons, outline = convex_polygons(sheets, label_rows(sheets["model"], sheets["contents"]))
        fronts, _ = plane_of_groups(polygons, corners)
        starts, ends = at_edges(corners, outline), at_edges(corners, outline, 1)
        _add(draft, polygon_sides(starts, ends, polygons[outline // 3], fronts), sheets[first_rows(polygons)])


def _add(draft: Draft, sides: Sides, samples: Array) -> None:
    """`samples` has one triangle of each brush."""
    shaders = np.zeros(len(samples), np.int32)
    for contents, (name, flags) in _SHADERS.items():
        if (chosen := samples["contents"] == contents).any():
            shaders[chosen] = draft.shader(name, flags, contents)
    side_shaders = np.repeat(shaders, sides.counts)
    draft.add_brushes(sides.planes, sides.counts, shaders=shaders, side_shaders=side_shaders, model=samples["model"])
