"""Whether an image can be read, and what it costs."""

import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ogretool.checks.roles import IMAGE_SUFFIXES
from ogretool.core.errors import AssetError
from ogretool.formats.registry import refuse_lfs_pointer
from ogretool.resources.bundle import Bundle
from ogretool.resources.places import Archive, Entry

# OGRE reads these and Pillow does not, so nothing can be said of them.
_GPU_SUFFIXES = (".ktx", ".ktx2", ".pkm", ".astc", ".pvr", ".hdr", ".exr", ".pic")
_CRUNCH = ".crn"  # which Unvanquished reads
_SUFFIXES_WITH_CODEC = (*IMAGE_SUFFIXES, *_GPU_SUFFIXES, ".pgm", ".psd")
TEXTURE_SUFFIXES = (*_SUFFIXES_WITH_CODEC, ".tif", ".tiff", ".webp", ".pcx")
_OWN_DECODERS = (((".dds",), b"DDS ", "DDS"), ((".ktx", ".ktx2"), b"\xabKTX", "KTX"))
_NEEDING_CODEC = ("TIFF", "WEBP", "PCX")
_HEADER_FIRST = (".tga", ".jpg", ".jpeg", ".png")
_HEAD_BYTES = 2048
_DDS_HEADER = struct.Struct("<12xII8xI52x4sI20xI12x")
_DDS_CUBE_MAP = 0x200
_DDS_BLOCK_BITS = {b"DXT1": 4, b"ATI1": 4, b"BC4U": 4, b"BC4S": 4}


@dataclass(frozen=True, slots=True)
class ImageFacts:
    format: str = ""
    width: int = 0
    height: int = 0
    memory: int = 0
    """Bytes on the GPU, mipmaps included."""


def level_images(level: Bundle[Any]) -> list[Entry]:
    """Those that its drawn shaders need and that exist, each once."""
    from ogretool.resources.game import drawn_shaders

    game = level.resources.game
    found = (entry for name in sorted(drawn_shaders(level.root)) for entry in game.images_of(name).values())
    return list(dict.fromkeys(filter(None, found)))


def examine_image(entry: Entry, *, decode: bool) -> ImageFacts:
    """Raises `AssetError` for a damaged header; with `decode`, for damaged pixels too."""
    if not decode and isinstance(entry.place, Archive) and entry.name.lower().endswith(_HEADER_FIRST):
        with suppress(AssetError):  # the header may be longer
            return _examine(entry.place.read(entry.name, _HEAD_BYTES), entry.path, decode)
    return _examine(entry.read(), entry.path, decode)


def _examine(data: bytes, path: str, decode: bool) -> ImageFacts:
    refuse_lfs_pointer(data, path)
    if decode:
        _check_for_ogre(data, path)
    if data.startswith(b"DDS "):
        return _examine_dds(data, path)
    if path.lower().endswith((*_GPU_SUFFIXES, _CRUNCH)):
        return ImageFacts(memory=len(data))
    from ogretool.formats.images import image_info, read_image

    info = image_info(data, path)
    if decode:
        read_image(data, path)
    return ImageFacts(info.format, info.width, info.height, info.width * info.height * 16 // 3)


def _check_for_ogre(data: bytes, path: str) -> None:
    """OGRE picks its decoder by the suffix, and is stricter than Pillow about the end of a PNG."""
    for suffixes, signature, kind in _OWN_DECODERS:
        if path.lower().endswith(suffixes) != data.startswith(signature):
            sign = "content, but not by its name" if data.startswith(signature) else "name, but not by its content"
            raise AssetError(f"this is a {kind} image by its {sign}", path=path, offset=0)
    if data.startswith(b"\x89PNG") and data.rfind(b"IEND") < 0:
        raise AssetError("the PNG image is cut off before its end", path=path, offset=len(data))


def codec_needed(facts: ImageFacts, name: str) -> str | None:
    """Why OGRE's usual codecs cannot read a sound image."""
    if facts.format in _NEEDING_CODEC:
        return f"this is a {facts.format} image, which needs FreeImage"
    if not name.lower().endswith(_SUFFIXES_WITH_CODEC):
        return f"OGRE has no codec for the suffix of this {facts.format} image"
    return None


def _examine_dds(data: bytes, path: str) -> ImageFacts:
    """The pixels go to the GPU as they are, in more formats than Pillow knows: only their amount is checked."""
    if len(data) < _DDS_HEADER.size:
        raise AssetError("the DDS header is cut off", path=path, offset=len(data))
    height, width, levels, code, bits, caps = _DDS_HEADER.unpack_from(data)
    # 4 bits a pixel is the least that any format takes.
    bits = bits if code == bytes(4) else _DDS_BLOCK_BITS.get(code, 8 if code.startswith(b"DXT") else 4)
    pixels = sum(max(width >> level, 1) * max(height >> level, 1) for level in range(min(max(levels, 1), 32)))
    needed, stored = pixels * bits // 8 * (6 if caps & _DDS_CUBE_MAP else 1), len(data) - _DDS_HEADER.size
    if not width or not height or stored < needed:
        message = f"a DDS image of {width} x {height} needs {needed:,} bytes of pixels, and this has {stored:,}"
        raise AssetError(message, path=path, offset=len(data))
    return ImageFacts("DDS", width, height, stored)
