"""Damaged levels and the relatives of Quake 3's format, made from sound bytes with `struct` alone."""

import struct
import zipfile

import numpy as np

from ogretool.formats.images import write_image

LUMPS = (
    *("entities", "shaders", "planes", "nodes", "leaves", "leaf_faces", "leaf_brushes", "models", "brushes"),
    *("brush_sides", "vertices", "indices", "fogs", "faces", "lightmaps", "light_grid", "visibility"),
)


def split(data):
    places = struct.iter_unpack("<ii", data[8:144])
    return {name: data[offset : offset + size] for name, (offset, size) in zip(LUMPS, places, strict=True)}


def join(lumps, start=b"IBSP\x2e\0\0\0", marker=b"", gap=b""):
    """The lumps in reverse order, with `gap` after each."""
    body, entries = marker, []
    for content in reversed(lumps.values()):
        entries.insert(0, struct.pack("<ii", 8 + 8 * len(lumps) + len(body), len(content)))
        body += content + gap
    return start + b"".join(entries) + body


def with_lumps(data, **lumps):
    return join(split(data) | lumps)


def poke(data, lump, offset, value, layout="<i"):
    """Change one number of a lump, or with no lump, of the header."""
    changed = bytearray(data)
    start = struct.unpack_from("<i", data, 8 + 8 * LUMPS.index(lump))[0] if lump else 0
    struct.pack_into(layout, changed, start + offset, value)
    return bytes(changed)


def quake_live(data, advertisements=1):
    return join(split(data) | {"advertisements": bytes(128 * advertisements)}, b"IBSP\x2f\0\0\0")


def raven(data, magic=b"RBSP", second_style=255):
    lumps = split(data)

    def widen(name, size, change):
        lumps[name] = b"".join(change(lumps[name][at : at + size]) for at in range(0, len(lumps[name]), size))

    styles, unused = bytes([0, second_style, 255, 255]), struct.pack("<3i", -3, -3, -3)
    widen("brush_sides", 8, lambda old: old + bytes(4))
    widen("vertices", 44, lambda old: old[:28] + bytes(24) + old[28:] + bytes(12))
    widen(
        "faces",
        104,
        lambda old: (
            old[:28] + styles * 2 + old[28:32] + unused + old[32:36] + bytes(12) + old[36:40] + bytes(12) + old[40:]
        ),
    )
    grid = np.frombuffer(lumps["light_grid"], "V8")
    points, indices = np.unique(grid, return_inverse=True)
    lumps["light_grid"] = points.tobytes()
    widen("light_grid", 8, lambda old: old[:3] + bytes(9) + old[3:6] + bytes(9) + styles + old[6:])
    if magic == b"FBSP":
        pages = np.frombuffer(lumps["lightmaps"], np.uint8).reshape(-1, 128, 128, 3)
        lumps["lightmaps"] = pages.repeat(4, axis=1).repeat(4, axis=2).tobytes()
    return join(lumps | {"grid_indices": indices.astype("<u2").tobytes()}, magic + b"\1\0\0\0")


def image(shade=128, size=4, kind="TGA"):
    return write_image(np.full((size, size, 3), shade, np.uint8), kind)


def game(folder, level, files=None):
    """A game folder with `maps/test.bsp`, the walls' image and more files. Returns the level's path."""
    for name, content in {"maps/test.bsp": level, "textures/test/wall.tga": image(), **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "maps" / "test.bsp"


def pk3(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path
