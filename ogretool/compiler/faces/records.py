"""Triangles to face records within the engines' limits, and the fog that each face lies in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import Array, area_normals, dot, expand_ranges, starts_of, unit_vectors
from ogretool.geometry.groups import connected, first_rows, halve, label_rows, maxima, minima, sums
from ogretool.model.level.records import FACE, VERTEX_LIT, FaceType

_POLYGON_VERTICES = 64
_MESH_VERTICES = 999
_FACE_TRIANGLES = 1999
_FLATNESS = 0.1

_SLACK = 0.25


@dataclass(frozen=True, slots=True)
class FaceSet:
    """`FACE` records, with the `VERTEX` records and the indices that their ranges point into."""

    faces: Array
    vertices: Array
    indices: Array


def triangle_faces(
    vertices: Array,
    triangles: Array,
    shader: ArrayLike,
    lightmap: ArrayLike,
    fog: ArrayLike = -1,
    groups: Array | None = None,
) -> FaceSet:
    """Gather clockwise triangles, rows of indices into `VERTEX` records, into faces.

    The other arguments have one value for all, or one a triangle. Triangles share a face if they agree in them all;
    without `groups`, those that hang together by their vertices form a group. Vertices and triangles keep their order.
    """
    if not len(triangles):
        return FaceSet(np.zeros(0, FACE), vertices[:0], np.zeros(0, np.int32))
    triangles = triangles.astype(np.int64)
    shaders, pages, fogs = (np.broadcast_to(each, len(triangles)) for each in (shader, lightmap, fog))
    if groups is None:
        groups = connected(len(vertices), triangles[:, :2].ravel(), triangles[:, 1:].ravel())[triangles[:, 0]]
    corners = vertices["position"][triangles].astype(np.float64)
    most_vertices = np.where(pages == VERTEX_LIT, _MESH_VERTICES, _POLYGON_VERTICES)
    labels = _cut_to_size(label_rows(groups, shaders, pages, fogs), triangles, corners, most_vertices)

    order = np.argsort(labels, kind="stable")
    used, slots = np.unique(labels[order, None] * len(vertices) + triangles[order], return_inverse=True)
    leaders = first_rows(labels)
    faces = np.zeros(len(leaders), FACE)
    faces["shader"], faces["lightmap"], faces["fog"] = shaders[leaders], pages[leaders], fogs[leaders]
    # ioquake3 ignores the lightmap of a mesh, so even curved surfaces are polygons when they have one.
    faces["type"] = np.where(faces["lightmap"] == VERTEX_LIT, FaceType.MESH, FaceType.POLYGON)
    faces["vertex_count"], faces["index_count"] = np.bincount(used // len(vertices)), np.bincount(labels) * 3
    faces["first_vertex"], faces["first_index"] = starts_of(faces["vertex_count"]), starts_of(faces["index_count"])
    # Both engines cull a polygon by its plane, which OGRE takes from the origin. A zero normal turns that off.
    faces["origin"] = corners[leaders, 0]
    faces["vectors"][:, 2] = _plane_normals(labels, corners, faces["origin"])
    faces["vectors"][faces["type"] == FaceType.MESH] = 0
    indices = slots.reshape(-1, 3) - faces["first_vertex"][labels[order], None]
    return FaceSet(faces, vertices[used % len(vertices)], indices.ravel().astype(np.int32))


def _cut_to_size(labels: Array, triangles: Array, corners: Array, most_vertices: Array) -> Array:
    centres, stride = corners.mean(axis=1), triangles.max() + 1
    while True:
        # Sorting is many times quicker here than `np.unique`, which hashes.
        uses = np.sort(labels[:, None] * stride + triangles, axis=None)
        vertex_counts = np.bincount(uses[np.diff(uses, prepend=-1) != 0] // stride)
        too_large = (vertex_counts > most_vertices[first_rows(labels)]) | (np.bincount(labels) > _FACE_TRIANGLES)
        if not too_large.any():
            return labels
        labels = halve(labels, too_large, centres)


def _plane_normals(labels: Array, corners: Array, origins: Array) -> Array:
    """The normal of each flat face, and zero for the others."""
    fronts = -area_normals(corners)
    normals = unit_vectors(sums(labels, fronts))
    heights = np.abs(dot(corners - origins[labels, None], normals[labels, None])).max(axis=1)
    turned_away = dot(fronts, normals[labels]) < -_FLATNESS
    normals[maxima(labels, np.where(turned_away, np.inf, heights)) > _FLATNESS] = 0
    return normals


def mark_fog(added: FaceSet, boxes: list[Array], origin: Array) -> None:
    """Give each face the fog that holds it, or failing that one that it reaches into."""
    faces = added.faces
    faces["fog"] = -1
    if not (boxes and len(faces)):
        return
    owners = np.repeat(np.arange(len(faces)), faces["vertex_count"])
    points = added.vertices["position"][expand_ranges(faces["first_vertex"], faces["vertex_count"])]
    low, high = minima(owners, points, len(faces)), maxima(owners, points, len(faces))
    flares = faces["type"] == FaceType.FLARE
    low[flares] = high[flares] = faces["origin"][flares]
    low, high = low + origin, high + origin
    for number, (least, greatest) in enumerate(boxes):
        reaches_in = (low < greatest - _SLACK) & (high > least + _SLACK)
        within = (low >= least - _SLACK) & (high <= greatest + _SLACK)
        faces["fog"][within.all(axis=1) | ((reaches_in | within).all(axis=1) & (faces["fog"] < 0))] = number
