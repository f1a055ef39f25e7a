"""Cuts faces into smaller ones."""

from dataclasses import replace

import numpy as np

from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.model.level import Level


def with_split_faces(level: Level, most_triangles: Array) -> Level:
    """Each face with a limit above 0 becomes faces of at most that many triangles, with vertices of their own."""
    triangles = level.faces["index_count"] // 3
    pieces = np.where(most_triangles > 0, -(-triangles // np.maximum(most_triangles, 1)), 1).clip(min=1)
    faces, firsts = level.faces.repeat(pieces), np.append(starts_of(pieces), pieces.sum())
    vertices, indices = [level.vertices], [level.indices]
    vertex_count, index_count = len(level.vertices), len(level.indices)
    for face in np.flatnonzero((most_triangles > 0) & (triangles > 0)).tolist():
        corners, most = level.face_triangles(np.array([face]))[0], most_triangles[face]
        for piece, record in enumerate(faces[firsts[face] : firsts[face + 1]]):
            used, local = np.unique(corners[piece * most :][:most].ravel(), return_inverse=True)
            record["first_vertex"], record["vertex_count"] = vertex_count, len(used)
            record["first_index"], record["index_count"] = index_count, len(local)
            vertices.append(level.vertices[used])
            indices.append(local.astype("<i4"))
            vertex_count, index_count = vertex_count + len(used), index_count + len(local)
    listed = pieces[level.leaf_faces]
    return replace(
        level,
        faces=faces,
        vertices=np.concatenate(vertices),
        indices=np.concatenate(indices),
        models=_with_moved_ranges(level.models, firsts),
        leaves=_with_moved_ranges(level.leaves, np.append(starts_of(listed), listed.sum())),
        leaf_faces=expand_ranges(firsts[level.leaf_faces], listed).astype("<i4"),
        patch_steps=None if level.patch_steps is None else level.patch_steps.repeat(pieces, axis=0),
    )


def _with_moved_ranges(records: Array, new_places: Array) -> Array:
    moved = records.copy()
    moved["first_face"] = new_places.take(records["first_face"], mode="clip")
    moved["face_count"] = new_places.take(records["first_face"] + records["face_count"], mode="clip")
    moved["face_count"] -= moved["first_face"]
    return moved
