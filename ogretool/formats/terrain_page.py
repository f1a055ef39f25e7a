"""The pages that OGRE's Terrain component saves, from 1.7 on. Layers and maps follow the heights and are not read."""

import math
import zlib

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit, current_limits
from ogretool.formats.common.binary import BinaryReader
from ogretool.formats.context import ReadContext
from ogretool.geometry.arrays import Array
from ogretool.model.terrain.page import ALIGNMENTS, Page

_LITTLE_ENDIAN, _BIG_ENDIAN = b"\1\0\0\0", b"\0\0\0\1"
_ZLIB = b"\x78"


def read(data: bytes, context: ReadContext) -> Page:
    if data.startswith(_ZLIB):  # OGRE 1.8 compressed the whole file
        data = _inflate(data, current_limits().file_bytes + 1, 0)
        check_limit("file_bytes", len(data), "bytes when expanded", offset=0)
    if not data.startswith((_LITTLE_ENDIAN, _BIG_ENDIAN)):
        raise AssetError(f"not an OGRE terrain page (it starts with {data[:8]!r})", offset=0)
    reader = BinaryReader(data, order="<" if data.startswith(_LITTLE_ENDIAN) else ">")
    *_, has_doubles = reader.unpack("IHIIB", "the header")
    start = reader.offset
    version, _ = _open_chunk(reader, "TERR")
    if version not in (1, 2):
        raise reader.error(f"version {version} of the terrain page is not known; 1 and 2 are", start + 4)
    context.version = str(version)
    if version == 2:
        _open_chunk(reader, "TGIN")
    page = _read_page(reader, version, "d" if has_doubles else "f")
    if reader.remaining:
        context.report.pass_over("set of layers and maps", "", memoryview(data)[reader.offset :], offset=reader.offset)
    return page


def _open_chunk(reader: BinaryReader, name: str) -> tuple[int, int]:
    """The version and length of the chunk that must come next."""
    start = reader.offset
    identifier, version, length, _checksum = reader.unpack("IHII", f"the header of {name}")
    found = identifier.to_bytes(4, "little")
    if found != name.encode():
        cause = "this defines a terrain group, and is not a page" if found == b"TERG" else f"found {found!r}"
        raise reader.error(f"a {name} chunk is expected: {cause}", start)
    if length > reader.remaining:
        raise reader.error(f"the file is cut off: {name} has {length:,} bytes and {reader.remaining:,} are left", start)
    return version, length


def _read_page(reader: BinaryReader, version: int, real: str) -> Page:
    start = reader.offset
    alignment, size, world_size, max_batch, min_batch, x, y, z = reader.unpack(f"BH{real}HH3{real}", "the page's sizes")
    if alignment >= len(ALIGNMENTS):
        raise reader.error(f"the alignment is {alignment}, and must be 0, 1 or 2", start)
    for what, value in (("size", size), ("smallest batch size", min_batch)):
        if (value - 1).bit_count() != 1 or not 2 <= value <= size:
            raise reader.error(f"the {what} is {value}, and must be a power of two plus one, within the page", start)
    if not (world_size > 0 and math.hypot(world_size, x, y, z) < float(np.finfo(np.float32).max)):
        raise reader.error(f"the world size {world_size} or the position {x} {y} {z} is no usable number", start)
    check_limit("image_pixels", size * size, "height samples", offset=start)
    start = reader.offset
    if version == 1:
        heights = reader.array("f4", size * size, "the heights").reshape(size, size)
    else:
        heights = _read_levels(reader, size, min_batch)
    if not np.isfinite(heights).all():
        raise reader.error("a height is not a finite number", start)
    return Page(heights, world_size, (x, y, z), list(ALIGNMENTS)[alignment], min_batch, max_batch)


def _read_levels(reader: BinaryReader, size: int, min_batch: int) -> Array:
    """Each detail level holds the samples that the coarser ones lack, and then as many deltas."""
    heights = np.zeros((size, size), np.float32)
    levels = ((size - 1) // (min_batch - 1)).bit_length()
    for level in reversed(range(levels)):
        samples = heights[:: 1 << level, :: 1 << level]
        is_new = np.ones(samples.shape, bool)
        if level < levels - 1:
            is_new[::2, ::2] = False
        _, length = _open_chunk(reader, "TLDA")
        start, wanted = reader.offset, int(is_new.sum()) * 4
        raw = _inflate(reader.take(length, "a detail level"), wanted, start)
        if len(raw) < wanted:
            raise reader.error(f"detail level {level} has {len(raw):,} bytes of heights and needs {wanted:,}", start)
        samples[is_new] = np.frombuffer(raw, reader.order + "f4")
    return heights


def _inflate(data: bytes, most: int, offset: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, most)
    except zlib.error as error:
        raise AssetError(f"the compressed data is damaged ({error})", offset=offset) from None
