"""Faces of types that Quake 3 lacks: FTE's patches with fixed steps are read, and unknown ones are emptied."""

import numpy as np

from ogretool.core.findings import Finding, Report, counted, examples
from ogretool.core.limits import check_limit
from ogretool.formats.bsp.header import QUAKE_3, LevelFile
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level
from ogretool.model.level.patches import straight_net
from ogretool.model.level.records import FaceType

UNKNOWN_FACE = "level/unknown-face"
FIXED_PATCH = 256


def foreign_faces(file: LevelFile) -> Array:
    """For each face, whether its type is none of its file's own."""
    types = file.records("faces")["type"]
    foreign: Array = (types < 1) | (types > (FaceType.FLARE if file.dialect is QUAKE_3 else FaceType.FOLIAGE))
    return foreign


def settle_odd_faces(level: Level, file: LevelFile) -> None:
    foreign = foreign_faces(file)
    if not foreign.any():
        return
    faces = level.faces = level.faces.copy()
    is_fixed = faces["type"] == FIXED_PATCH
    faces["type"][foreign] = np.where(is_fixed[foreign], FaceType.PATCH, FaceType.MESH)
    faces["index_count"][foreign] = faces["vertex_count"][foreign & ~is_fixed] = 0
    if is_fixed.any():
        level.patch_steps = np.where(is_fixed[:, None], faces["patch_size"] >> 16 & 0xFFFF, 0)
        faces["patch_size"][is_fixed] &= 0xFFFF
        _straighten(level, level.patch_steps, np.flatnonzero(is_fixed & ~level.patch_steps.all(axis=1)))


def _straighten(level: Level, steps: Array, patches: Array) -> None:
    """A patch with no steps joins its control points by straight lines. It becomes the curve that does so."""
    check_limit("triangles", 8 * int(level.faces["vertex_count"][patches].sum(dtype=np.int64)), "patch triangles")
    vertices, first = [level.vertices], len(level.vertices)
    for face in patches.tolist():
        record = level.faces[face]
        (width, height), start = record["patch_size"].tolist(), int(record["first_vertex"])
        if min(width, height) < 2 or not 0 <= start <= len(level.vertices) - width * height:
            continue  # the check of the level's integrity says so
        if width * height <= record["vertex_count"]:
            vertices.append(straight_net(level, face))
            record["patch_size"], steps[face] = (2 * width - 1, 2 * height - 1), 1
            record["first_vertex"], record["vertex_count"] = first, len(vertices[-1])
            first += len(vertices[-1])
    level.vertices = np.concatenate(vertices)


def report_unknown_faces(file: LevelFile, report: Report) -> None:
    records = file.records("faces")
    unknown = np.flatnonzero(foreign_faces(file) & (records["type"] != FIXED_PATCH))
    if len(unknown):
        types = examples(np.unique(records["type"][unknown]))
        message = f"{counted(len(unknown), 'face is', 'faces are')} of an unknown type ({types}), and skipped"
        offset, where = file.lumps["faces"].offset_of(int(unknown[0])), f"faces[{unknown[0]}]"
        said = Finding(UNKNOWN_FACE, "warning", message, report.path, None, offset, where)
        report.findings.append(said)
        report.pass_over("face", where, records[unknown].tobytes(), offset=offset, said=said)
