"""Reads and writes levels of detail, whose layout changed in 1.41 and again in 1.100."""

import math

from ogretool.core.limits import check_limit
from ogretool.formats.common.ogre_chunks import ChunkReader, ChunkWriter
from ogretool.formats.mesh.layout import OWN_BUFFER, Id, at_least, out_of_range, read_indices
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import float32
from ogretool.model.mesh import LARGEST_SHORT_INDEX, Mesh, SubMesh
from ogretool.model.mesh.extras import LodIndices, LodLevel

NEW_STRATEGY_NAMES = {"Distance": "distance_box", "PixelCount": "pixel_count"}
OLD_STRATEGY_NAMES = {new: old for old, new in NEW_STRATEGY_NAMES.items()} | {"distance_sphere": "Distance"}
_LEAST_LEVEL_SIZE = 10


def distance_from_squared(squared: float) -> float:
    return float32(math.sqrt(squared)) if squared >= 0 else math.nan


def check_expanded_lods(mesh: Mesh) -> None:
    """Levels that share an index buffer each get a copy in XML and in old versions."""
    indices = sum(part.count for level in mesh.lods for part in level.submeshes)
    check_limit("triangles", indices // 3, "triangles in levels of detail")


def read_lods(reader: ChunkReader, mesh: Mesh) -> None:
    with reader.chunk(Id.LEVELS_OF_DETAIL) as chunk:
        if mesh.lods:
            raise reader.error("the levels of detail are repeated", chunk.offset)
        if at_least(reader.version, "1.41"):
            strategy = reader.text("the LOD strategy")
            mesh.lod_strategy = NEW_STRATEGY_NAMES.get(strategy, strategy)
        (levels,) = reader.unpack("H", "the count of levels")
        reader.expect_room((levels - 1) * _LEAST_LEVEL_SIZE)
        is_new = at_least(reader.version, "1.100")
        manual = not is_new and reader.unpack("?", "the levels of detail")[0]
        for number in range(1, levels):
            reader.where = f"LOD {number}"
            check_limit("objects", number * len(mesh.submeshes), "index lists in levels of detail", offset=chunk.offset)
            mesh.lods.append(_level(reader, mesh) if is_new else _old_level(reader, mesh, manual))


def _level(reader: ChunkReader, mesh: Mesh) -> LodLevel:
    manual = reader.comes(Id.MANUAL_LEVEL)
    with reader.chunk(Id.MANUAL_LEVEL if manual else Id.GENERATED_LEVEL):
        (value,) = reader.unpack("f", "a level of detail")
        if manual:
            return LodLevel(value, reader.text("a mesh's name"))
        return LodLevel(value, None, [_index_range(reader, mesh, number) for number in range(len(mesh.submeshes))])


def _index_range(reader: ChunkReader, mesh: Mesh, submesh: int) -> LodIndices:
    offset = reader.offset
    count, start, level = reader.unpack("3I", "a level of detail")
    if level == OWN_BUFFER:
        wide, size = reader.unpack("?I", "a level of detail")
        buffer = read_indices(reader, size, wide, mesh.vertices_of(mesh.submeshes[submesh]).count)
    elif 1 <= level <= len(mesh.lods) and mesh.lods[level - 1].mesh is None:
        buffer = mesh.lods[level - 1].submeshes[submesh].buffer
    else:
        raise out_of_range("earlier level", level, len(mesh.lods), offset + 8, reader.where)
    if count and start + count > len(buffer):
        raise out_of_range("buffer", start + count - 1, len(buffer), offset, reader.where)
    return LodIndices(buffer, start, count)


def _old_level(reader: ChunkReader, mesh: Mesh, manual: bool) -> LodLevel:
    with reader.chunk(Id.LEVEL):
        (value,) = reader.unpack("f", "a level of detail")
        level = LodLevel(value if at_least(reader.version, "1.41") else distance_from_squared(value))
        if manual:
            with reader.chunk(Id.MANUAL_LEVEL):
                level.mesh = reader.text("a mesh's name")
        for submesh in () if manual else mesh.submeshes:
            with reader.chunk(Id.GENERATED_LEVEL):
                count, wide = reader.unpack("I?", "a level of detail")
                indices = read_indices(reader, count, wide, mesh.vertices_of(submesh).count)
                level.submeshes.append(LodIndices(indices, 0, count))
    return level


def write_lods(writer: ChunkWriter, mesh: Mesh) -> None:
    is_new = at_least(writer.version, "1.100")
    with writer.chunk(Id.LEVELS_OF_DETAIL):
        if at_least(writer.version, "1.41"):
            writer.text(mesh.lod_strategy if is_new else OLD_STRATEGY_NAMES.get(mesh.lod_strategy, mesh.lod_strategy))
        writer.pack("H", len(mesh.lods) + 1)
        if is_new:
            _write_levels(writer, mesh)
        else:
            _write_old_levels(writer, mesh)


def _write_levels(writer: ChunkWriter, mesh: Mesh) -> None:
    first_users: dict[tuple[SubMesh, int], int] = {}
    for number, level in enumerate(mesh.lods, 1):
        with writer.chunk(Id.GENERATED_LEVEL if level.mesh is None else Id.MANUAL_LEVEL):
            writer.pack("f", level.value)
            if level.mesh is not None:
                writer.text(level.mesh)
            for submesh, part in zip(mesh.submeshes, level.submeshes, strict=level.mesh is None):
                first_user = first_users.setdefault((submesh, id(part.buffer)), number)
                writer.pack("3I", part.count, part.start, OWN_BUFFER if first_user == number else first_user)
                if first_user == number:
                    wide = _is_wide(submesh, part.buffer)
                    writer.pack("?I", wide, len(part.buffer))
                    writer.array(part.buffer, "<u4" if wide else "<u2")


def _write_old_levels(writer: ChunkWriter, mesh: Mesh) -> None:
    check_expanded_lods(mesh)
    writer.pack("?", mesh.lods[0].mesh is not None)
    for level in mesh.lods:
        with writer.chunk(Id.LEVEL):
            writer.pack("f", level.value if at_least(writer.version, "1.41") else float32(level.value**2))
            if level.mesh is not None:
                with writer.chunk(Id.MANUAL_LEVEL):
                    writer.text(level.mesh)
            for submesh, part in zip(mesh.submeshes, level.submeshes, strict=level.mesh is None):
                with writer.chunk(Id.GENERATED_LEVEL):
                    wide = _is_wide(submesh, part.indices)
                    writer.pack("I?", part.count, wide)
                    writer.array(part.indices, "<u4" if wide else "<u2")


def _is_wide(submesh: SubMesh, indices: Array) -> bool:
    return submesh.wide_indices or bool(indices.max(initial=0) > LARGEST_SHORT_INDEX)
