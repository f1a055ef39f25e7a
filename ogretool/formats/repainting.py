"""Puts new colours into an image file, and keeps its type, its size, its alpha and what else it says of itself."""

import io
import struct
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, JpegImagePlugin, PngImagePlugin

from ogretool.core.errors import JobError
from ogretool.formats.dds import dds_layout, patched_dds
from ogretool.formats.images import opened_image, read_image
from ogretool.geometry.arrays import Array

_NEW_TYPES = {".png": "PNG", ".tga": "TGA", ".jpg": "JPEG", ".jpeg": "JPEG"}
_KEPT_TYPES = ("PNG", "TGA", "JPEG", "BMP", "WEBP", "DDS")
_KEPT_SETTINGS = ("icc_profile", "exif", "xmp", "dpi", "comment", "progressive", "orientation", "id_section")
_KEPT_PNG_CHUNKS = (b"gAMA", b"cHRM", b"sRGB", b"cICP", b"tEXt", b"zTXt", b"iTXt")
_PNG_SIGNATURE_BYTES = 8


class Encoding(NamedTuple):
    obstacle: str | None = None
    """Why the file cannot take new colours."""
    remark: str | None = None
    """What saving changes besides the painted texels."""
    is_grey: bool = False


def encoding_of(data: bytes, path: str | None = None) -> Encoding:
    with opened_image(data, path) as image:
        is_grey = image.mode in ("1", "L", "LA")
        if image.format not in _KEPT_TYPES:
            return Encoding(f"ogretool writes no {image.format} files")
        if getattr(image, "is_animated", False):
            return Encoding("it has several frames, and only the first can be painted")
        if image.format == "PNG" and data[24] > 8:
            return Encoding("it has 16 bits a channel, and the painter has 8")
        if image.format == "DDS":
            if (layout := dds_layout(data)) is None:
                return Encoding("ogretool cannot encode this kind of DDS")
            remark = "Where it is painted, this DDS is encoded anew, with some loss of colour."
            return Encoding(None, None if layout.is_lossless else remark, is_grey)
        if image.format == "JPEG":
            return Encoding(None, "A JPEG is encoded anew, which also changes unpainted texels a little.", is_grey)
        has_few_colours = image.mode in ("P", "1")
        return Encoding(None, "It is saved without its palette." if has_few_colours else None, is_grey)


def repainted(original: bytes, pixels: Array) -> bytes:
    """The file with the colours of these RGBA pixels. Its encoding must have no obstacle."""
    before = read_image(original)
    pixels = np.dstack([pixels[..., :3], before[..., 3]])
    changed = (pixels != before).any(axis=2)
    if not changed.any():
        return original
    with opened_image(original, None) as image:
        kind, has_alpha, settings = image.format or "", image.has_transparency_data, _settings_of(image, original)
    if kind == "DDS" and (layout := dds_layout(original)):
        return patched_dds(original, layout, pixels, changed)
    mode = ("L" if encoding_of(original).is_grey else "RGB") + "A" * has_alpha
    data = _encoded(pixels, kind, mode, settings)
    if kind != "JPEG" and not np.array_equal(read_image(data), pixels):
        raise JobError(f"this kind of {kind} file would not hold the texels exactly")
    return data


def new_image(pixels: Array, name: str) -> bytes:
    """A file of the type that the name asks for."""
    kind, has_alpha = _NEW_TYPES.get(PurePath(name).suffix.lower()), bool((pixels[..., 3] < 255).any())
    if kind is None:
        raise JobError(f"the name must end in {', '.join(_NEW_TYPES)}, or as the original's does", path=name)
    if kind == "JPEG" and has_alpha:
        raise JobError("a JPEG would lose this texture's alpha; use .png or .tga", path=name)
    return _encoded(pixels, kind, "RGB" + "A" * has_alpha, {"quality": 95})


def _encoded(pixels: Array, kind: str, mode: str, settings: dict[str, Any]) -> bytes:
    output = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(output, kind, **settings)
    return output.getvalue()


def _settings_of(image: Image.Image, data: bytes) -> dict[str, Any]:
    settings = {name: image.info[name] for name in _KEPT_SETTINGS if name in image.info}
    if isinstance(image, JpegImagePlugin.JpegImageFile):  # with its own tables, unpainted blocks hardly change
        return settings | {"qtables": image.quantization, "subsampling": JpegImagePlugin.get_sampling(image)}
    if image.format == "PNG":
        return settings | {"pnginfo": _png_notes(data)}
    return settings | {"rle": image.info.get("compression") == "tga_rle", "lossless": True, "exact": True}


def _png_notes(data: bytes) -> PngImagePlugin.PngInfo:
    """Pillow would drop a PNG's colour space and its texts, such as the licence."""
    notes, start = PngImagePlugin.PngInfo(), _PNG_SIGNATURE_BYTES
    while start + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind in _KEPT_PNG_CHUNKS:
            notes.add(kind, data[start + 8 : start + 8 + length])
        start += length + 12
    return notes
