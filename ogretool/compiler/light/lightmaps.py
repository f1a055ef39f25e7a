"""The lightmap pages and vertex light of some triangles: baked, even or none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.light.layout import Layout
from ogretool.compiler.light.raster import filter_taps
from ogretool.compiler.light.texels import interpolated
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import label_rows
from ogretool.model.level.records import LIGHTMAP_SIZE

EVEN_BRIGHTNESS = 0.8

_BRIGHTEST = 4


@dataclass(frozen=True, slots=True)
class Lightmaps:
    """Triangles, which may have been cut smaller, and how each is lit."""

    triangles: Array
    pages: list[Array]
    """At 1, they show an image at its own brightness."""
    page_of: Array
    uvs: Array
    corner_light: Array
    charts: Array | None = None
    is_physical: bool = False

    def only(self, keep: Array) -> "Lightmaps":
        """Some of the triangles, and the pages that they use."""
        if keep.all():
            return self
        used, page_of = np.unique(self.page_of[keep], return_inverse=True)
        charts = None if self.charts is None else label_rows(self.charts[keep])
        pages = [self.pages[number] for number in used]
        return Lightmaps(self.triangles[keep], pages, page_of, self.uvs[keep], self.corner_light[keep], charts)


def even_lightmaps(triangles: Array) -> Lightmaps:
    """One page of one shade. OGRE's plugin reports an error for a lit face that has none."""
    light = np.full((LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), EVEN_BRIGHTNESS)
    count = len(triangles)
    uvs, corner_light = np.full((count, 3, 2), 0.5), np.full((count, 3, 3), EVEN_BRIGHTNESS)
    return Lightmaps(triangles, [light], np.zeros(count, np.int32), uvs, corner_light)


def no_lightmaps(triangles: Array) -> Lightmaps:
    """For materials that show their own colours whatever the light."""
    count = len(triangles)
    return Lightmaps(triangles, [], np.zeros(count, np.int32), np.zeros((count, 3, 2)), np.ones((count, 3, 3)))


def baked_lightmaps(layout: Layout, slots: Array, values: Array, factors: Array, offsets: Array) -> Lightmaps:
    """From the values of the texels in use. Each finish then has them times its factor, plus its offset."""
    atlas, triangles = layout.atlas, layout.triangles
    light, in_use = np.zeros((atlas.owners.size, 3), np.float32), np.zeros(atlas.owners.size, bool)
    light[slots], in_use[slots] = values * _BRIGHTEST / values.max(axis=1, keepdims=True).clip(min=_BRIGHTEST), True
    layout.seams.stitch(light)
    owners = atlas.owners.ravel()
    _fill_margins(light, in_use, owners)
    numbers = triangles["finish"][owners]
    light = light * factors.astype(np.float32)[numbers] + offsets.astype(np.float32)[numbers] * (owners >= 0)[:, None]

    corner_light = filtered(light, np.repeat(atlas.pages, 3), atlas.places.reshape(-1, 2)).reshape(-1, 3, 3)
    pages = list(light.reshape(*atlas.owners.shape, 3))
    return Lightmaps(triangles, pages, atlas.pages, (atlas.places + 0.5) / LIGHTMAP_SIZE, corner_light, atlas.charts)


def filtered(light: Array, pages: Array, places: Array) -> Array:
    """What the engine shows at some places. `light` has a row for each texel of every page."""
    slots, weights = filter_taps(pages, places)
    return interpolated(light[slots], weights)


def keep_painted(values: Array, layout: Layout, rows: Array, slots: Array, finishes: Sequence[Finish]) -> None:
    """Texels take the lightmap that their material already has. `rows` are their triangles."""
    numbers = layout.triangles["finish"][rows]
    for number, finish in enumerate(finishes):
        if finish.lightmap is not None:
            own = np.flatnonzero(numbers == number)
            uvs = interpolated(layout.triangles["second_uvs"][rows[own]], layout.weights(rows[own], slots[own]))
            values[own] = _sample(finish.lightmap, uvs)


def _sample(image: Array, uvs: Array) -> Array:
    """A lightmap that a material already has, filtered."""
    size = np.array(image.shape[1::-1])
    places = (uvs * size - 0.5).clip(0, size - 1)
    (left, top), (right, bottom) = np.floor(places).astype(np.int64).T, np.ceil(places).astype(np.int64).T
    x, y = (places % 1).T[..., None]
    upper, lower = (image[row, left, :3] * (1 - x) + image[row, right, :3] * x for row in (top, bottom))
    result: Array = (upper * (1 - y) + lower * y) / 255
    return result


def _fill_margins(light: Array, in_use: Array, owners: Array) -> None:
    """Give the rest of each chart's rectangle its mean light, so that smaller mipmaps do not darken its edges."""
    used, spare = in_use & (owners >= 0), ~in_use & (owners >= 0)
    counts = np.bincount(owners[used], minlength=owners.max() + 1).clip(min=1)
    for channel in light.T:
        channel[spare] = (np.bincount(owners[used], channel[used], len(counts)) / counts)[owners[spare]]
