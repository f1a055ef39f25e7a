"""Bytes to a `Level`."""

from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted, examples
from ogretool.core.limits import check_limit
from ogretool.formats.bsp import raven
from ogretool.formats.bsp.entities import parse_entities
from ogretool.formats.bsp.header import LUMP_NAMES, QUAKE_3, LevelFile, read_header
from ogretool.formats.bsp.integrity import BAD_VISIBILITY, check_indices, check_integrity
from ogretool.formats.bsp.odd_faces import report_unknown_faces, settle_odd_faces
from ogretool.formats.context import ReadContext
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level
from ogretool.model.level.records import VERTEX_LIT, FaceType

MISSING_LIGHTMAP, BAD_FOG = "level/missing-lightmap", "level/bad-fog"

_IMAGE_SUFFIXES = (".tga", ".jpg", ".jpeg", ".png", ".pcx", ".bmp", ".webp")


def read(data: bytes, context: ReadContext) -> Level:
    file = read_header(data)
    context.version = str(file.dialect)
    level = decode_lumps(file)
    check_integrity(level, file)
    report_unknown_faces(file, context.report)
    if not level.lightmaps:
        level.lightmaps = _external_lightmaps(int(level.faces["lightmap"].max(initial=-1)) + 1, context)
    mend_references(level, file, context.report)
    return level


def decode_lumps(file: LevelFile) -> Level:
    """Every lump in Quake 3's layout. Nothing between lumps is checked."""
    lumps: dict[str, Any] = {name: file.records(name) for name in LUMP_NAMES}
    if file.dialect.has_styles:
        for name in ("brush_sides", "vertices", "faces", "light_grid"):
            lumps[name] = raven.first_style(lumps[name], QUAKE_3.records[name])
        if file.lumps["grid_indices"].size:
            check_indices(file, "grid_indices", file.records("grid_indices"), "light_grid")
            lumps["light_grid"] = lumps["light_grid"][file.records("grid_indices")]
        if raven.has_raven_flags(lumps["shaders"]):
            lumps["shaders"] = raven.with_quake_flags(lumps["shaders"])
    text = bytes(file.raw("entities"))
    lumps["entities"] = parse_entities(text, file.lumps["entities"].offset)
    lumps["faces"] = _without_unread_ranges(lumps["faces"])
    lumps["lightmaps"] = list(lumps["lightmaps"])
    lumps["visibility"] = visibility_rows(file)
    level = Level(**lumps, entity_text=text, stored=file.data)
    settle_odd_faces(level, file)
    return level


def _without_unread_ranges(faces: Array) -> Array:
    """No engine reads a patch's indices or a flare's vertices, and some compilers leave nonsense there."""
    is_flare = faces["type"] == FaceType.FLARE
    has_no_indices = is_flare | (faces["type"] == FaceType.PATCH)
    if faces["index_count"][has_no_indices].any() or faces["vertex_count"][is_flare].any():
        faces = faces.copy()
        faces["index_count"][has_no_indices] = faces["vertex_count"][is_flare] = 0
    return faces


def visibility_rows(file: LevelFile) -> Array:
    lump, content = file.lumps["visibility"], file.records("visibility")

    def fault(message: str, record: int = 0) -> AssetError:
        return AssetError(message, offset=lump.offset, where=f"visibility[{record}]", rule=BAD_VISIBILITY)

    if 0 < len(content) < 8:
        raise fault(f"the lump has {len(content)} bytes, too few for its two counts")
    clusters, row_bytes = content[:8].view("<i4").tolist() or (0, 0)
    if clusters == 0:
        return np.zeros((0, 0), np.uint8)
    if clusters < 0 or row_bytes * 8 < clusters:
        raise fault(f"rows of {row_bytes:,} bytes cannot hold a bit for each of {clusters:,} clusters")
    rows = (len(content) - 8) // row_bytes
    if rows < clusters:
        raise fault(f"the lump is short: it has {rows:,} of its {clusters:,} rows of {row_bytes:,} bytes", rows)
    return content[8 : 8 + clusters * row_bytes].reshape(clusters, row_bytes)


def external_lightmap_name(map_name: str, page: int, suffix: str = ".tga") -> str:
    """Relative to the folder of the level."""
    return f"{map_name}/lm_{page:04d}{suffix}"


def _external_lightmaps(used: int, context: ReadContext) -> list[Array]:
    """The pages up to the first that is missing. One more than is used may be the last deluxemap."""
    map_name = PurePosixPath(context.path).stem
    _, is_in_maps, below = f"/{context.path}".lower().rpartition("/maps/")
    own_folder = "maps/" + (below[: below.rfind("/") + 1] if is_in_maps else "")
    pages: list[Array] = []
    pixels = 0
    for page in range(used + used % 2):
        names = (external_lightmap_name(map_name, page, suffix) for suffix in _IMAGE_SUFFIXES)
        paths = (folder + name for name in names for folder in (own_folder, "maps/", ""))
        found = next(((data, path) for path in paths if (data := context.open_path(path)) is not None), None)
        if found is None:
            break
        from ogretool.formats.images import read_image

        pages.append(read_image(*found)[..., :3])
        pixels += pages[-1].size // 3
        check_limit("file_bytes", pixels * 4, "bytes of decoded lightmaps")
    return pages


def mend_references(level: Level, file: LevelFile, report: Report) -> None:
    """Give the references that an engine survives the value that it falls back on."""
    faces, fogs = level.faces, level.fogs
    no_page = (faces["lightmap"] >= len(level.lightmaps)) | (faces["lightmap"] < VERTEX_LIT)
    no_fog = (faces["fog"] >= len(fogs)) | (faces["fog"] < -1)
    if no_page.any() or no_fog.any():
        level.faces = faces.copy()
        level.faces["lightmap"][no_page] = VERTEX_LIT
        level.faces["fog"][no_fog] = -1
    bounded = fogs["brush"] >= 0
    side_counts = np.zeros(len(fogs), np.int32)
    side_counts[bounded] = level.brushes["side_count"][fogs["brush"][bounded]]
    no_side = (fogs["visible_side"] >= side_counts) | (fogs["visible_side"] < -1)
    if no_side.any():
        level.fogs = fogs.copy()
        level.fogs["visible_side"][no_side] = -1

    def say(rule: str, name: str, column: str, faults: Array, message: str) -> None:
        records = np.flatnonzero(faults)
        if len(records):
            values = examples(np.unique((faces if name == "faces" else fogs)[column][records]))
            text = f"{message} ({values}), in {counted(len(records), name.removesuffix('s'))}"
            first = int(records[0])
            report.add("warning", rule, text, offset=file.lumps[name].offset_of(first), where=f"{name}[{first}]")

    drawn = faces["type"] != FaceType.FLARE
    missing = no_page & drawn & (faces["lightmap"] >= 0)
    say(MISSING_LIGHTMAP, "faces", "lightmap", missing, "vertex colours stand in for a missing lightmap page")
    say(BAD_FOG, "faces", "fog", no_fog & drawn & (len(fogs) > 0), "the fog does not exist")
    say(BAD_FOG, "fogs", "visible_side", no_side & bounded, "the visible side is not one of the brush's")
