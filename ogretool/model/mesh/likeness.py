"""Which vertices look alike and move alike."""

import math

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import sums
from ogretool.geometry.welding import subdivide
from ogretool.model.mesh import DIRECTIONS, Mesh, Semantic, VertexData
from ogretool.model.mesh.renumbering import Owner

_WIDTH = 8
_SWING = 0.03
"""How far apart two bones are taken to carry a vertex, as a share of the mesh's size."""
_SAME_MOTION = 1e-6
_SAME_DIRECTION = 1e-3
_SAME_VALUE = 1e-5


def size_of(mesh: Mesh) -> float:
    """The diagonal of its box; never zero."""
    bounds = mesh.measure_bounds()
    return math.dist(bounds.minimum, bounds.maximum) or 1.0


def motions(mesh: Mesh) -> dict[Owner, Array]:
    """For each owner whose vertices move, a row for each: two rows differ by about as much as animation parts them.

    Bone weights, poses and morph keys make hundreds of columns. A fixed random projection onto a few keeps distances
    nearly as they are. Lengths are shares of the mesh's size.
    """
    vertex_sets = mesh.vertex_sets()
    rows: dict[Owner, Array] = {}
    if not (mesh.poses or mesh.animations or any(len(each.weights) for each in vertex_sets.values())):
        return rows
    size = size_of(mesh)
    random = np.random.RandomState(0)  # the one generator whose numbers never change

    def add(owner: Owner, vertices: Array | slice, columns: Array | None, scale: float) -> None:
        if columns is not None and owner in vertex_sets:
            projected = np.nan_to_num(columns) @ random.normal(0, scale / _WIDTH**0.5, (3, _WIDTH))
            rows.setdefault(owner, np.zeros((vertex_sets[owner].count, _WIDTH)))[vertices] += projected

    for owner, vertices in vertex_sets.items():
        if len(weights := vertices.weights):
            bones = np.random.RandomState(1).normal(0, _SWING / _WIDTH**0.5, (int(weights["bone"].max()) + 1, _WIDTH))
            pulls = bones[weights["bone"]] * np.nan_to_num(weights["weight"])[:, None]
            rows[owner] = sums(weights["vertex"], pulls, vertices.count)
    for pose in mesh.poses:
        add(pose.submesh, pose.vertices, pose.offsets, 1 / size)
    for track in (track for animation in mesh.animations for track in animation.tracks):
        for key in track.morph_keys:
            offsets = key.positions - vertex_sets[track.submesh].positions
            add(track.submesh, slice(None), offsets, 1 / size / len(track.morph_keys) ** 0.5)
    return rows


def by_motion(labels: Array, motion: Array | None) -> Array:
    """Finer labels, which part the vertices that animation parts."""
    return labels if motion is None else subdivide(labels, motion, _SAME_MOTION)


def by_surface(labels: Array, vertices: VertexData) -> Array:
    """Finer labels, which part vertices by their UVs, colours and all else but position and directions."""
    for element in vertices.elements:
        if element.semantic not in (Semantic.POSITION, *DIRECTIONS):
            labels = subdivide(labels, element.floats(), _SAME_VALUE)
    return labels


def by_directions(labels: Array, vertices: VertexData, tolerance: float = _SAME_DIRECTION) -> Array:
    """Finer labels, which part vertices by their normals, tangents and binormals."""
    for element in vertices.elements:
        if element.semantic in DIRECTIONS:
            labels = subdivide(labels, element.floats(), tolerance)
    return labels
