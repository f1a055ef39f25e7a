"""The level as a whole: its version, its sizes, and what the compiler's later stages should have added."""

import math
from collections.abc import Iterator

import numpy as np

from ogretool.checks.level import rules
from ogretool.checks.level.subject import Subject
from ogretool.core.findings import Finding
from ogretool.formats.bsp.odd_faces import foreign_faces
from ogretool.model.level import Level
from ogretool.model.level.hunk import DEFAULT_MEGABYTES, hunk_megabytes
from ogretool.model.level.queries import LevelQueries

_MOST_SAFE_MODELS, _MOST_FOGS, _MOST_AREAS = 254, 31, 256
_GRID_CELL = (64.0, 64.0, 128.0)
_TOOL_RECORDS = {
    "brushes": 32_768,
    "vertices": 524_288,
    **dict.fromkeys(("planes", "brush_sides", "nodes", "leaves", "faces"), 131_072),
}
_TOOL_BYTES = {"entities": 256 << 10, "lightmaps": 8 << 20, "visibility": 2 << 20}


def check_version(subject: Subject) -> Iterator[Finding]:
    game, file = subject.game, subject.file
    if file and str(file.dialect) not in game.formats:
        message = f"it is {file.dialect}, and {game.title} loads only {', '.join(game.formats)}"
        yield rules.VERSION.found(message, offset=4)
    if not game.is_ioquake3:
        message = f"it is judged as a level of {game.title}, because {subject.resources.game.reason}"
        yield rules.OTHER_GAME.found(f"{message}; the checks that need ioquake3's rules are left out")
    elif file and subject.is_quake_3:
        types = file.records("faces")["type"]
        yield from subject.at_first(rules.BAD_FACE, "faces", foreign_faces(file), "its type is {}, not 1 to 4", types)


def check_counts(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    models, most_models = len(level.models), subject.game.most_models
    limits = []
    if most_models and models > most_models:
        limits.append((rules.TOO_MANY_MODELS, most_models, "models", models, "models"))
    elif subject.is_quake_3:
        limits.append((rules.RESERVED_MODEL, _MOST_SAFE_MODELS, "models", models, "models"))
    if subject.is_quake_3:
        limits.append((rules.TOO_MANY_FOGS, _MOST_FOGS, "fogs", len(level.fogs), "fogs"))
        limits.append((rules.TOO_MANY_AREAS, _MOST_AREAS, "leaves", int(level.leaves["area"].max()) + 1, "areas"))
    for rule, most, lump, count, noun in limits:
        if count > most:
            yield subject.at_lump(rule, lump, f"there are {count:,} {noun}, and the limit is {most}")


def check_sizes(subject: Subject) -> Iterator[Finding]:
    file = subject.file
    if file is None or not subject.is_quake_3:
        return
    for name, most in (_TOOL_RECORDS | _TOOL_BYTES).items():
        size, unit = (file.lumps[name].size, "bytes") if name in _TOOL_BYTES else (file.lumps[name].count, "records")
        if size > most:
            yield subject.at_lump(rules.OVER_TOOL_LIMIT, name, f"it has {size:,} {unit}; the old tools take {most:,}")
    if (needed := hunk_megabytes(subject.level)) > DEFAULT_MEGABYTES:
        yield rules.MEMORY.found(f"loading it takes about {needed} MB, and the default is {DEFAULT_MEGABYTES}")


def check_visibility(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    if not len(level.visibility):
        outside = level.models["max"][0] + np.array([1.0, 1.0, 1.0])
        leaks = level.leaves["cluster"][LevelQueries(level).leaf_at(outside)] >= 0
        cause = "the level is open to the outside" if leaks else "the vis stage was not run"
        yield subject.at_lump(rules.LEAKED, "visibility", f"there is no visibility data: {cause}")
    no_area = (level.leaves["cluster"] >= 0) & (level.leaves["area"] < 0)
    yield from subject.at_first(rules.LEAF_WITHOUT_AREA, "leaves", no_area, "the leaf is open, but in no area")


def check_light(subject: Subject) -> Iterator[Finding]:
    level = subject.level
    if not level.lightmaps and not len(level.light_grid):
        yield subject.at_lump(rules.UNLIT, "lightmaps", "there are no lightmaps and no light grid")
    elif len(level.light_grid) != (needed := _grid_points(level)):
        message = f"it has {len(level.light_grid):,} points, but the world's box needs {needed:,}"
        yield subject.at_lump(rules.LIGHT_GRID_SIZE, "light_grid", message)
    if subject.is_quake_3 and (subject.file.lumps["lightmaps"].count if subject.file else len(level.lightmaps)) == 1:
        yield subject.at_lump(rules.ONE_LIGHTMAP, "lightmaps", "there is one page, and the renderer reads two")


def _grid_points(level: Level) -> int:
    cell = level.entities[0].vector("gridsize", _GRID_CELL) if level.entities else _GRID_CELL
    sizes = [size if size > 0 else default for size, default in zip(cell, _GRID_CELL, strict=True)]
    spans = zip(level.models["min"][0].tolist(), level.models["max"][0].tolist(), sizes, strict=True)
    return math.prod(max(math.floor(high / size) - math.ceil(low / size) + 1, 0) for low, high, size in spans)


def check_plane_pairs(subject: Subject) -> Iterator[Finding]:
    planes = subject.level.planes
    values = np.column_stack([planes["normal"], planes["distance"]]).astype(np.float64)
    partners = np.minimum(np.arange(len(values)) ^ 1, len(values) - 1)
    unpaired = (np.abs(values + values[partners]) > 0.01).any(axis=1)
    yield from subject.at_first(rules.UNPAIRED_PLANES, "planes", unpaired, "its reverse is not next to it")


CHECKS = (check_version, check_counts, check_sizes, check_visibility, check_light, check_plane_pairs)
