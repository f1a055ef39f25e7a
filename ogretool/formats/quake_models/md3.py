"""MD3, Quake 3's own model format. Its first frame is the mesh."""

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.common.binary import BinaryReader
from ogretool.formats.context import ReadContext
from ogretool.formats.quake_models.skins import Skins
from ogretool.geometry.arrays import Array, level_to_scene_axes
from ogretool.model.level import record_name
from ogretool.model.mesh import Mesh, SubMesh, VertexData

_VERSION = 15
_TAG_BYTES = 112
_STEPS_A_UNIT = 64
_VERTEX = np.dtype([("position", "i2", 3), ("polar", "u1"), ("azimuth", "u1")])
_SHADER = np.dtype([("name", "S64"), ("number", "i4")])
_SURFACE_HEADER = 108


def read(data: bytes, context: ReadContext) -> Mesh:
    reader = BinaryReader(data)
    magic, version, frames, tags, surfaces, tags_at, surfaces_at = reader.unpack("4si68x3I8x2I4x", "the header")
    if magic != b"IDP3":
        raise reader.error(f"an MD3 starts with IDP3, and this with {magic!r}", 0)
    if version != _VERSION:
        raise reader.error(f"the version is {version}, and Quake 3 reads only {_VERSION}", 4)
    context.version = str(version)
    if tags:
        content = BinaryReader(data, tags_at).take(frames * tags * _TAG_BYTES, "the tags")
        context.report.pass_over(("set of tags", "sets of tags"), f"({tags})", content, offset=tags_at)

    mesh, skins, reader.offset = Mesh(), Skins(context), surfaces_at
    for number in range(surfaces):
        reader.where = f"surface {number}"
        mesh.submeshes += _surface(reader, skins, context)
        check_limit("objects", 64 * number, "surfaces (times 64)", offset=reader.offset)
    if not mesh.submeshes:
        raise reader.error("it has no triangles" + ", only tags that hold other models" * bool(tags), surfaces_at)
    check_limit("triangles", sum(len(each.indices) for each in mesh.submeshes) // 3, "triangles")
    return mesh


def _surface(reader: BinaryReader, skins: Skins, context: ReadContext) -> list[SubMesh]:
    """Leaves the reader at the next."""
    start = reader.offset
    name, frames, shader_count, count, triangle_count, *offsets, size = reader.unpack("4x64s4x9I", "a surface's header")
    if size < _SURFACE_HEADER + 12 * triangle_count + (8 + 8 * frames) * count or not frames:
        raise reader.error(f"its size of {size:,} bytes does not fit its {frames:,} frames and other counts", start)
    triangles_at, shaders_at, uvs_at, vertices_at = (start + offset for offset in offsets)

    def array(at: int, dtype: np.dtype[np.generic] | str, length: int, what: str) -> Array:
        reader.offset = at
        return reader.array(dtype, length, what)

    triangles = array(triangles_at, "u4", 3 * triangle_count, "the triangles")
    if len(wrong := np.flatnonzero(triangles >= count)):
        message = f"a triangle names vertex {triangles[wrong[0]]:,}, and there are {count:,}"
        raise reader.error(message, triangles_at + 4 * int(wrong[0]))
    # Some exporters leave a NUL for the m of "models".
    stored = array(shaders_at, _SHADER, shader_count, "the shaders")["name"].tolist()
    shaders = [record_name(b"m" + each[1:] if each.startswith(b"\0odels/") else each) for each in stored]
    uvs = array(uvs_at, "f4", 2 * count, "the texture coordinates").reshape(-1, 2)
    vertices = array(vertices_at, _VERTEX, frames * count, "the vertices")
    where, reader.offset = f"of {reader.where}", start + size
    if frames > 1:
        context.report.pass_over("vertex animation", where, vertices[count:].tobytes(), offset=vertices_at)
    if shaders[1:]:
        context.report.pass_over(("set of other skins", "sets of other skins"), where, shaders[1:], offset=shaders_at)
    if not triangle_count:
        return []

    vertices = vertices[:count]
    polar, azimuth = (vertices[angle] * (2 * np.pi / 256) for angle in ("polar", "azimuth"))
    normals = np.column_stack([np.cos(azimuth) * np.sin(polar), np.sin(azimuth) * np.sin(polar), np.cos(polar)])
    data = VertexData.from_arrays(
        level_to_scene_axes(vertices["position"] / _STEPS_A_UNIT), normals=level_to_scene_axes(normals), uvs=[uvs]
    )
    indices = triangles.reshape(-1, 3)[:, [0, 2, 1]].ravel().astype(data.index_type)
    return [SubMesh(skins.material(shaders[0] if shaders else ""), data, indices, name=record_name(name) or None)]
