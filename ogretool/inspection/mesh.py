"""What is in a mesh or a skeleton, as plain data."""

from typing import Any

from ogretool.core.releases import version_of
from ogretool.formats.common.numbers import short_float
from ogretool.formats.mesh.layout import FIRST_RELEASE
from ogretool.formats.mesh.reader import read_chunks
from ogretool.geometry.vertex_cache import misses_per_triangle
from ogretool.model.mesh import OPERATION_NAMES, Bounds, Mesh, SubMesh, VertexData, triangle_count
from ogretool.model.mesh.extras import LodLevel
from ogretool.model.mesh.skeleton import Skeleton
from ogretool.model.mesh.vertex_types import VERTEX_TYPES

Data = dict[str, Any]


def summarise_mesh(mesh: Mesh, version: str | None) -> Data:
    """`version` is that of a binary mesh. As in OGRE's own tools, only indexed triangles are in `counts`."""
    vertex_sets = mesh.vertex_sets().values()
    return {
        "counts": {
            "submeshes": len(mesh.submeshes),
            "vertices": sum(vertices.count for vertices in vertex_sets),
            "triangles": sum(triangle_count(each.operation, len(each.indices)) for each in mesh.submeshes),
        },
        "oldest_ogre": _oldest_ogre(mesh, version),
        "bounds": _bounds(mesh.bounds or mesh.measure_bounds()),
        "gpu_bytes": _gpu_bytes(mesh),
        "cache_misses": misses_per_triangle([mesh.triangles_of(each) for each in mesh.submeshes]),
        "materials": list(dict.fromkeys(submesh.material for submesh in mesh.submeshes)),
        "shared_vertices": _vertices(mesh.shared_vertices),
        "submeshes": [_submesh(mesh, submesh) for submesh in mesh.submeshes],
        "lod_strategy": mesh.lod_strategy if mesh.lods else None,
        "lods": [_level_of_detail(mesh, level) for level in mesh.lods],
        "skeleton": mesh.skeleton,
        "edge_lists": len(mesh.edge_lists),
        "poses": [{"name": pose.name, "submesh": pose.submesh, "vertices": len(pose.vertices)} for pose in mesh.poses],
        "animations": [
            {
                "name": animation.name,
                "length": short_float(animation.length),
                "tracks": len(animation.tracks),
                "keys": sum(len(track.morph_keys) + len(track.pose_keys) for track in animation.tracks),
            }
            for animation in mesh.animations
        ],
    }


def _oldest_ogre(mesh: Mesh, version: str | None) -> str | None:
    """The version does not tell: OGRE 13 and 14 added vertex types and kept the number."""
    if version not in FIRST_RELEASE:
        return None
    types = {element.type for vertices in mesh.vertex_sets().values() for element in vertices.elements}
    return max([FIRST_RELEASE[version], *(VERTEX_TYPES[number].since for number in types)], key=version_of)


def _short(values: tuple[float, ...]) -> list[float]:
    return [short_float(value) for value in values]


def _bounds(bounds: Bounds) -> Data:
    return {"min": _short(bounds.minimum), "max": _short(bounds.maximum), "radius": short_float(bounds.radius)}


def _gpu_bytes(mesh: Mesh) -> int:
    """The vertex and index buffers, those of generated levels of detail and of morph keys included."""
    vertices = sum(each.count * element.size for each in mesh.vertex_sets().values() for element in each.elements)
    index_sizes = [submesh.index_bits // 8 for submesh in mesh.submeshes]
    indices = sum(len(submesh.indices) * size for submesh, size in zip(mesh.submeshes, index_sizes, strict=True))
    lod_buffers = {
        id(part.buffer): len(part.buffer) * size
        for level in mesh.lods
        for part, size in zip(level.submeshes, index_sizes, strict=False)
    }
    keys = [key for animation in mesh.animations for track in animation.tracks for key in track.morph_keys]
    morphs = sum(rows.nbytes for key in keys for rows in (key.positions, key.normals) if rows is not None)
    return vertices + indices + sum(lod_buffers.values()) + morphs


def _vertices(vertices: VertexData | None) -> Data | None:
    if vertices is None:
        return None
    layout = []
    for source, elements in vertices.buffers().items():
        offset = 0
        for element in elements:
            kind = VERTEX_TYPES[element.type].name
            layout.append({"element": element.label, "type": kind, "source": source, "offset": offset})
            offset += element.size
    size = sum(element.size for element in vertices.elements)
    return {"count": vertices.count, "bytes_each": size, "layout": layout, "bone_weights": len(vertices.weights)}


def _submesh(mesh: Mesh, submesh: SubMesh) -> Data:
    return {
        "name": submesh.name,
        "material": submesh.material,
        "operation": OPERATION_NAMES[submesh.operation],
        "triangles": triangle_count(submesh.operation, mesh.index_count(submesh)),
        "indices": len(submesh.indices),
        "index_bits": submesh.index_bits,
        "vertices": _vertices(submesh.vertices),
    }


def _level_of_detail(mesh: Mesh, level: LodLevel) -> Data:
    pairs = zip(mesh.submeshes, level.submeshes, strict=False)
    triangles = sum(triangle_count(submesh.operation, part.count) for submesh, part in pairs)
    return {"value": short_float(level.value), "mesh": level.mesh, "triangles": None if level.mesh else triangles}


def chunk_tree(data: bytes, depth: int | None = None, limit: int | None = None) -> Data:
    """A binary mesh's chunks in the order of the file. A run of small chunks, such as bone weights, is one entry."""
    chunks = [chunk for chunk in read_chunks(data) if depth is None or chunk.depth <= depth]
    listed = [
        {
            "id": f"{chunk.kind:04X}",
            "name": chunk.name,
            "depth": chunk.depth,
            "offset": chunk.offset,
            "bytes": chunk.size,
            "stated_bytes": chunk.stated_size,
            "count": chunk.count,
        }
        for chunk in chunks[:limit]
    ]
    return {"chunks": listed, "omitted": len(chunks) - len(listed)}


def summarise_skeleton(skeleton: Skeleton) -> Data:
    return {
        "counts": {"bones": len(skeleton.bones), "animations": len(skeleton.animations)},
        "blend_mode": skeleton.blend_mode,
        "bones": [
            {
                "handle": bone.handle,
                "name": bone.name,
                "parent": bone.parent,
                "position": _short(bone.rest.position),
                "rotation": _short(bone.rest.rotation),
                "scale": _short(bone.rest.scale),
            }
            for _, bone in sorted(skeleton.bones.items())
        ],
        "animations": [
            {
                "name": each.name,
                "length": short_float(each.length),
                "tracks": len(each.tracks),
                "keys": each.key_count,
                "base": each.base and {"animation": each.base[0] or each.name, "time": short_float(each.base[1])},
            }
            for each in skeleton.animations
        ],
        "links": [link.skeleton for link in skeleton.links],
        "link_scales": [short_float(link.scale) for link in skeleton.links],
    }
