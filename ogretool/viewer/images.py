"""The images of an asset, each with the place where it was found or the reason why it was not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.formats.images import image_info, read_image
from ogretool.formats.material_script.properties import with_ending
from ogretool.geometry.arrays import Array
from ogretool.model.material import TextureUnit
from ogretool.resources.bundle import Bundle
from ogretool.resources.lookup import CUBE_FACES
from ogretool.viewer.exhibit import Fields

# Where +X, -X, +Y, -Y, +Z and -Z are among the six names of a `cubic_texture`.
_CUBE_ORDER = (3, 2, 4, 5, 0, 1)
_LARGEST_CUBE = 2048


class Images:
    """Numbers each image once. Its pixels are the part `image/NUMBER`."""

    def __init__(self, bundle: Bundle[Any]) -> None:
        self._bundle = bundle
        self._numbers: dict[tuple[str, ...], int] = {}
        self.listed: list[Fields] = []
        self.parts: dict[str, Callable[[], object]] = {}

    def of_unit(self, unit: TextureUnit) -> list[int]:
        if not (unit.cubic and unit.images):
            return [self.flat(name) for name in unit.images]
        if len(unit.images) == len(_CUBE_ORDER):
            return [self._add(tuple(unit.images[place] for place in _CUBE_ORDER), {})]
        return [self.cube(unit.images[0])]

    def flat(self, name: str, **facts: str | None) -> int:
        """`facts` replace what would be listed, for an image that is the copy of another."""
        return self._add((name,), facts)

    def cube(self, name: str) -> int:
        spellings = [tuple(with_ending(name, ending) for ending in endings) for endings in CUBE_FACES]
        return self._add(next((each for each in spellings if self._origin(each[0])), spellings[0]), {"label": name})

    def pixels(self, name: str, pixels: Array) -> int:
        """For an image that is in memory only."""
        height, width = pixels.shape[:2]
        self.parts[f"image/{len(self.listed)}"] = lambda: {"pixels": np.insert(pixels, 3, 255, axis=2)}
        self.listed.append({"label": name, "origin": self._bundle.path, "width": width, "height": height, "sides": 1})
        return len(self.listed) - 1

    def _add(self, names: tuple[str, ...], facts: Fields) -> int:
        if names not in self._numbers:
            self._numbers[names] = len(self.listed)
            about = {"label": names[0], "origin": self._origin(names[0]), "sides": len(names)}
            self.listed.append(about | self._prepare(names) | facts)
        return self._numbers[names]

    def _prepare(self, names: tuple[str, ...]) -> Fields:
        try:
            files = [self._file(name) for name in names]
            info = image_info(files[0], names[0])
        except AssetError as error:
            self._bundle.report.add("warning", "convert/missing-image", f"the image '{error.path}': {error.message}")
            return {"width": 0, "height": 0, "fault": error.message}
        key = f"image/{len(self.listed)}"
        if len(files) == 1:
            self.parts[key] = partial(_flat_pixels, files[0], names[0])
            return {"width": info.width, "height": info.height}
        side = min(info.width, _LARGEST_CUBE)
        self.parts[key] = lambda: {"pixels": np.stack([read_image(data, size=(side, side)) for data in files])}
        return {"width": side, "height": side}

    def _file(self, name: str) -> bytes:
        data = self._bundle.file(name)
        if data is None:
            raise AssetError("not found; -r adds a place to look", path=name)
        return data

    def _origin(self, name: str) -> str | None:
        if name in self._bundle.generated.files:
            return self._bundle.path
        found = self._bundle.resources.match(name)
        return found.entry.path if found else None


def _flat_pixels(data: bytes, name: str) -> Fields:
    """Raw RGBA, which no browser can premultiply. A JPEG has no alpha, and is far smaller as it is."""
    is_plain_jpeg = data.startswith(b"\xff\xd8") and b"Exif\0" not in data[: 1 << 16]
    return {"jpeg": np.frombuffer(data, np.uint8)} if is_plain_jpeg else {"pixels": read_image(data, name)}
