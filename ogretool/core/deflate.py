"""Compression in a process whose zlib may have been broken by OGRE's Python bindings.

On Linux, `Ogre.Bites` 14.6 exports half of another zlib. If it is the first to load the system's, the two are mixed,
and any use of deflate aborts the process. Data is then stored as it is, which every reader accepts.
"""

import sys
import zlib

_LARGEST_BLOCK = 0xFFFF


def can_deflate() -> bool:
    if sys.platform != "linux" or "Ogre._Bites" not in sys.modules:
        return True
    imported = list(sys.modules)
    earlier = imported[: imported.index("Ogre._Bites")]
    # A zlib that is built into Python may have loaded no library.
    return "PIL._imaging" in earlier or ("zlib" in earlier and hasattr(zlib, "__file__"))


def compress(data: bytes, level: int) -> bytes:
    """As `zlib.compress`."""
    if can_deflate():
        return zlib.compress(data, level)
    parts = [b"\x78\x01"]
    for start in range(0, len(data) or 1, _LARGEST_BLOCK):
        block, is_last = data[start : start + _LARGEST_BLOCK], start + _LARGEST_BLOCK >= len(data)
        sizes = (size.to_bytes(2, "little") for size in (len(block), len(block) ^ _LARGEST_BLOCK))
        parts += [bytes([is_last]), *sizes, block]
    return b"".join([*parts, zlib.adler32(data).to_bytes(4)])
