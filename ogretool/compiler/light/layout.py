"""Triangles made ready for baking: cut to size, laid out on pages, and set up to cast shadows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ogretool.compiler.gathering.finishes import Finishes
from ogretool.compiler.light.charts import LONGEST_EDGE, Atlas, make_atlas
from ogretool.compiler.light.raster import nearest_weights
from ogretool.compiler.light.seams import Seams, walled_edges
from ogretool.compiler.light.shadows import Shadows
from ogretool.compiler.light.sides import seen_from_behind
from ogretool.compiler.light.texels import Texels, locate_texels
from ogretool.compiler.triangles import smooth_edges, split_long_edges, turned_over
from ogretool.core.errors import AssetError
from ogretool.core.parallel import on_threads
from ogretool.geometry.adjacency import find_shared_edges, weld
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level.records import LIGHTMAP_SIZE

MOST_THREADS = 8

# ioquake3 holds 2,048 images in all, and reads the whole file into its 128 MB.
_MOST_PAGES = 1024
_PAGES_A_TASK = 2
_FINEST, _COARSEST = 1e-6, 1e6
_MOST_BLENDED_SQUARES = 4096
_LONGEST_BLENDED_EDGE = 4
"""In texels. Such a surface has its light only at its vertices."""

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Layout:
    triangles: Array
    """Those that take light."""
    atlas: Atlas
    seams: Seams
    shadows: Shadows
    sides: Array
    """For the front and for the back of each caster, the row in `triangles` that shows there, or -1. Shaped (2, n)."""
    texel_size: float

    def on_texels(self, work: Callable[[Texels], Result]) -> Iterator[Result]:
        """Do some work on the texels of a few pages at a time."""

        def run(task: int) -> Result:
            rows = np.flatnonzero(self.atlas.pages // _PAGES_A_TASK == task)
            return work(locate_texels(self.triangles, self.atlas, rows, self.shadows, self.texel_size))

        return on_threads(run, range(self.task_count), MOST_THREADS)

    def weights(self, rows: Array, slots: Array, offsets: Array | float = 0) -> Array:
        """Those of the corners of the triangles `rows`, for their points that are nearest to some texels."""
        cells = np.stack([slots % LIGHTMAP_SIZE, slots // LIGHTMAP_SIZE % LIGHTMAP_SIZE], axis=1)
        return nearest_weights(self.atlas.places[rows], cells + offsets)[0]

    @property
    def task_count(self) -> int:
        return math.ceil(len(self.atlas.owners) / _PAGES_A_TASK)


def lay_out(
    triangles: Array, finishes: Finishes, viewpoints: Array, texel_size: float, *, physical: bool, is_sealed: bool
) -> Layout:
    """Some of the triangles must take light. In physical light, a back that can be seen gets triangles of its own."""
    texel_size = min(max(texel_size, _FINEST), _COARSEST)
    is_lit = finishes.column("lit")[triangles["finish"]]
    lit, unlit = triangles[is_lit], triangles[~is_lit]
    areas = np.linalg.norm(area_normals(lit["corners"]), axis=1) / 2
    _check_pages(areas.sum() / (LIGHTMAP_SIZE * texel_size) ** 2, texel_size)
    if physical and (is_blended := finishes.column("blended")[lit["finish"]]).any():
        longest = max(_LONGEST_BLENDED_EDGE * texel_size, math.sqrt(areas[is_blended].sum() / _MOST_BLENDED_SQUARES))
        lit = np.concatenate([lit[~is_blended], split_long_edges(lit[is_blended], longest)])
    lit = split_long_edges(lit, LONGEST_EDGE * texel_size)

    everything = np.concatenate([lit, unlit]) if len(unlit) else lit
    casts = everything["casts_shadow"]
    is_wall = np.array([finish.optics.clearness is None for finish in finishes.made])[everything["finish"]]
    has_back = seen_from_behind(everything, casts & is_wall, finishes.made, viewpoints)
    shadows = Shadows(everything[casts], finishes.made, has_back[casts], is_sealed)
    fronts = np.append(np.arange(len(lit)), np.full(len(unlit), -1))
    backs = np.where(finishes.column("two_sided")[everything["finish"]], fronts, -1)

    groups = lit["model"] * 2
    if physical:
        one_sided = np.arange(len(finishes.made))
        for number in np.unique(lit["finish"][has_back[: len(lit)]]).tolist():
            one_sided[number] = finishes.one_sided(number)
        rows = np.flatnonzero(has_back[: len(lit)] & (one_sided[lit["finish"]] != lit["finish"]))
        lit["finish"][rows], backs[rows] = one_sided[lit["finish"][rows]], len(lit) + np.arange(len(rows))
        lit, groups = np.concatenate([lit, turned_over(lit[rows])]), np.append(groups, groups[rows] + 1)

    shared = find_shared_edges(weld(lit["corners"], groups))
    atlas = make_atlas(lit, shared, walled_edges(lit, shared, shadows), texel_size)
    _check_pages(len(atlas.owners), texel_size)
    seams = Seams.along(smooth_edges(lit, shared), lit, atlas, shadows)
    return Layout(lit, atlas, seams, shadows, np.stack([fronts[casts], backs[casts]]), texel_size)


def _check_pages(pages: float, texel_size: float) -> None:
    if pages > _MOST_PAGES:
        enough = 2 ** math.ceil(math.log2(texel_size * math.sqrt(pages * 4 / _MOST_PAGES)))
        cause = f"the lightmaps need at least {pages:,.0f} pages, and the engine holds {_MOST_PAGES:,}"
        raise AssetError(f"{cause}; use --texel-size {enough:g}, or --light none")
