"""Packs a level's lightmap pages into as few images as a graphics card will take."""

import math
from typing import NamedTuple

import numpy as np

from ogretool.formats.context import Generated
from ogretool.geometry.arrays import Array
from ogretool.model.level.data import CarriedAtlas
from ogretool.model.level.light import clipped_light, displayed_light

_LARGEST_SIDE = 4096


class Atlas(NamedTuple):
    image: str
    page_share: tuple[float, float]
    """How much of its width and height one page takes."""


class Atlases(NamedTuple):
    """The arrays have a row for each page, and a last one that leaves faces without a page as they are."""

    images: list[CarriedAtlas]
    atlas_of_page: Array
    uv_scale: Array
    uv_offset: Array
    pixels: dict[str, Array]
    """What each image is to show, by its file name."""
    overbright: int
    """What they were baked with. Vertex colours take the same."""

    def holding(self, page: int) -> Atlas | None:
        across, down = self.uv_scale[page].tolist()
        return Atlas(self.images[self.atlas_of_page[page]].image, (across, down)) if page >= 0 else None


def pack_lightmaps(pages: list[Array], used: Array, generated: Generated, overbright: int) -> Atlases:
    """Bake the pages numbered in `used` into images, a grid of equal pages each."""
    rows = len(pages) + 1
    atlases = Atlases(
        [], np.full(rows, -1), np.ones((rows, 2), np.float32), np.zeros((rows, 2), np.float32), {}, overbright
    )
    by_size: dict[tuple[int, int], list[int]] = {}
    for page in used.tolist():
        by_size.setdefault(pages[page].shape[:2], []).append(page)
    for (height, width), numbers in by_size.items():
        across = _power_of_two_below(_LARGEST_SIDE // max(height, width))
        for start in range(0, len(numbers), across**2):
            _add_atlas(atlases, pages, numbers[start : start + across**2], generated)
    return atlases


def _power_of_two_below(number: int) -> int:
    return 1 << max(number.bit_length() - 1, 0)


def _add_atlas(atlases: Atlases, pages: list[Array], numbers: list[int], generated: Generated) -> None:
    # Powers of two, so that scaling the UVs rounds nothing.
    columns = 1 << math.ceil(math.log2(len(numbers)) / 2)
    rows = 1 << math.ceil(math.log2(math.ceil(len(numbers) / columns)))
    height, width = pages[numbers[0]].shape[:2]
    stored = np.zeros((rows * height, columns * width, 3), np.uint8)
    for cell, page in enumerate(numbers):
        row, column = divmod(cell, columns)
        stored[row * height :][:height, column * width :][:, :width] = pages[page]
        atlases.atlas_of_page[page] = len(atlases.images)
        atlases.uv_scale[page] = (1 / columns, 1 / rows)
        atlases.uv_offset[page] = (column / columns, row / rows)
    name = generated.names.file("lightmap", ".png")
    atlases.pixels[name] = displayed_light(stored, atlases.overbright)
    atlases.images.append(CarriedAtlas(name, (width, height), clipped_light(stored)))
