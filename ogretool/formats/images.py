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

from ogretool.core.deflate import can_deflate, compress
from ogretool.core.errors import AssetError, LimitError, raise_if_out_of_memory
from ogretool.core.limits import check_limit, current_limits
from ogretool.geometry.arrays import Array

# Named one by one so that a stranger's file never reaches Pillow's rarer decoders. TGA has no magic: it is last.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "DDS", "PCX", "TIFF", "WEBP", "PSD", "TGA")
_COMMON = ("PNG", "JPEG", "TGA")
_BAND_PIXELS = 1 << 20


class ImageInfo(NamedTuple):
    format: str
    """Pillow's name for what the bytes are, whatever the file is called."""
    width: int
    height: int
    has_alpha: bool


@contextmanager
def _room_for(pixels: int) -> Iterator[None]:
    """Pillow refuses twice its own limit, which is the host program's: a higher one holds only for one image."""
    theirs = Image.MAX_IMAGE_PIXELS
    if theirs is None or pixels <= 2 * theirs:
        yield
        return
    Image.MAX_IMAGE_PIXELS = pixels
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


@contextmanager
def opened_image(data: bytes, path: str | None) -> Iterator[Image.Image]:
    # Pillow imports all its plugins when asked for one that it has not loaded.
    from PIL import JpegImagePlugin, PngImagePlugin, TgaImagePlugin  # noqa: F401

    is_common = data.startswith((b"\x89PNG", b"\xff\xd8", b"\0"))
    try:
        with warnings.catch_warnings(), _room_for(current_limits().image_pixels):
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
        raise_if_out_of_memory(error)
        raise AssetError(f"the image cannot be decoded: {error}", path=path) from error


def image_info(data: bytes, path: str | None = None) -> ImageInfo:
    """What the header says. The pixels are not decoded."""
    with opened_image(data, path) as image:
        return ImageInfo(image.format or "", image.width, image.height, image.has_transparency_data)


def read_image(data: bytes, path: str | None = None, size: tuple[int, int] | None = None) -> Array:
    """RGBA bytes shaped (height, width, 4), top row first; resampled if a width and height are given."""
    with opened_image(data, path) as image:
        if size:
            return np.asarray(_as_rgba(image).resize(size, Image.Resampling.BILINEAR))
        image.load()  # which may turn it upright
        pixels = np.empty((image.height, image.width, 4), np.uint8)
        for top, band in _bands(image):
            pixels[top : top + len(band)] = band
        return pixels


def pixel_checksum(data: bytes) -> int:
    """The CRC-32 of an image's RGBA, whatever its encoding; of its bytes, if it cannot be decoded."""
    try:
        return zlib.crc32(read_image(data).tobytes())
    except AssetError:
        return zlib.crc32(data)


def read_bands(data: bytes, path: str | None = None) -> Iterator[Array]:
    """The rows of `read_image`, a few at a time."""
    with opened_image(data, path) as image:
        image.load()
        yield from (band for _, band in _bands(image))


def _bands(image: Image.Image) -> Iterator[tuple[int, Array]]:
    """Converting a whole image to an array would copy it three times."""
    rows = max(_BAND_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        yield top, np.asarray(_as_rgba(image.crop((0, top, image.width, min(top + rows, image.height)))))


def _as_rgba(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGBA" else image.convert("RGBA")


def write_image(pixels: Array, kind: Literal["PNG", "TGA", "JPEG"] = "PNG") -> bytes:
    """Encode grey, RGB or RGBA bytes."""
    if kind == "PNG" and not can_deflate():
        return _plain_png(np.atleast_3d(pixels))
    output = io.BytesIO()
    # For PNG, runs alone are the quickest to find, and suit lightmaps.
    Image.fromarray(np.ascontiguousarray(pixels)).save(output, kind, compress_type=zlib.Z_RLE)
    return output.getvalue()


def _plain_png(pixels: Array) -> bytes:
    """Without Pillow, which always deflates."""
    height, width, channels = pixels.shape
    header = struct.pack(">2I5B", width, height, 8, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each begins with its filter: none
    chunks = (b"IHDR" + header, b"IDAT" + compress(rows.tobytes(), 0), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
