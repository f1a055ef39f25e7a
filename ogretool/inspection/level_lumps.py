"""A level file's lumps as they are stored. Only the header need be sound, and the lump that is asked for."""

import re
from typing import Any

import numpy as np

from ogretool.core.errors import JobError
from ogretool.core.limits import check_limit
from ogretool.core.names import NameMaker, did_you_mean
from ogretool.formats.bsp.entities import parse_entities
from ogretool.formats.bsp.header import LevelFile
from ogretool.formats.bsp.raven import has_raven_flags, with_quake_flags
from ogretool.formats.bsp.reader import visibility_rows
from ogretool.formats.common.numbers import short_floats
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level, record_name
from ogretool.model.level.records import Contents, FaceType, Surface, flag_names

Record = dict[str, Any]

# What the engine's source and other tools call them.
_OTHER_NAMES = {
    "textures": "shaders",
    "leafs": "leaves",
    "leafsurfaces": "leaffaces",
    "vertexes": "vertices",
    "drawverts": "vertices",
    "indexes": "indices",
    "drawindexes": "indices",
    "meshverts": "indices",
    "effects": "fogs",
    "surfaces": "faces",
    "lightvols": "lightgrid",
    "grid": "lightgrid",
    "vis": "visibility",
    "visdata": "visibility",
}
_LISTED = {"leaf_faces": "face", "leaf_brushes": "brush", "indices": "vertex", "grid_indices": "point"}
_FACE_TYPES = {kind.value: kind.name.lower() for kind in FaceType}


def describe_lumps(file: LevelFile) -> list[Record]:
    """The directory. `fault` says what is wrong with an entry."""
    rows = []
    for name, lump in file.lumps.items():
        fault = lump.fault(len(file.data))
        place = {"index": lump.number, "name": name, "offset": lump.offset, "bytes": lump.size}
        records = None if fault else _record_count(file, name)
        rows.append({**place, "records": records, "share": lump.size / len(file.data), "fault": fault})
    return rows


def _record_count(file: LevelFile, name: str) -> int:
    if name == "entities":
        return b"".join(bytes(file.raw(name)).split(b'"')[::2]).count(b"{")
    if name == "visibility":
        return int.from_bytes(file.raw(name)[:4], "little", signed=True)
    return file.lumps[name].count


def lump_named(file: LevelFile, wanted: str) -> str:
    """By its name, with or without `_`, by another tool's name for it, or by its number."""
    plain = re.sub("[-_ ]", "", wanted.lower())
    for name, lump in file.lumps.items():
        if _OTHER_NAMES.get(plain, plain) in (name.replace("_", ""), str(lump.number)):
            return name
    hint = did_you_mean(wanted, file.lumps) or f"; there are {', '.join(file.lumps)}"
    raise JobError(f"there is no lump '{wanted}'{hint}")


def lump_records(file: LevelFile, name: str, part: slice, limit: int | None) -> tuple[int, list[Record]]:
    """How many records a lump has, and some of them, each led by its `index`."""
    stored: Any
    if name == "entities":
        stored = parse_entities(bytes(file.raw(name)), file.lumps[name].offset)
    else:
        stored = visibility_rows(file) if name == "visibility" else file.records(name)
    if name == "shaders" and file.dialect.has_styles and has_raven_flags(stored):
        stored = with_quake_flags(stored)
    numbers = range(len(stored))[part][:limit]
    check_limit("objects", len(numbers), "records to print (--range takes fewer)", where=name)
    columns = {"index": numbers, **_columns(name, stored[numbers.start : numbers.stop], len(stored))}
    return len(stored), [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _columns(lump: str, records: Any, total: int) -> dict[str, list[Any]]:
    if lump == "entities":
        return {"classname": [each.classname for each in records], "keys": [each.pairs for each in records]}
    if lump == "visibility":
        rows = [np.unpackbits(row, count=total, bitorder="little") for row in records]
        return {"visible_clusters": [int(row.sum()) for row in rows], "sees": [_runs(row) for row in rows]}
    if lump == "lightmaps":
        return {
            "size": [page.shape[1::-1] for page in records],
            "mean": records.mean(axis=(1, 2)).round(1).tolist(),
            "brightest": records.max(axis=(1, 2)).tolist(),
        }
    if lump in _LISTED:
        return {_LISTED[lump]: records.tolist()}
    return {column: _decoded(column, records[column]) for column in records.dtype.names}


def _decoded(column: str, values: Array) -> list[Any]:
    plain: list[Any] = (short_floats(values) if values.dtype.kind == "f" else values).tolist()
    if values.dtype.kind == "S":
        return [record_name(raw) for raw in plain]
    if column in ("contents", "surface_flags"):
        return [flag_names(Contents if column == "contents" else Surface, bits) for bits in plain]
    return [_FACE_TYPES.get(kind, str(kind)) for kind in plain] if column == "type" else plain


def _runs(bits: Array) -> str:
    """`0-5 9 12-13`"""
    edges = np.flatnonzero(np.diff(bits, prepend=0, append=0)).reshape(-1, 2).tolist()
    return " ".join(str(first) if end == first + 1 else f"{first}-{end - 1}" for first, end in edges)


def extracted_files(level: Level, file: LevelFile, stem: str) -> dict[str, bytes]:
    """The entity text, each lightmap as a PNG of its stored values, and each lump's bytes, by file name."""
    from ogretool.formats.images import write_image

    names = NameMaker(stem)
    files = {names.file("", ".ent"): bytes(file.raw("entities")).partition(b"\0")[0]}
    for number, page in enumerate(level.lightmaps):
        files[names.file(f"lm_{number:04d}", ".png")] = write_image(page)
    for name, lump in file.lumps.items():
        files[names.file(f"{lump.number:02d}_{name}", ".lump")] = bytes(file.raw(name))
    return files
