"""Reads and writes images."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import check_limit, current_limits
from ogretool.geometry.arrays import Array

# Named one by one so that a stranger's file never reaches Pillow's rarer decoders. TGA has no magic: it is last.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "DDS", "PCX", "TIFF", "WEBP", "PSD", "TGA")
_COMMON = ("PNG", "JPEG", "TGA")
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_FILTER_UP = 2
_PNG_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels


class ImageInfo(NamedTuple):
    format: str
    """Pillow's name for what the bytes are, whatever the file is called."""
    width: int
    height: int
    has_alpha: bool


@contextmanager
def _opened(data: bytes, path: str | None) -> Iterator[Image.Image]:
    # Pillow imports all its plugins when asked for one that it has not loaded.
    from PIL import JpegImagePlugin, PngImagePlugin, TgaImagePlugin  # noqa: F401

    if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit must not undercut ours
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, current_limits().image_pixels)
    is_common = data.startswith((b"\x89PNG", b"\xff\xd8", b"\0"))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=_COMMON if is_common else _FORMATS) as image:
                check_limit("image_pixels", image.width * image.height, "pixels", path=path)
                yield image
    except AssetError:
        raise
    except Image.DecompressionBombError:
        message = (
            f"the image is past the limit of {current_limits().image_pixels:,} pixels; --max image-pixels=N raises it"
        )
        raise LimitError(message, path=path) from None
    except UnidentifiedImageError:
        raise AssetError("not an image of any known type", path=path, offset=0) from None
    except Exception as error:  # Pillow's decoders raise a dozen unrelated types on damaged data
        raise AssetError(f"the image cannot be decoded: {error}", path=path) from error


def image_info(data: bytes, path: str | None = None) -> ImageInfo:
    """What the header says. The pixels are not decoded."""
    with _opened(data, path) as image:
        return ImageInfo(image.format or "", image.width, image.height, image.has_transparency_data)


def read_image(data: bytes, path: str | None = None, size: tuple[int, int] | None = None) -> Array:
    """RGBA bytes shaped (height, width, 4), top row first; resampled if a width and height are given."""
    with _opened(data, path) as image:
        if image.mode.startswith("I;16"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
        return np.asarray(image.resize(size, Image.Resampling.BILINEAR) if size else image)


def write_image(pixels: Array, kind: Literal["PNG", "TGA"] = "PNG") -> bytes:
    """Encode grey, RGB or RGBA bytes."""
    if kind == "PNG":
        return _png(pixels)
    output = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(output, kind)
    return output.getvalue()


def _png(pixels: Array) -> bytes:
    """Each row less the one above. Pillow tries every filter on every row: twice the time, for nearly the same size."""
    height, width, channels = np.atleast_3d(pixels).shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + width * channels), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _PNG_FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", width, height, 8, _PNG_COLOUR_TYPES[channels]),
        b"IDAT" + zlib.compress(filtered.data, 1),
        b"IEND",
    )
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"".join([_PNG_SIGNATURE, *framed])
