"""A `Level` to bytes. One that was read keeps its file's version and layout, and each lump that has not changed."""

import struct

import numpy as np

from ogretool.core.findings import Report, counted
from ogretool.formats.bsp.entities import format_entities, parse_entities
from ogretool.formats.bsp.header import LUMP_NAMES, QUAKE_3, Dialect, LevelFile, join_lumps, read_header
from ogretool.formats.bsp.leftovers import styled_faces, trailer_of
from ogretool.formats.bsp.odd_faces import foreign_faces
from ogretool.formats.bsp.reader import decode_lumps, external_lightmap_name, mend_references
from ogretool.formats.context import WriteContext
from ogretool.model.level import Level
from ogretool.model.level.records import FaceType

_STYLED_LUMPS = {"shaders", "brush_sides", "vertices", "faces", "light_grid"}


def write(level: Level, context: WriteContext) -> bytes:
    if level.stored is None:
        return join_lumps(QUAKE_3, _quake_3_lumps(level, context))
    file = read_header(level.stored)
    changed = _changed_lumps(level, file)
    has_lightmaps_beside = bool(level.lightmaps) and not file.lumps["lightmaps"].count
    is_plain = file.dialect is QUAKE_3 and not has_lightmaps_beside and not foreign_faces(file).any()
    if context.options.bsp_version == 46 and not is_plain:
        return _as_quake_3(level, file, context)
    if file.dialect.has_styles and changed & _STYLED_LUMPS:
        context.report.loss(f"an edited {file.dialect} level is written as {QUAKE_3}")
        return _as_quake_3(level, file, context)
    if has_lightmaps_beside:
        _write_lightmaps_beside(level, context)
        changed.discard("lightmaps")
    if changed & {"faces", "vertices"} and foreign_faces(file).any():
        context.report.loss("an edited level has plain patches for fixed ones, and empty faces for unknown ones")
        changed |= {"faces", "vertices"}
    if not changed:
        return file.data
    lumps = {name: bytes(file.raw(name)) for name in _file_order(file)}
    lumps |= {name: _encode_lump(level, name, file.dialect, context) for name in changed}
    _say_trailer_lost(file, context.report)
    return join_lumps(file.dialect, lumps, file.marker)


def _changed_lumps(level: Level, file: LevelFile) -> set[str]:
    original = decode_lumps(file)
    original.lightmaps = original.lightmaps or level.lightmaps
    mend_references(original, file, Report())
    changed = {name for name in LUMP_NAMES if _content(level, name) != _content(original, name)}
    return changed if level.entity_text in (None, original.entity_text) else changed | {"entities"}


def _content(level: Level, name: str) -> object:
    """A lump in a form that compares bit for bit, NaN included."""
    if name == "entities":
        return level.entities
    arrays = level.lightmaps if name == "lightmaps" else [getattr(level, name)]
    return [(array.shape, array.tobytes()) for array in arrays]


def _file_order(file: LevelFile) -> list[str]:
    return sorted(file.lumps, key=lambda name: (file.lumps[name].offset, file.lumps[name].size))


def _quake_3_lumps(level: Level, context: WriteContext) -> dict[str, bytes]:
    return {name: _encode_lump(level, name, QUAKE_3, context) for name in LUMP_NAMES}


def _encode_lump(level: Level, name: str, dialect: Dialect, context: WriteContext) -> bytes:
    if name == "entities":
        text = level.entity_text
        if text is None or parse_entities(text) != level.entities:
            text = format_entities(level.entities)
        return text if b"\0" in text else text + b"\0"
    if name == "visibility":
        rows = np.asarray(level.visibility, np.uint8)
        return struct.pack("<ii", *rows.shape) + rows.tobytes() if len(rows) else b""
    if name == "lightmaps":
        if all(page.shape == dialect.records[name].shape for page in level.lightmaps):
            return np.asarray(level.lightmaps, np.uint8).tobytes()
        _write_lightmaps_beside(level, context)
        return b""
    return np.asarray(getattr(level, name), dialect.records[name]).tobytes()


def _write_lightmaps_beside(level: Level, context: WriteContext) -> None:
    from ogretool.formats.images import write_image

    for number, page in enumerate(level.lightmaps):
        context.side_files[external_lightmap_name(context.names.stem, number)] = write_image(page, "TGA")


def _as_quake_3(level: Level, file: LevelFile, context: WriteContext) -> bytes:
    report = context.report
    lumps = _quake_3_lumps(level, context)
    if "advertisements" in file.lumps and (count := file.lumps["advertisements"].count):
        report.loss(f"{QUAKE_3} has no advertisements: {count:,} left out")
    if file.dialect.has_styles and (count := styled_faces(file)):
        report.loss(f"{QUAKE_3} has one light style: the others of {counted(count, 'face')} are left out")
    foliage = level.faces["type"] == FaceType.FOLIAGE
    if foliage.any():
        faces = level.faces.copy()
        faces["type"][foliage] = FaceType.MESH
        faces["vertex_count"][foliage] = faces["index_count"][foliage] = 0
        lumps["faces"] = faces.tobytes()
        report.loss(f"{QUAKE_3} has no foliage: {counted(int(foliage.sum()), 'face')} left empty")
    _say_trailer_lost(file, report)
    return join_lumps(QUAKE_3, {name: lumps[name] for name in _file_order(file) if name in lumps}, file.marker)


def _say_trailer_lost(file: LevelFile, report: Report) -> None:
    """It may hold offsets, which no longer apply."""
    if trailer := trailer_of(file):
        report.loss(f"{counted(len(trailer), 'byte')} after the last lump are left out")
