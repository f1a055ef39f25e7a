"""Images as a graphics card reads them: four texels blended, from the mipmap that suits the distance."""

import threading
from collections.abc import Iterable, Iterator
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from PIL import Image

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import check_limit
from ogretool.formats.images import image_info, read_bands
from ogretool.formats.material_script.properties import with_ending
from ogretool.geometry.arrays import Array, starts_of
from ogretool.model.material import TextureUnit
from ogretool.resources.bundle import Bundle
from ogretool.resources.lookup import CUBE_FACES

_WHITE = np.full((1, 1, 4), 255, np.uint8)
_BYTES_HELD_TWICE = 64 << 20
_BAND_ROWS = 256
_LARGEST_IMAGES = 4
"""All of a picture's images together may have the pixels of this many images at the limit."""

# The sides +X, -X, +Y, -Y, +Z and -Z of a cube map: each one's place among the six names of a `cubic_texture`,
# and the directions of its u and v.
_CUBE_SIDES = (
    (3, (0, 0, -1), (0, -1, 0)),
    (2, (0, 0, 1), (0, -1, 0)),
    (4, (1, 0, 0), (0, 0, 1)),
    (5, (1, 0, 0), (0, 0, -1)),
    (0, (1, 0, 0), (0, -1, 0)),
    (1, (-1, 0, 0), (0, -1, 0)),
)


class Texture:
    """All mipmaps lie in one array, each with a border of one texel, so that no neighbour needs wrapping."""

    def __init__(self, bands: Iterable[Array], address_mode: str, *, mipmaps: bool) -> None:
        """`bands` are the image's RGBA rows, a few at a time."""
        self._address_mode = address_mode
        # A large image waits on disk while its decoder lets go of it, so that it is never in memory twice.
        with SpooledTemporaryFile(_BYTES_HELD_TWICE) as spool:
            width = height = 0
            for band in bands:
                spool.write(band.tobytes())
                width, height = band.shape[1], height + len(band)
            levels = self._allocate(width, height, mipmaps)
            spool.seek(0)
            for top in range(0, height, _BAND_ROWS):
                rows = np.frombuffer(spool.read(4 * width * _BAND_ROWS), np.uint32).reshape(-1, width)
                levels[0][1:-1, 1:-1][top : top + _BAND_ROWS] = rows
        for larger, smaller in pairwise(levels):
            _halve(larger[1:-1, 1:-1], smaller[1:-1, 1:-1])
        borders = [-2, 1] if address_mode == "wrap" else [1, -2]
        for level in levels:
            level[[0, -1]] = level[borders]
            level[:, [0, -1]] = level[:, borders]

    def _allocate(self, width: int, height: int, mipmaps: bool) -> list[Array]:
        """Each level with its border, as a view of the one array."""
        self._side = np.float32(np.sqrt(width * height))
        sizes = [(width, height)]
        while mipmaps and max(sizes[-1]) > 1:
            sizes.append(((sizes[-1][0] + 1) // 2, (sizes[-1][1] + 1) // 2))
        counts = (np.array(sizes) + 2).prod(axis=1)
        self._texels = np.empty(counts.sum(), np.uint32)
        self._starts, self._sizes = starts_of(counts), np.array(sizes, np.float32).T
        parts = np.split(self._texels, self._starts[1:])
        return [part.reshape(-1, across + 2) for part, (across, _) in zip(parts, sizes, strict=True)]

    def sample(self, uvs: Array, steps: Array | float) -> Array:
        """RGBA from 0 to 1, shaped (4, n). `steps` is how far the coordinates move from pixel to pixel."""
        if len(self._starts) > 1:
            # The exponent of a float is its logarithm, here rounded to the nearest.
            exponents = np.frexp(np.atleast_1d(steps * self._side * np.float32(0.5**0.5)))[1]
            level = exponents.clip(0, len(self._starts) - 1)
        else:
            level = np.zeros(1, np.intp)
        sizes = self._sizes.take(level, axis=1)
        places = self._within_image(uvs) * sizes + np.float32(0.5)
        whole = np.floor(places)
        across, down = places - whole
        row = sizes[0].astype(np.intp) + 2
        first = self._starts.take(level) + whole[1].astype(np.intp) * row + whole[0].astype(np.intp)
        # With 16 bits for each channel, one multiplication weighs all four. The weights add up to 256.
        right, lower, both = ((share * 256).astype(np.uint64) for share in (across, down, across * down))
        left_over = 256 + both - right - lower
        total = self._wide(first) * left_over + self._wide(first + 1) * (right - both)
        total += self._wide(first + row) * (lower - both) + self._wide(first + row + 1) * both
        channels: Array = total.view(np.uint16).reshape(-1, 4).T.astype(np.float32, order="C")
        return channels * np.float32(1 / (255 * 256))

    def _within_image(self, uvs: Array) -> Array:
        if self._address_mode == "wrap":
            uvs = uvs - np.floor(uvs)
        elif self._address_mode == "mirror":
            uvs = np.abs(uvs - 2 * np.rint(uvs / 2))
        result: Array = np.fmin(np.fmax(uvs, 0), 1)  # unlike `clip`, these turn NaN into a number
        return result

    def _wide(self, places: Array) -> Array:
        return self._texels.take(places).view(np.uint8).astype(np.uint16).view(np.uint64)


def _halve(larger: Array, smaller: Array) -> None:
    for top in range(0, len(larger), _BAND_ROWS):
        band = np.ascontiguousarray(larger[top : top + _BAND_ROWS])
        # As RGBA, Pillow would weigh the colours by their alpha.
        halved = Image.frombuffer("RGBX", band.shape[::-1], band, "raw", "RGBX", 0, 1).reduce(2)
        smaller[top // 2 : (top + _BAND_ROWS) // 2] = np.asarray(halved).view(np.uint32)[..., 0]


class Textures:
    """Decodes each image when a ray first meets it."""

    def __init__(self, bundle: Bundle[Any]) -> None:
        self._bundle = bundle
        self._loaded: dict[tuple[str, str, bool], Texture] = {}
        self._lock = threading.Lock()
        self._pixels = 0
        self.faults: set[str] = set()

    def flat(self, unit: TextureUnit) -> Texture:
        return self._texture(unit.images[0], unit.address_mode, mipmaps=unit.mipmaps)

    def sample_cube(self, unit: TextureUnit, directions: Array) -> Array:
        lengths = np.abs(directions)
        axes = lengths.argmax(axis=0)
        sides = 2 * axes + (np.take_along_axis(directions, axes[None], axis=0)[0] < 0)
        colours = np.ones((4, len(sides)), np.float32)
        for side, (place, *plane) in enumerate(_CUBE_SIDES):
            own = np.flatnonzero(sides == side)
            if len(own):
                name = unit.images[place] if len(unit.images) == 6 else self._side_name(unit.images[0], side)
                uvs = np.array(plane, np.float32) @ directions[:, own] / lengths[side // 2, own] / 2 + 0.5
                colours[:, own] = self._texture(name, "clamp", mipmaps=False).sample(uvs, 0.0)
        return colours

    def _side_name(self, cube_map: str, side: int) -> str:
        names = [with_ending(cube_map, endings[side]) for endings in CUBE_FACES]
        with self._lock:
            return next((name for name in names if self._bundle.resources.match(name)), names[0])

    def _texture(self, name: str, address_mode: str, *, mipmaps: bool) -> Texture:
        key = (name, address_mode, mipmaps)
        if key not in self._loaded:
            with self._lock:
                if key not in self._loaded:
                    self._loaded[key] = self._load(name, address_mode, mipmaps)
        return self._loaded[key]

    def _load(self, name: str, address_mode: str, mipmaps: bool) -> Texture:
        try:
            return Texture(self._bands(name), address_mode, mipmaps=mipmaps)
        except LimitError:
            raise
        except AssetError as error:
            self.faults.add(f"the image '{name}' is drawn white: {error.message}")
            return Texture([_WHITE], address_mode, mipmaps=mipmaps)

    def _bands(self, name: str) -> Iterator[Array]:
        data = self._bundle.file(name)
        if data is None:
            self.faults.add(f"the image '{name}' was not found, and is drawn white; -r adds a place to look")
            yield _WHITE
            return
        info = image_info(data, name)
        self._pixels += info.width * info.height
        check_limit("image_pixels", self._pixels // _LARGEST_IMAGES, f"pixels (in {_LARGEST_IMAGES}s) of all images")
        yield from read_bands(data, name)
