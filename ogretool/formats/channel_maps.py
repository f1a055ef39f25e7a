"""Images whose channels hold numbers, not colours: roughness, metalness, occlusion and normals.

A damaged image gives None, and is for the caller to report.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np

from ogretool.core.errors import AssetError, LimitError
from ogretool.formats.images import image_info, read_image, write_image
from ogretool.geometry.arrays import Array

RED, GREEN, BLUE = range(3)

_BYTES = np.arange(256) / 255
_GLANCE = (32, 32)
_ROWS_AT_ONCE = 256

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Channel(NamedTuple):
    """One channel of an image, or 1 without an image; times `factor`, plus `offset`."""

    image: bytes | None = None
    number: int = RED
    factor: float = 1.0
    offset: float = 0.0


def _unless_damaged(function: Callable[Arguments, Result]) -> Callable[Arguments, Result | None]:
    @wraps(function)
    def attempt(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result | None:
        try:
            return function(*arguments, **keywords)
        except LimitError:
            raise
        except AssetError:
            return None

    return attempt


@_unless_damaged
def packed(channels: Sequence[Channel]) -> bytes:
    """A grey PNG of one channel, or an RGB one of three, as large as the largest image."""
    images = dict.fromkeys(each.image for each in channels if each.image is not None)
    size = max(((info.width, info.height) for info in map(image_info, images)), key=np.prod, default=(1, 1))
    pixels = np.empty((size[1], size[0], len(channels)), np.uint8)
    for image in (None, *images):
        source = None if image is None else read_image(image, size=size)
        for place, channel in enumerate(channels):
            if channel.image == image:
                table = _as_bytes(_BYTES * channel.factor + channel.offset)
                pixels[..., place] = table[255 if source is None else source[..., channel.number]]
    return write_image(pixels[..., 0] if len(channels) == 1 else pixels)


@_unless_damaged
def with_scaled_normals(image: bytes, scale: float) -> bytes:
    """A normal map whose slopes are `scale` times as steep."""
    pixels = read_image(image)[..., :3].copy()
    for start in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = pixels[start : start + _ROWS_AT_ONCE]
        normals = (rows / 127.5 - 1) * (scale, scale, 1)
        rows[...] = _as_bytes(normals / np.linalg.norm(normals, axis=-1, keepdims=True) / 2 + 0.5)
    return write_image(pixels)


@_unless_damaged
def is_normal_map(image: bytes) -> bool:
    """Normals point out of the surface on the whole, which makes their image blue. One of heights is grey."""
    red, green, blue, _ = read_image(image, size=_GLANCE).mean(axis=(0, 1))
    return bool(blue > 1.2 * max(red, green))


def _as_bytes(values: Array) -> Array:
    result: Array = np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)
    return result
