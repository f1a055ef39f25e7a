"""The shader script and the images that go with a level, under the paths where the game looks for them."""

import re
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.names import NameMaker, encode_name
from ogretool.formats.images import image_info, read_image, write_image
from ogretool.formats.quake_shader import write_shaders
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import WHITE, Colour
from ogretool.model.material.quake_shader import Shader
from ogretool.resources.bundle import Bundle

# With `textures/`, a number against clashes and a suffix, these stay within the 63 bytes of a name.
_LONGEST_STEM = 20
_LONGEST_LABEL = 22
# ioquake3 stops with an error when it has to resample a wider image.
_LARGEST_IMAGE = 2048


class Artwork:
    def __init__(self, bundle: Bundle[Any], taken: Iterable[str]) -> None:
        """`taken` are the shader names that the level already uses."""
        self.files: dict[str, bytes] = {}
        self.shaders: list[Shader] = []
        self._bundle = bundle
        self._stem = _plain(bundle.generated.names.stem, _LONGEST_STEM)
        self._names = NameMaker(f"textures/{self._stem}", taken)
        self._failed: set[str] = set()

    def name(self, label: str) -> str:
        """A new name, for a shader and its images."""
        return self._names.material(_plain(label, _LONGEST_LABEL))

    def pixels(self, image: str | None, user: str) -> Array | None:
        """An image as RGBA bytes. If it cannot be had, that is reported once."""
        if image is None or image in self._failed:
            return None
        try:
            if (data := self._bundle.file(image)) is not None:
                info = image_info(data, image)
                size = (min(info.width, _LARGEST_IMAGE), min(info.height, _LARGEST_IMAGE))
                if size != (info.width, info.height):
                    self._bundle.report.loss(f"reduced the image '{image}' to {size[0]} x {size[1]} for the engine")
                return read_image(data, image, size)
            problem = "was not found (-r adds a place to look)"
        except LimitError:
            raise
        except AssetError as error:
            problem = f"is damaged ({error.message})"
        self._failed.add(image)
        message = f"the image '{image}' {problem}; a plain colour stands in"
        self._bundle.report.add("warning", "convert/missing-image", message, where=f"material '{user}'")
        return None

    def add_image(self, name: str, pixels: Array, source: str | None = None) -> str:
        """Save pixels as TGA, or as the JPEG `source` if they are just that. Both engines read only these two."""
        data = self._bundle.file(source) if source else None
        if data and _is_plain_jpeg(data) and np.array_equal(read_image(data), pixels):
            name += ".jpg"
        else:
            name, data = name + ".tga", write_image(pixels if pixels[..., 3].min() < 255 else pixels[..., :3], "TGA")
        self.files[name] = data
        return name

    def add_to(self, files: dict[str, bytes]) -> None:
        """Put the images and the script among a level's other files."""
        files |= self.files
        if self.shaders:
            script = f"scripts/{self._stem}.shader"
            files[script] = files.get(script, b"") + write_shaders(self.shaders)


def tinted(pixels: Array | None, colour: Colour | Array = WHITE) -> Array:
    """An image times a colour; a small plain one if there is none."""
    factors = np.nan_to_num(np.array(colour, np.float32)).clip(0, 1)
    result: Array = np.rint((np.full((8, 8, 4), 255, np.uint8) if pixels is None else pixels) * factors)
    return result.astype(np.uint8)


def _is_plain_jpeg(data: bytes) -> bool:
    # Adobe's marker comes with CMYK, which ioquake3 refuses.
    return data.startswith(b"\xff\xd8") and b"\xff\xee\x00\x0eAdobe" not in data


def _plain(text: str, longest: int) -> str:
    """Text that is safe in a script and as a file name. What does not fit is replaced by a checksum."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", text.lower()).strip("_")
    if 0 < len(plain) <= longest and text.isascii() and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain):
        return plain
    return f"{plain[5 - longest :]}_{zlib.crc32(encode_name(text)) & 0xFFFF:04x}".lstrip("_")
