"""The visible mesh of one of a level's models: a submesh for each material."""

from collections.abc import Sequence

import numpy as np

from ogretool.converters.level_to_scene.atlas import Atlases
from ogretool.converters.level_to_scene.materials import Look
from ogretool.geometry.arrays import Array, area_normals, level_to_scene_axes, unit_vectors
from ogretool.model.level.light import displayed_light
from ogretool.model.level.patches import Triangles
from ogretool.model.material.quake_shader import Setting
from ogretool.model.mesh import Mesh, SubMesh, VertexData

# Compilers leave garbage in the lightmap UVs of faces that have no lightmap.
_LARGEST_UV = 1e6


def build_mesh(
    triangles: Triangles, look_of_face: Array, page_of_face: Array, looks: Sequence[Look], atlases: Atlases
) -> tuple[Mesh, Array, Array]:
    """The mesh; and for each of its vertices, the level's record and the face that it belongs to."""
    order = np.argsort(look_of_face[triangles.faces], kind="stable")
    faces = triangles.faces[order]
    corners = triangles.indices[order][:, [0, 2, 1]]
    # Faces keep their own vertices: their pages differ, and the way back finds the faces by them.
    rank_of_face = np.cumsum(np.diff(faces, prepend=faces[0]) != 0)
    keys, first_use, indices = np.unique(
        rank_of_face[:, None] * len(triangles.vertices) + corners, return_index=True, return_inverse=True
    )
    indices = indices.reshape(-1, 3)
    vertices = triangles.vertices.take(keys % len(triangles.vertices))
    face_of_vertex = faces[first_use // 3]

    positions = level_to_scene_axes(vertices["position"])
    normals = _normals(level_to_scene_axes(_finite(vertices["normal"])), positions, indices)
    colours = np.column_stack([displayed_light(vertices["colour"][:, :3]), vertices["colour"][:, 3]])
    pages = page_of_face[face_of_vertex]
    uvs = [
        _finite(vertices["uv"]),
        _finite(vertices["lightmap_uv"]) * atlases.uv_scale[pages] + atlases.uv_offset[pages],
    ]

    mesh = Mesh()
    look_of_vertex, look_of_triangle = look_of_face[face_of_vertex], look_of_face[faces]
    for number in np.flatnonzero(np.bincount(look_of_triangle)).tolist():
        own = slice(*np.searchsorted(look_of_vertex, [number, number + 1]))
        drawn = slice(*np.searchsorted(look_of_triangle, [number, number + 1]))
        added = [_generated_uvs(vertices[own], source) for source in looks[number].uv_sources]
        data = VertexData.from_arrays(
            positions[own], normals=normals[own], colours=colours[own], uvs=[uv[own] for uv in uvs] + added
        )
        local = (indices[drawn] - own.start).astype(np.uint16 if data.count <= 1 << 16 else np.uint32)
        mesh.submeshes.append(SubMesh(looks[number].material.name, data, local.ravel()))
    return mesh, vertices, face_of_vertex


def _finite(values: Array) -> Array:
    return np.where(np.abs(values) <= _LARGEST_UV, values, np.float32(0))


def _generated_uvs(vertices: Array, source: Setting) -> Array:
    """The lightmap's UVs as they were before the atlas, or positions projected onto two vectors."""
    if source.kind == "lightmap":
        return _finite(vertices["lightmap_uv"])
    return _finite(vertices["position"] @ np.reshape(source.numbers, (2, 3)).T)


def _normals(stored: Array, positions: Array, indices: Array) -> Array:
    """Unit normals. A vertex that has none takes that of its triangles."""
    missing = ~stored.any(axis=1)
    if missing.any():
        sums = np.zeros(stored.shape)
        np.add.at(sums, indices, area_normals(positions[indices].astype(np.float64))[:, None])
        sums[~sums.any(axis=1), 1] = 1
        stored[missing] = unit_vectors(sums[missing])
    return unit_vectors(stored)
