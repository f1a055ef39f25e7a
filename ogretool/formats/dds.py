"""Changes the texels of a DDS file in place, so that its header, its mipmaps and all other texels stay as they are."""

import io
import struct
from typing import NamedTuple

import numpy as np
from PIL import Image

from ogretool.geometry.arrays import Array

_HEADER, _DX10_HEADER = 128, 20
_HAS_FOURCC, _IS_RGB, _IS_GREY = 0x4, 0x40, 0x20000
_CUBE_OR_VOLUME = 0x200 | 0x200000
_BLOCK = 4
_LARGEST_565, _SHIFTS_565 = np.array([31, 63, 31]), np.array([11, 5, 0])
_PLACE_CODES = ((0, 2, 1), (0, 2, 3, 1))


class _Compression(NamedTuple):
    name: str
    block_bytes: int
    alpha_bytes: int = 0
    """Those at the start of a block that hold alpha alone."""


_DXT1, _DXT3, _DXT5 = _Compression("DXT1", 8), _Compression("DXT3", 16, 8), _Compression("DXT5", 16, 8)
_BC5 = _Compression("BC5", 16)
_BY_FOURCC = {b"DXT1": _DXT1, b"DXT3": _DXT3, b"DXT5": _DXT5, b"ATI2": _BC5, b"BC5U": _BC5}
_BY_DXGI_FORMAT = {70: _DXT1, 71: _DXT1, 73: _DXT3, 74: _DXT3, 76: _DXT5, 77: _DXT5, 82: _BC5, 83: _BC5}
_DXGI_RGBA = (27, 28, 29)


class DdsLayout(NamedTuple):
    start: int
    levels: int
    compression: _Compression | None
    texel_bytes: int = 0
    masks: tuple[int, ...] = ()
    """The bits of red, green and blue; or of grey."""

    @property
    def is_lossless(self) -> bool:
        return self.compression is None and all(mask.bit_count() >= 8 for mask in self.masks)


def dds_layout(data: bytes) -> DdsLayout | None:
    """Of a file that can be decoded. None for a cube, a volume, or a kind of texel that cannot be encoded."""
    (levels,) = struct.unpack_from("<I", data, 28)
    flags, fourcc, bits, *masks, _, _, shape = struct.unpack_from("<I4s7I", data, 80)
    levels = max(levels, 1)
    if shape & _CUBE_OR_VOLUME:
        return None
    if flags & _IS_RGB and bits in (8, 16, 24, 32):
        return DdsLayout(_HEADER, levels, None, bits // 8, tuple(masks))
    if flags & _IS_GREY:
        return DdsLayout(_HEADER, levels, None, bits // 8, (0xFF,))
    if flags & _HAS_FOURCC and fourcc in _BY_FOURCC:
        return DdsLayout(_HEADER, levels, _BY_FOURCC[fourcc])
    if flags & _HAS_FOURCC and fourcc == b"DX10":
        kind, _, _, images = struct.unpack_from("<4I", data, _HEADER)
        if images <= 1 and kind in _DXGI_RGBA:
            return DdsLayout(_HEADER + _DX10_HEADER, levels, None, 4, (0xFF, 0xFF00, 0xFF0000))
        if images <= 1 and kind in _BY_DXGI_FORMAT:
            return DdsLayout(_HEADER + _DX10_HEADER, levels, _BY_DXGI_FORMAT[kind])
    return None


def patched_dds(data: bytes, layout: DdsLayout, pixels: Array, changed: Array) -> bytes:
    """With the colours of `pixels` where they have `changed`, in each level that the file holds."""
    result, start = np.frombuffer(bytearray(data), np.uint8), layout.start
    # As one image, Pillow would weigh the colours by their alpha when it shrinks them.
    channels = [*Image.fromarray(pixels).split(), Image.fromarray(changed.astype(np.float32))]
    for level in range(min(layout.levels, max(changed.shape).bit_length())):
        height, width = (max(side >> level, 1) for side in changed.shape)
        channels = [each.resize((width, height), Image.Resampling.BOX) for each in channels]
        image, where = Image.merge("RGBA", channels[:4]), np.asarray(channels[4]) > 0
        if layout.compression:
            shape = (-(-height // _BLOCK), -(-width // _BLOCK), layout.compression.block_bytes)
        else:
            shape = (height, width, layout.texel_bytes)
        stored = result[start : (start := start + int(np.prod(shape)))]
        if stored.size < np.prod(shape):  # some exporters promise more levels than they write
            break
        if layout.compression:
            _patch_blocks(stored.reshape(shape), layout.compression, image, where)
        else:
            _patch_texels(stored.reshape(shape), layout.masks, np.asarray(image), where)
    return result.tobytes()


def _patch_blocks(blocks: Array, compression: _Compression, image: Image.Image, changed: Array) -> None:
    rows, columns, _ = blocks.shape
    touched = np.zeros((rows, columns), bool)
    touched[tuple(each // _BLOCK for each in np.nonzero(changed))] = True
    if compression is _BC5:
        encoded = io.BytesIO()
        image.convert("RGB").save(encoded, "DDS", pixel_format=compression.name)
        blocks[touched] = np.frombuffer(encoded.getvalue()[-blocks.size :], np.uint8).reshape(blocks.shape)[touched]
        return
    padded = np.pad(np.asarray(image), [(0, -image.height % _BLOCK), (0, -image.width % _BLOCK), (0, 0)], "edge")
    texels = padded.reshape(rows, _BLOCK, columns, _BLOCK, 4).swapaxes(1, 2)[touched].reshape(-1, _BLOCK**2, 4)
    is_clear = (texels[..., 3] < 128) & (compression is _DXT1)
    blocks[touched, compression.alpha_bytes :] = _colour_blocks(texels[..., :3].astype(np.float32), is_clear)


def _colour_blocks(colours: Array, is_clear: Array) -> Array:
    """Eight bytes for each 16 texels: two colours, and each texel's place between them.

    Pillow's encoder takes the least and the most red, which loses a stroke of any other hue. This takes the two that
    lie farthest apart.
    """

    def farthest_from(colour: Array) -> Array:
        distances = np.where(is_clear, -1, np.square(colours - colour[:, None]).sum(axis=2))
        return np.take_along_axis(colours, distances.argmax(axis=1)[:, None, None], axis=1)[:, 0]

    first = farthest_from(colours.mean(axis=1))
    ends = np.rint(np.stack([first, farthest_from(first)], axis=1) / 255 * _LARGEST_565).astype(np.uint32)
    words = (ends << _SHIFTS_565).sum(axis=2)
    # The order of the two is a flag: with the smaller first, the last of the four places means "clear".
    has_clear = np.asarray(is_clear.any(axis=1))
    is_swapped = (words[:, 0] > words[:, 1]) == has_clear
    ends[is_swapped], words[is_swapped] = ends[is_swapped, ::-1], words[is_swapped, ::-1]
    start, end = (ends * (255 / _LARGEST_565)).astype(np.float32).swapaxes(0, 1)[:, :, None]
    way = end - start
    along = (((colours - start) * way).sum(axis=2) / np.maximum(np.square(way).sum(axis=2), 1)).clip(0, 1)
    of_three, of_four = (np.take(codes, np.rint(along * (len(codes) - 1)).astype(int)) for codes in _PLACE_CODES)
    places = np.where(is_clear, 3, np.where(has_clear[:, None], of_three, of_four))
    packed = [words[:, 0] | words[:, 1] << 16, (places << 2 * np.arange(_BLOCK**2)).sum(axis=1)]
    return np.stack([each.astype("<u4") for each in packed], axis=1).view(np.uint8)


def _patch_texels(texels: Array, masks: tuple[int, ...], pixels: Array, changed: Array) -> None:
    shifts = 8 * np.arange(texels.shape[2])
    words = (texels[changed].astype(np.int64) << shifts).sum(axis=1)
    for mask, values in zip(masks, pixels[changed].T, strict=False):
        if lowest := mask & -mask:
            words = words & ~mask | np.rint(values / 255 * (mask // lowest)).astype(np.int64) * lowest
    texels[changed] = words[:, None] >> shifts & 0xFF
