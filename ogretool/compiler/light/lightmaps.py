"""The lightmap pages and vertex light of some triangles: baked, even or none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogretool.compiler.gathering.finishes import Finish
from ogretool.compiler.light.charts import LONGEST_EDGE, Atlas, make_atlas
from ogretool.compiler.light.grid import light_bytes
from ogretool.compiler.light.raster import filter_taps
from ogretool.compiler.light.seams import stitch, walled_edges
from ogretool.compiler.light.sources import EVEN_BRIGHTNESS, Sources
from ogretool.compiler.light.texels import interpolated, locate_texels
from ogretool.compiler.triangles import smooth_edges, split_long_edges
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.parallel import on_threads
from ogretool.geometry.adjacency import find_shared_edges, weld
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.level.records import LIGHTMAP_SIZE

# ioquake3 holds 2,048 images in all, and reads the whole file into its 128 MB.
_MOST_PAGES = 1024
_PAGE_TEXELS = LIGHTMAP_SIZE**2
_PAGES_A_TASK = 2
_MOST_THREADS = 8
_FINEST, _COARSEST = 1e-6, 1e6
_BRIGHTEST = 4
_DIM = 0.1


@dataclass(frozen=True, slots=True)
class Lightmaps:
    """Triangles, which may have been cut smaller, and how each is lit."""

    triangles: Array
    pages: list[Array]
    page_of: Array
    uvs: Array
    corner_light: Array
    charts: Array | None = None


def even_lightmaps(triangles: Array) -> Lightmaps:
    """One page of one shade. OGRE's plugin reports an error for a lit face that has none."""
    light = np.full((LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), EVEN_BRIGHTNESS)
    count = len(triangles)
    uvs, corner_light = np.full((count, 3, 2), 0.5), np.full((count, 3, 3), EVEN_BRIGHTNESS)
    return Lightmaps(triangles, [light_bytes(light)], np.zeros(count, np.int32), uvs, corner_light)


def no_lightmaps(triangles: Array) -> Lightmaps:
    """For materials that show their own colours whatever the light."""
    count = len(triangles)
    return Lightmaps(triangles, [], np.zeros(count, np.int32), np.zeros((count, 3, 2)), np.ones((count, 3, 3)))


def baked_lightmaps(
    triangles: Array, finishes: Sequence[Finish], sources: Sources, texel_size: float, report: Report
) -> Lightmaps:
    area = np.linalg.norm(area_normals(triangles["corners"]), axis=1).sum() / 2
    texel_size = min(max(texel_size, _FINEST), _COARSEST)
    _check_pages(area / _PAGE_TEXELS / texel_size**2, texel_size)
    triangles = split_long_edges(triangles, LONGEST_EDGE * texel_size)
    shared = find_shared_edges(weld(triangles["corners"], triangles["model"]))
    atlas = make_atlas(triangles, shared, walled_edges(triangles, shared, sources.shadows), texel_size)
    _check_pages(len(atlas.owners), texel_size)

    light, in_use = _bake_pages(triangles, atlas, finishes, sources, texel_size, report)
    stitch(light, triangles, atlas, smooth_edges(triangles, shared), sources.shadows)
    _warn_if_dark(light[in_use], sources, report)
    owners = atlas.owners.ravel()
    _fill_margins(light, in_use, owners)
    shading = np.array([(finish.reflects, finish.glows) for finish in finishes], np.float32)
    numbers = triangles["finish"][owners]
    light = light * shading[numbers, 0] + shading[numbers, 1] * (owners >= 0)[:, None]

    slots, weights = filter_taps(np.repeat(atlas.pages, 3), atlas.places.reshape(-1, 2))
    corner_light = interpolated(light[slots], weights).reshape(-1, 3, 3)
    pages = [light_bytes(page) for page in light.reshape(*atlas.owners.shape, 3)]
    return Lightmaps(triangles, pages, atlas.pages, (atlas.places + 0.5) / LIGHTMAP_SIZE, corner_light, atlas.charts)


def _check_pages(pages: float, texel_size: float) -> None:
    if pages > _MOST_PAGES:
        enough = 2 ** math.ceil(math.log2(texel_size * math.sqrt(pages * 4 / _MOST_PAGES)))
        cause = f"the lightmaps need at least {pages:,.0f} pages, and the engine holds {_MOST_PAGES:,}"
        raise AssetError(f"{cause}; use --texel-size {enough:g}, or --light none")


def _bake_pages(
    triangles: Array, atlas: Atlas, finishes: Sequence[Finish], sources: Sources, texel_size: float, report: Report
) -> tuple[Array, Array]:
    """The light of every texel of every page, and which of them are in use."""
    light = np.zeros((atlas.owners.size, 3), np.float32)
    in_use = np.zeros(len(light), bool)

    def bake(task: int) -> None:
        rows = np.flatnonzero(atlas.pages // _PAGES_A_TASK == task)
        texels = locate_texels(triangles, atlas, rows, sources.shadows, texel_size)
        found = sources.light_on(texels, atlas.curved[texels.triangles], texel_size)
        numbers = triangles["finish"][texels.triangles]
        for number in np.unique(numbers):
            if (painted := finishes[number].lightmap) is not None:
                own = numbers == number
                uvs = interpolated(triangles["second_uvs"][texels.triangles[own]], texels.weights[own])
                found[own] = _sample(painted, uvs)
        light[texels.slots] = found * _BRIGHTEST / found.max(axis=1, keepdims=True).clip(min=_BRIGHTEST)
        in_use[texels.slots] = True

    tasks = math.ceil(len(atlas.owners) / _PAGES_A_TASK)
    for done, _ in enumerate(on_threads(bake, range(tasks), _MOST_THREADS)):
        report.progress("Baking light", 0.2 + 0.3 * done / tasks)
    return light, in_use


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


def _warn_if_dark(light: Array, sources: Sources, report: Report) -> None:
    share = float((light.max(axis=1) > _DIM).mean())
    if sources.lamps and share < 0.02:
        message = (
            f"the level is nearly black: the lights reach {share:.1%} of it; check their range and attenuation, "
            "that no wall or lamp shade encloses them, and the ambient colour, or use --light none"
        )
        report.add("warning", "convert/dark-level", message)
