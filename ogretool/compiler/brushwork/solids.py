"""One model's brushes as sound convex solids: what each is made of, its polygons, and the planes that collide."""

from dataclasses import replace

import numpy as np

from ogretool.compiler.brushes.hulls import solid_sides
from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.compiler.engine_limits import WORLD_EDGE
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array, dot, expand_ranges
from ogretool.geometry.groups import first_rows, maxima, minima
from ogretool.model.level.brushes import Polygons
from ogretool.model.level.brushwork import Brushwork
from ogretool.model.level.data import CARRIED_BRUSH, CARRIED_SIDE
from ogretool.model.level.records import Contents
from ogretool.model.level.substances import LIQUID

BROKEN_BRUSH = "map/broken-brush"


def sound_part(brushwork: Brushwork, report: Report) -> Brushwork:
    """Without the brushes and patches that cannot be built, each of which is reported with its line."""
    for patch in brushwork.patches:
        if np.abs(patch.points[..., :3]).max() >= WORLD_EDGE:
            report.add("warning", BROKEN_BRUSH, "this patch lies beyond the edge of the world", line=patch.line or None)
    patches = [patch for patch in brushwork.patches if np.abs(patch.points[..., :3]).max() < WORLD_EDGE]
    if not len(brushwork.brushes):
        return replace(brushwork, patches=patches)
    count, normals, polygons = len(brushwork.brushes), brushwork.planes()[0], brushwork.polygons()
    reach = maxima(np.repeat(polygons.solids, polygons.counts), np.abs(polygons.points).max(axis=1), count)
    faults = {
        "has fewer than four sides": brushwork.brushes["side_count"] < 4,
        "is open on one side, or lies beyond the edge of the world": reach >= WORLD_EDGE,
        "has no volume: its sides face away from each other": np.bincount(polygons.solids, minlength=count) < 4,
    }
    is_sound = np.ones(count, bool)
    for fault, is_faulty in faults.items():
        for line in brushwork.brushes["line"][is_faulty & is_sound].tolist():
            report.add("warning", BROKEN_BRUSH, f"this brush {fault}; it is left out", line=line or None)
        is_sound &= ~is_faulty
    for line in brushwork.sides["line"][~normals.any(axis=1)].tolist():
        report.add("warning", BROKEN_BRUSH, "the three points of this side lie in a line", line=line or None)
    return replace(brushwork.only(is_sound), patches=patches)


def without_origin_brushes(brushwork: Brushwork, shaders: SideShaders) -> tuple[Brushwork, Array | None]:
    """An origin brush only marks the point that its entity turns about. That is returned too."""
    if not len(brushwork.brushes):
        return brushwork, None
    numbers = shaders.numbers(brushwork.shaders)[brushwork.sides["shader"][brushwork.first_sides]]
    is_origin = shaders.column("contents")[numbers] & Contents.ORIGIN != 0
    if not is_origin.any():
        return brushwork, None
    points = brushwork.only(is_origin).polygons().points
    return brushwork.only(~is_origin), ((points.min(axis=0) + points.max(axis=0)) / 2).round(3)


class Solids:
    """Of brushwork that is sound, and has a brush. Shader numbers are the level's."""

    def __init__(self, brushwork: Brushwork, shaders: SideShaders, *, is_world: bool) -> None:
        self.brushwork = brushwork
        self.normals, self.distances = brushwork.planes()
        self.polygons: Polygons = brushwork.polygons()
        self.side_shaders: Array = shaders.numbers(brushwork.shaders)[brushwork.sides["shader"]]
        owners, contents = brushwork.brush_of_side, shaders.column("contents")[self.side_shaders]

        # The first side says what a brush is made of, unless it is nothing and another is a liquid or fog.
        is_empty = contents[brushwork.first_sides] & ~int(Contents.TRANSLUCENT) == 0
        fills = (contents & (LIQUID | Contents.FOG) != 0) & is_empty[owners]
        deciding = np.lexsort([~fills, owners])[brushwork.first_sides]
        self.shaders: Array = self.side_shaders[deciding]
        self.contents: Array = contents[deciding]
        is_detail = (brushwork.sides["contents"][deciding] | self.contents) & Contents.DETAIL != 0
        self.is_wall: Array = shaders.column("is_wall")[self.shaders]
        self.is_structural: Array = self.is_wall & (~is_detail | (self.contents & Contents.STRUCTURAL != 0)) & is_world

        of_points = np.repeat(self.polygons.solids, self.polygons.counts)
        self.lows, self.highs = minima(of_points, self.polygons.points), maxima(of_points, self.polygons.points)

    def carried(self) -> tuple[Array, Array]:
        """`CARRIED_BRUSH` and `CARRIED_SIDE` records, with the bevels that the engine needs."""
        corners, owners = self.polygons.triangles()
        made = solid_sides(self.polygons.points[corners], self.polygons.solids[owners])
        brushes, sides = np.zeros(len(made.counts), CARRIED_BRUSH), np.zeros(len(made.planes), CARRIED_SIDE)
        brushes["side_count"], brushes["shader"], brushes["structural"] = made.counts, self.shaders, self.is_structural
        sides["normal"], sides["distance"] = made.planes["normal"], made.planes["distance"]

        # A bevel takes the shader of the side that faces most its way.
        solids = np.repeat(np.arange(len(brushes)), made.counts)
        counts = np.bincount(self.polygons.solids)[solids]
        rows = np.repeat(np.arange(len(sides)), counts)
        own = self.polygons.sides[expand_ranges(first_rows(self.polygons.solids)[solids], counts)]
        nearest = np.lexsort([-dot(sides["normal"][rows], self.normals[own]), rows])[first_rows(rows)]
        sides["shader"] = self.side_shaders[own[nearest]]
        return brushes, sides
