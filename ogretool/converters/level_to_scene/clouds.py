"""Paints a sky's cloud layers onto the sides of its box, because OGRE has only one sky at a time."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ogretool.formats.images import image_info, read_image, write_image
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.model.material import Pass
from ogretool.model.material.quake_shader import GROUND_RADIUS
from ogretool.resources.bundle import Bundle
from ogretool.shading.passes import Pipeline
from ogretool.shading.textures import Textures

# Clouds cover five sides. For each, by OGRE's name and in Quake's axes: the way to its middle, right and bottom.
_SIDES = {
    "fr": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "bk": ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    "lf": ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    "rt": ((0, -1, 0), (-1, 0, 0), (0, 0, -1)),
    "up": ((0, 0, 1), (0, -1, 0), (1, 0, 0)),
}
# Clouds are soft, and painting a larger box would take longer than all the rest of a level.
_SMALLEST, _LARGEST = 256, 512


@dataclass(frozen=True, slots=True)
class _Clouds:
    """A surface for the pipeline: white, and with the same UVs in every set."""

    points: Array
    colours: Array = field(default_factory=lambda: np.ones((4, 1), np.float32))

    @property
    def headings(self) -> Array:
        return self.colours[:3]

    normals = headings

    def uvs(self, number: int) -> tuple[Array, Array]:
        return self.points, np.zeros(1, np.float32)


def with_clouds(sides: dict[str, bytes], passes: list[Pass], height: float, bundle: Bundle[Any]) -> dict[str, bytes]:
    """Each side's image with the clouds over it, as they stand when the level starts."""
    pipeline = Pipeline(Textures(bundle), np.eye(3))
    size = min(max(*(image_info(data).width for data in sides.values()), _SMALLEST), _LARGEST)
    painted = {}
    for side, data in sides.items():
        pixels = read_image(data, size=(size, size))[..., :3]
        if side in _SIDES:
            behind = pixels.reshape(-1, 3).T / np.float32(255)
            shown = pipeline.draw(passes, _Clouds(_cloud_uvs(side, size, height).reshape(-1, 2).T), behind)
            pixels = np.rint(shown.T * 255).astype(np.uint8).reshape(size, size, 3)
        painted[side] = write_image(pixels)
    return painted


def _cloud_uvs(side: str, size: int, height: float) -> Array:
    """Where each pixel of a side meets the clouds."""
    middle, right, down = np.array(_SIDES[side], np.float32)
    steps = (np.arange(size, dtype=np.float32) + 0.5) * (2 / size) - 1
    rays = unit_vectors(middle + steps[None, :, None] * right + steps[:, None, None] * down)
    rise = rays[..., 2:] * GROUND_RADIUS
    reach = np.sqrt(rise**2 + height * (2 * GROUND_RADIUS + height)) - rise
    result: Array = np.arccos(np.clip(rays[..., :2] * reach / (GROUND_RADIUS + height), -1, 1))
    return result
