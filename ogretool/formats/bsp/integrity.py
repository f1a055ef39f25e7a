"""Proves a level safe to index and to walk. The engines check little of this, and crash or hang."""

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.core.limits import check_limit
from ogretool.formats.bsp.header import BAD_LUMP, LevelFile, header_size
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.model.level import Level
from ogretool.model.level.records import FaceType

BAD_INDEX, BAD_TREE, BAD_FACE = "level/bad-index", "level/bad-tree", "level/bad-face"
BAD_VISIBILITY, NOT_FINITE = "level/bad-visibility", "level/not-finite"

_TRIANGLES_PER_CONTROL_POINT = 128
_NEEDED = ("shaders", "planes", "nodes", "leaves", "models")
# The lump, its column, the lump that the column points into, and the lowest value allowed.
_INDICES = (
    ("nodes", "plane", "planes", 0),
    ("leaf_faces", None, "faces", 0),
    ("leaf_brushes", None, "brushes", 0),
    ("brushes", "shader", "shaders", 0),
    ("brush_sides", "plane", "planes", 0),
    ("brush_sides", "shader", "shaders", 0),
    ("faces", "shader", "shaders", 0),
    ("fogs", "brush", "brushes", -1),
)
# The lump, the X of its columns `first_X` and `X_count`, and the lump that they span.
_RANGES = (
    ("leaves", "face", "leaf_faces"),
    ("leaves", "brush", "leaf_brushes"),
    ("models", "face", "faces"),
    ("models", "brush", "brushes"),
    ("brushes", "side", "brush_sides"),
    ("faces", "vertex", "vertices"),
    ("faces", "index", "indices"),
)
_FINITE = (("planes", "normal"), ("planes", "distance"), ("models", "min"), ("models", "max"), ("vertices", "position"))


def check_integrity(level: Level, file: LevelFile) -> None:
    for name in _NEEDED:
        if not file.lumps[name].count:
            message = "the lump is empty, and a level needs at least one record in it"
            raise AssetError(message, offset=header_size(file.lumps[name].number), where=name, rule=BAD_LUMP)
    for name, column, target, lowest in _INDICES:
        values = getattr(level, name)[column] if column else getattr(level, name)
        check_indices(file, name, values, target, lowest)
    for name, item, target in _RANGES:
        _check_ranges(level, file, name, item, target)
    for name, column in _FINITE:
        values = getattr(level, name)[column]
        if (bad := _first(~np.isfinite(values))) is not None:
            raise file.lumps[name].error(bad, f"its {column} is not finite: {values[bad]}", NOT_FINITE)
    _check_tree(level, file)
    _check_clusters(level, file)
    _check_faces(level, file)
    _check_triangles(level, file)


def _first(faults: Array) -> int | None:
    """The first record with a fault in any of its values."""
    return int(np.nonzero(faults)[0][0]) if faults.any() else None


def check_indices(file: LevelFile, name: str, values: Array, target: str, lowest: int = 0) -> None:
    count = file.lumps[target].count
    if (bad := _first((values < lowest) | (values >= count))) is not None:
        message = f"it names {target}[{values[bad]}], but that lump has {counted(count, 'record')}"
        raise file.lumps[name].error(bad, message, BAD_INDEX)


def _check_ranges(level: Level, file: LevelFile, name: str, item: str, target: str) -> None:
    records = getattr(level, name)
    firsts, counts = records[f"first_{item}"].astype(np.int64), records[f"{item}_count"].astype(np.int64)
    size = len(getattr(level, target))
    if (bad := _first((counts < 0) | ((counts > 0) & ((firsts < 0) | (firsts + counts > size))))) is not None:
        message = (
            f"it takes {counts[bad]:,} from {target}[{firsts[bad]}] on, but that lump has {counted(size, 'record')}"
        )
        raise file.lumps[name].error(bad, message, BAD_INDEX)
    # Ranges may overlap, so a small file can name a great deal.
    total = int(counts.sum()) // (3 if target == "indices" else 1)
    what = "triangles" if target == "indices" else f"uses of {target}"
    check_limit("triangles", total, what, offset=file.lumps[name].offset, where=name)


def _check_tree(level: Level, file: LevelFile) -> None:
    lump, children = file.lumps["nodes"], level.nodes["children"]
    check_indices(file, "nodes", children.max(axis=1).clip(min=0), "nodes")
    check_indices(file, "nodes", (~children.min(axis=1)).clip(min=0), "leaves")
    reached = np.zeros(len(children), bool)
    row, depth = np.zeros(1, np.int32), 0
    while len(row):
        reached[row] = True
        depth += 1
        check_limit("nesting", depth, "levels of nodes", offset=lump.offset_of(int(row[0])), where=f"nodes[{row[0]}]")
        below = children[row].ravel()
        order = np.argsort(below, kind="stable")
        order = order[below[order] >= 0]
        parents, row = row[order // 2], below[order]
        if (bad := _first(reached[row] | (np.diff(row, prepend=-1) == 0))) is not None:
            message = f"its child nodes[{row[bad]}] is already in the tree, which so has a cycle or a shared branch"
            raise lump.error(int(parents[bad]), message, BAD_TREE)


def _check_clusters(level: Level, file: LevelFile) -> None:
    clusters, rows = level.leaves["cluster"], len(level.visibility)
    if (bad := _first(clusters < -1)) is not None:
        raise file.lumps["leaves"].error(bad, f"its cluster is {clusters[bad]}, below -1", BAD_INDEX)
    if rows and (bad := _first(clusters >= rows)) is not None:
        message = f"it is in cluster {clusters[bad]}, but the visibility lump has {counted(rows, 'row')}"
        raise file.lumps["leaves"].error(bad, message, BAD_VISIBILITY)


def _check_faces(level: Level, file: LevelFile) -> None:
    lump, faces = file.lumps["faces"], level.faces
    is_patch = faces["type"] == FaceType.PATCH
    sizes = faces["patch_size"].astype(np.int64)
    if (bad := _first(is_patch & ((sizes < 3) | (sizes % 2 == 0)).any(axis=1))) is not None:
        message = f"the patch is {sizes[bad, 0]} x {sizes[bad, 1]}, but each side must be odd and at least 3"
        raise lump.error(bad, message, BAD_FACE)
    if (bad := _first(is_patch & (sizes.prod(axis=1) > faces["vertex_count"]))) is not None:
        message = f"the patch is {sizes[bad, 0]} x {sizes[bad, 1]}, but has {faces['vertex_count'][bad]} vertices"
        raise lump.error(bad, message, BAD_FACE)
    # No compiler lets patches share control points, which is how a small file could ask for vast curves.
    shared = int(faces["vertex_count"][is_patch].sum(dtype=np.int64)) - len(level.vertices)
    what = "triangles of patches that share their control points"
    check_limit("triangles", shared * _TRIANGLES_PER_CONTROL_POINT, what, offset=lump.offset, where="faces")


def _check_triangles(level: Level, file: LevelFile) -> None:
    numbers = np.flatnonzero(level.faces["index_count"])
    firsts, counts = level.faces["first_index"][numbers], level.faces["index_count"][numbers]
    # Read as unsigned, a negative index is a huge one.
    indices = level.indices[expand_ranges(firsts, counts)].view("<u4")
    highest = np.maximum.reduceat(indices, starts_of(counts))
    vertex_counts = level.faces["vertex_count"][numbers]
    if (bad := _first(highest >= vertex_counts)) is not None:
        own = level.indices[firsts[bad] :][: counts[bad]]
        place = int(own.view("<u4").argmax())
        message = f"indices[{firsts[bad] + place}] is {own[place]}, but the face has {vertex_counts[bad]} vertices"
        raise file.lumps["faces"].error(int(numbers[bad]), message, BAD_INDEX)
