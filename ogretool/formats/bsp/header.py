"""The start of a level file: which game's it is, and where its lumps lie."""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.formats.bsp import raven
from ogretool.formats.common.binary import BinaryReader
from ogretool.geometry.arrays import Array
from ogretool.model.level import records as quake

BAD_HEADER, BAD_LUMP = "level/bad-header", "level/bad-lump"

_BYTE = np.dtype("u1")
_INDEX = np.dtype("<i4")
_RECORDS: dict[str, np.dtype[Any]] = {
    "entities": _BYTE,
    "shaders": quake.SHADER,
    "planes": quake.PLANE,
    "nodes": quake.NODE,
    "leaves": quake.LEAF,
    "leaf_faces": _INDEX,
    "leaf_brushes": _INDEX,
    "models": quake.MODEL,
    "brushes": quake.BRUSH,
    "brush_sides": quake.BRUSH_SIDE,
    "vertices": quake.VERTEX,
    "indices": _INDEX,
    "fogs": quake.FOG,
    "faces": quake.FACE,
    "lightmaps": np.dtype((_BYTE, (quake.LIGHTMAP_SIZE, quake.LIGHTMAP_SIZE, 3))),
    "light_grid": quake.GRID_POINT,
    "visibility": _BYTE,
}
LUMP_NAMES = tuple(_RECORDS)
"""The 17 lumps in the order of the directory. Each is also a field of `Level`."""

_ADVERTISEMENT = np.dtype([("cell", "<i4"), ("normal", "<f4", 3), ("corners", "<f4", (4, 3)), ("model", "S64")])
_RAVEN_RECORDS = _RECORDS | {
    "brush_sides": raven.BRUSH_SIDE,
    "vertices": raven.VERTEX,
    "faces": raven.FACE,
    "light_grid": raven.GRID_POINT,
    "grid_indices": np.dtype("<u2"),
}
# Engines pass over a ragged end in these.
_MAY_BE_RAGGED = ("lightmaps", "light_grid", "advertisements")


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    magic: bytes
    version: int
    records: dict[str, np.dtype[Any]]

    def __str__(self) -> str:
        return f"{self.magic.decode()} {self.version}"

    @property
    def has_styles(self) -> bool:
        return "grid_indices" in self.records


QUAKE_3 = Dialect(b"IBSP", 46, _RECORDS)
_DIALECTS = (
    QUAKE_3,
    Dialect(b"IBSP", 47, _RECORDS),
    Dialect(b"RBSP", 1, _RAVEN_RECORDS),
    Dialect(b"FBSP", 1, _RAVEN_RECORDS | {"lightmaps": np.dtype((_BYTE, (512, 512, 3)))}),
)
_OTHER_GAMES = {
    b"\x1d\0\0\0": "Quake 1",
    b"BSP2": "Quake 1 (BSP2)",
    b"2PSB": "Quake 1 (BSP2)",
    b"\x1e\0\0\0": "Half-Life (GoldSrc)",
    b"IBSP\x26\0\0\0": "Quake 2",
    b"QBSP": "Quake 2 (Qbism)",
    b"VBSP": "Source engine",
    b"PSBV": "Source engine",
    b"rBSP": "Titanfall",
    b"IBSP\x3b\0\0\0": "Call of Duty",
}


@dataclass(frozen=True, slots=True)
class Lump:
    """An entry of the directory, which may be wrong: `fault` says."""

    name: str
    number: int
    offset: int
    size: int
    record: np.dtype[Any]

    @property
    def count(self) -> int:
        return self.size // self.record.itemsize

    def offset_of(self, record: int) -> int:
        return self.offset + record * self.record.itemsize

    def error(self, record: int, message: str, rule: str) -> AssetError:
        return AssetError(message, offset=self.offset_of(record), where=f"{self.name}[{record}]", rule=rule)

    def fault(self, file_size: int) -> str | None:
        if self.size < 0:
            return f"the lump has a negative length, {self.size:,}"
        if self.size and self.offset < header_size(len(LUMP_NAMES)):
            return f"the lump's offset, {self.offset:,}, lies before the end of the header"
        if self.size and self.offset + self.size > file_size:
            return f"the lump takes {self.size:,} bytes from {self.offset:,} on, but the file ends at {file_size:,}"
        if self.size % self.record.itemsize and self.name not in _MAY_BE_RAGGED:
            return f"its {self.size:,} bytes are not a whole number of {self.record.itemsize}-byte records"
        return None


class LevelFile(NamedTuple):
    """A file of which only the header has been read."""

    data: bytes
    dialect: Dialect
    lumps: dict[str, Lump]

    def raw(self, name: str) -> memoryview:
        lump = self.lumps[name]
        if fault := lump.fault(len(self.data)):
            raise AssetError(fault, offset=header_size(lump.number), where=name, rule=BAD_LUMP)
        return memoryview(self.data)[lump.offset : lump.offset + lump.size]

    def records(self, name: str) -> Array:
        """A read-only view of a lump, in the dialect's own layout."""
        return np.frombuffer(self.raw(name), self.lumps[name].record, self.lumps[name].count)

    @property
    def marker(self) -> bytes:
        """What the compiler left between the header and the first lump."""
        first = min((lump.offset for lump in self.lumps.values() if lump.size > 0), default=0)
        return self.data[header_size(len(self.lumps)) : max(first, 0)]


def header_size(lumps: int) -> int:
    return 8 + 8 * lumps


def read_header(data: bytes) -> LevelFile:
    dialect = _dialect_of(data)
    reader = BinaryReader(data, 8)
    lumps = {}
    for number, (name, record) in enumerate(dialect.records.items()):
        offset, size = reader.unpack("ii", "the lump directory")
        lumps[name] = Lump(name, number, offset, size, record)
    if not dialect.has_styles and reader.remaining >= 8:
        # Quake Live's 18th entry. Only its sense tells it from a marker or from the first lump.
        offset, size = reader.unpack("ii", "the lump directory")
        has_room = all(lump.offset >= reader.offset for lump in lumps.values() if lump.size)
        if has_room and reader.offset <= offset <= offset + size <= len(data):
            lumps["advertisements"] = Lump("advertisements", len(lumps), offset, size, _ADVERTISEMENT)
    return LevelFile(data, dialect, lumps)


def _dialect_of(data: bytes) -> Dialect:
    for signature, game in _OTHER_GAMES.items():
        if data.startswith(signature):
            message = f"this is a {game} map; only levels of the Quake 3 family are read"
            raise AssetError(message, offset=0, rule=BAD_HEADER)
    magic, version = BinaryReader(data).unpack("4si", "the header")
    for dialect in _DIALECTS:
        if (dialect.magic, dialect.version) == (magic, version):
            return dialect
    known = ", ".join(map(str, _DIALECTS))
    if any(dialect.magic == magic for dialect in _DIALECTS):
        raise AssetError(f"{magic.decode()} version {version} is not one of {known}", offset=4, rule=BAD_HEADER)
    raise AssetError(f"not a Quake 3 level: it starts with {magic!r}, not one of {known}", offset=0, rule=BAD_HEADER)


def join_lumps(dialect: Dialect, lumps: dict[str, bytes], marker: bytes = b"") -> bytes:
    """A whole file, with the lumps in the order given, each at a multiple of 4 bytes."""
    names = [*dialect.records, *(name for name in lumps if name not in dialect.records)]
    parts = [marker + bytes(-len(marker) % 4)]
    offset = header_size(len(names)) + len(parts[0])
    entries = {}
    for name, content in lumps.items():
        entries[name] = struct.pack("<ii", offset, len(content))
        parts += [content, bytes(-len(content) % 4)]
        offset += len(content) + len(parts[-1])
    return b"".join([dialect.magic, struct.pack("<i", dialect.version), *(entries[name] for name in names), *parts])
