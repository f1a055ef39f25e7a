"""The image files that ioquake3 cannot load. It picks its decoder by the suffix, and knows only the plainest kinds."""

import struct
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.resources.game import loaded_shaders
from ogretool.resources.places import Archive, Entry

_TGA_HEADER = struct.Struct("<BBB9xHHBx")
_TGA_COLOUR, _TGA_GREY, _TGA_PACKED_COLOUR = 2, 3, 10
_TGA_FOOTER = b"TRUEVISION-XFILE.\0"
_BMP_HEADER = struct.Struct("<2xI22xHI20x")
_PNG_HEADER = struct.Struct(">16xII")
_JPEG_FRAME = struct.Struct(">4xBHHB")
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_COMMON_JPEG_FRAMES = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)
_SIGNATURES = {b"\x89PNG": "PNG", b"\xff\xd8": "JPEG", b"BM": "BMP", b"DDS ": "DDS", b"GIF8": "GIF"}
_KIND_BY_SUFFIX = {".tga": "TGA", ".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".bmp": "BMP"}
_HEAD_BYTES = 2048
_TOO_WIDE_TO_RESAMPLE = 4096


class _Refusal(NamedTuple):
    cause: str
    aborts: bool
    """If not, the engine goes on to the same name with another suffix."""


def check_images(subject: Subject) -> Iterator[Finding]:
    if not subject.is_quake_3:
        return
    game = subject.resources.game
    users = {image: name for name in reversed(loaded_shaders(subject.level)) for image in game.images_of(name)}
    for image, name in users.items():
        passed_over = []
        for entry in game.image_candidates(image):
            refusal = entry.place.remember((_Refusal, entry), partial(_refusal, entry))
            if refusal is None:
                break
            message = f"{refusal.cause} (used by '{name}')"
            if refusal.aborts:
                yield rules.FATAL_IMAGE.found(message, path=entry.path)
                break
            passed_over.append(rules.UNLOADABLE_IMAGE.found(message, path=entry.path))
        else:
            yield from passed_over if name in subject.shaders else ()


def _refusal(entry: Entry) -> _Refusal | None:
    kind = _KIND_BY_SUFFIX.get(PurePosixPath(entry.name).suffix.lower())
    if kind is None:
        return None
    try:
        head = entry.place.read(entry.name, _HEAD_BYTES) if isinstance(entry.place, Archive) else entry.read()
        size = entry.place.size_of(entry.name) if isinstance(entry.place, Archive) else len(head)
        content = next((name for start, name in _SIGNATURES.items() if head.startswith(start)), "TGA")
        if content != kind:
            what = f"no {kind} image" if content == "TGA" else f"a {content} image"
            return _Refusal(f"this is {what}, but its name says {kind}", aborts=kind in ("TGA", "BMP"))
        if kind == "JPEG":
            return _jpeg(_jpeg_frame(head) or _jpeg_frame(entry.read()))
        if kind == "PNG":
            return _too_wide(*_PNG_HEADER.unpack_from(head))
        cause = _tga_fault(entry, head, size) if kind == "TGA" else _bmp_fault(head, size)
        return _Refusal(cause, aborts=True) if cause else None
    except struct.error:
        return _Refusal(f"the {kind} header is cut off", aborts=kind in ("TGA", "BMP"))
    except AssetError:
        return None  # reported as unreadable


def _too_wide(width: int, height: int) -> _Refusal | None:
    if width >= _TOO_WIDE_TO_RESAMPLE and (width.bit_count(), height.bit_count()) != (1, 1):
        return _Refusal(f"{width} x {height} is too wide to be resampled to powers of two", aborts=True)
    return None


def _tga_fault(entry: Entry, head: bytes, size: int) -> str | None:
    comment, has_palette, kind, width, height, bits = _TGA_HEADER.unpack_from(head)
    if has_palette:
        return "this TGA image has a palette"
    if kind not in (_TGA_COLOUR, _TGA_GREY, _TGA_PACKED_COLOUR):
        return "this TGA image is grey and run-length encoded" if kind == 11 else f"this TGA image is of type {kind}"
    if bits not in (24, 32) and (kind, bits) != (_TGA_GREY, 8):
        return f"this TGA image has {bits} bits a pixel"
    if not width or not height:
        return f"this TGA image is {width} x {height} pixels"
    start = _TGA_HEADER.size + comment
    if kind == _TGA_PACKED_COLOUR:
        is_whole = _has_all_packets(entry.read(), start, width * height, bits // 8)
    else:
        is_whole = start + width * height * bits // 8 <= size
    wide = _too_wide(width, height)
    return "this TGA image is cut off" if not is_whole else wide.cause if wide else None


def _has_all_packets(data: bytes, offset: int, pixels: int, pixel_size: int) -> bool:
    if data.endswith(_TGA_FOOTER):  # which spares most files the walk
        return True
    while pixels > 0 and offset < len(data):
        is_run, repeats = divmod(data[offset], 128)
        pixels -= repeats + 1
        offset += 1 + pixel_size * (1 if is_run else repeats + 1)
    return pixels <= 0 and offset <= len(data)


def _bmp_fault(head: bytes, size: int) -> str | None:
    stated_size, bits, compression = _BMP_HEADER.unpack_from(head)
    if stated_size != size:
        return f"this BMP image says that it has {stated_size:,} bytes, and it has {size:,}"
    if compression:
        return "this BMP image is compressed, or has bit masks"
    return None if bits in (8, 16, 24, 32) else f"this BMP image has {bits} bits a pixel"


def _jpeg_frame(data: bytes) -> tuple[int, ...] | None:
    """The frame's marker, bits, height, width and channels; None if the data ends before them."""
    offset = 2
    while 0 <= (offset := data.find(b"\xff", offset)) <= len(data) - _JPEG_FRAME.size:
        marker = data[offset + 1]
        if marker in _JPEG_FRAMES:
            return marker, *_JPEG_FRAME.unpack_from(data, offset)
        offset += 1 if marker in (0, 0xFF) else 2 + int.from_bytes(data[offset + 2 : offset + 4])
    return None


def _jpeg(frame: tuple[int, ...] | None) -> _Refusal | None:
    if frame is None:
        return _Refusal("this JPEG image ends before its pixels", aborts=False)
    marker, bits, height, width, channels = frame
    if channels not in (1, 3):
        return _Refusal("this JPEG image is CMYK" if channels == 4 else "this JPEG image is not RGB", aborts=False)
    if bits != 8 or marker not in _COMMON_JPEG_FRAMES:
        return _Refusal("this JPEG image is lossless, hierarchical or not of 8 bits", aborts=False)
    return _too_wide(width, height)


CHECKS = (check_images,)
