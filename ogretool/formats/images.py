"""Reads and writes images."""

import io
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
def _opened(data: bytes, path: str | None) -> Iterator[Image.Image]:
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
    output = io.BytesIO()
    # For PNG, runs alone are the quickest to find, and suit lightmaps.
    Image.fromarray(np.ascontiguousarray(pixels)).save(output, kind, compress_type=zlib.Z_RLE)
    return output.getvalue()
