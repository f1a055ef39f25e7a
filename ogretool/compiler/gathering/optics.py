"""What a surface does to light: what it reflects, gives off and lets through. All colours are linear."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import Array
from ogretool.model.level.light import SHOWN_OF_STORED
from ogretool.model.material import ADD
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.quake_shader import LIGHTMAP, WHITE_IMAGE, Shader, ShaderLight
from ogretool.model.material.srgb import linear

_LINEAR_OF_BYTE = linear(np.arange(256) / 255).astype(np.float32)
_UNKNOWN_ALBEDO = (0.2, 0.2, 0.2)
_NOT_MIRRORED = 0.91
_SURFACE_LIGHT = 0.75
"""What q3map2 stores right in front of a surface light of strength 1."""
_DETAIL = 128
"""The pixels across that bounced light needs of an image."""


@dataclass(frozen=True, slots=True, eq=False)
class Paint:
    """A colour at each point of a surface: an image that repeats, of one pixel if the colour is plain."""

    pixels: Array

    @classmethod
    def of(cls, colour: ArrayLike, image: Array | None = None) -> "Paint":
        """A colour times an image of sRGB bytes."""
        factors = np.nan_to_num(np.array(colour, np.float32)[:3]).clip(0, 1e6).reshape(1, 1, 3)
        return cls(factors if image is None else factors * _reduced(_LINEAR_OF_BYTE[image[..., :3]]))

    @property
    def mean(self) -> Array:
        return np.asarray(self.pixels.mean(axis=(0, 1), dtype=np.float64))

    @property
    def is_plain(self) -> bool:
        return self.pixels.shape[:2] == (1, 1)

    def at(self, uvs: Array) -> Array:
        size = self.pixels.shape[:2]
        y, x = ((uvs[:, ::-1] % 1 * size).astype(np.int64) % size).T
        result: Array = self.pixels[y, x]
        return result


def _reduced(image: Array) -> Array:
    for axis in (0, 1):
        starts = np.unique(np.arange(_DETAIL) * image.shape[axis] // _DETAIL)
        counts = np.diff(starts, append=image.shape[axis]).astype(np.float32)
        image = np.add.reduceat(image, starts, axis) / np.expand_dims(counts, (1 - axis, 2))
    return image


@dataclass(frozen=True, slots=True, eq=False)
class Optics:
    albedo: Paint = field(default_factory=lambda: Paint.of((1, 1, 1)))
    emission: Paint | None = None
    clearness: Paint | None = None
    """The share of light that passes through. None for a wall."""
    surface_light: Paint | None = None
    """A Quake shader's emission, which is in the screen's units and not linear."""
    shader_light: ShaderLight = field(default_factory=ShaderLight)
    sky_colour: Array | None = None
    """For a sky shader, the colour of its light."""
    casts_shadow: bool = True

    @property
    def is_sky(self) -> bool:
        return self.sky_colour is not None


def optics_of_pbr(pbr: Pbr, pixels_of: Callable[[Map | None], Array | None]) -> Optics:
    """Metal reflects as a matte surface of its colour does. An unlit material gives off nothing."""
    image = pixels_of(pbr.base_colour_map)
    colour = Paint.of(np.clip(pbr.base_colour, 0, 1), image)
    transmission = float(np.nan_to_num(np.clip(pbr.transmission, 0, 1)))
    alphas = (np.ones((1, 1, 1)) if image is None else image[..., 3:] / np.float32(255)) * pbr.base_colour[3]
    clear: Array
    if pbr.alpha_cutoff is not None:
        clear = alphas < pbr.alpha_cutoff
    elif pbr.blending in ("add", "modulate"):
        clear = np.ones((1, 1, 1)) if pbr.blending == "add" else colour.pixels
    else:
        covered = _reduced(np.nan_to_num(alphas).clip(0, 1)) if pbr.blending == "alpha" else 1
        clear = 1 - covered + covered * transmission * through_glass(colour.pixels)
    glow = Paint.of(pbr.emission, pixels_of(pbr.emissive_map))
    return Optics(
        Paint(colour.pixels * np.float32(1 - transmission)),
        glow if pbr.lit and glow.pixels.any() else None,
        Paint(clear) if clear.any() else None,
    )


def is_glass(pbr: Pbr) -> bool:
    """Whether it lets so much light through that it only tints what lies behind it."""
    return pbr.transmission >= 0.9 and pbr.blending == "opaque" and pbr.alpha_cutoff is None


def through_glass(colour: Array) -> Array:
    """The share of light that passes one face of a pane. It takes half its colour there, and some is mirrored."""
    return np.asarray(_NOT_MIRRORED * np.sqrt(colour))


def optics_of_shader(shader: Shader, pixels_of: Callable[[str], Array | None]) -> Optics:
    """As q3map2 sees it. What is see-through casts a shadow only if it says so."""
    light, parameters = shader.light, shader.surface_parameters
    stages = [each for each in shader.stages if each.images and each.images[0] not in (LIGHTMAP, WHITE_IMAGE)]
    stages.sort(key=lambda stage: (stage.uv_source is not None, stage.blend == ADD))
    image = _first_image([stage.images[0] for stage in stages], pixels_of)
    albedo = Paint.of(_UNKNOWN_ALBEDO) if image is None else Paint.of((1, 1, 1), image)

    colour = np.array(light.colour or (1.0, 1.0, 1.0))
    if not light.colour and (light.surface > 0 or light.sky > 0):
        source = _first_image([light.image, shader.name, light.editor_image], pixels_of)
        source = image if source is None else source
        colour = colour if source is None else source[..., :3].mean(axis=(0, 1))
    colour = colour.clip(min=0) / colour.max() if colour.max() > 0 else np.ones(3)
    glow = Paint.of(colour * light.surface * _SURFACE_LIGHT * SHOWN_OF_STORED) if light.surface > 0 else None

    clear = None
    if image is not None and "lightfilter" in parameters:
        clear = albedo.pixels
    if image is not None and "alphashadow" in parameters:
        clear = _reduced(1 - image[..., 3:] / np.float32(255)) * (1 if clear is None else clear)
    is_sky = bool(shader.sky or light.suns or "sky" in parameters)
    is_wall = not {"trans", "water", "slime", "lava", "fog", "nodraw"} & set(parameters) and shader.blocks_sight
    clearness = Paint(clear) if clear is not None and clear.any() else None
    return Optics(
        albedo, None, clearness, glow, light, colour if is_sky else None, is_sky or is_wall or clear is not None
    )


def _first_image(names: list[str], pixels_of: Callable[[str], Array | None]) -> Array | None:
    return next((image for image in map(pixels_of, filter(None, names)) if image is not None), None)


def painted(paints: list[Paint | None], triangles: Array, rows: Array, weights: Array) -> Array:
    """The colour at points of the triangles `rows`, given a paint or None, which is black, for each finish."""
    colours = np.zeros((len(rows), 3), np.float32)
    numbers = triangles["finish"][rows]
    for number in np.flatnonzero(np.bincount(numbers)).tolist():
        if paint := paints[number]:
            own = np.flatnonzero(numbers == number)
            if paint.is_plain:
                colours[own] = paint.pixels[0]
            else:
                colours[own] = paint.at(np.einsum("ijk,ij->ik", triangles["uvs"][rows[own]], weights[own]))
    return colours
