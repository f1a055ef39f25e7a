"""The one way to merge, split, drop and reorder a mesh's vertices, so that all that names them stays right.

An *owner* is a key of `Mesh.vertex_sets`. Nothing here changes the mesh that it is given, and nothing here renews
edge lists: a caller ends with `edge_lists.renewed`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array, expand_ranges, starts_of, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows, sums
from ogretool.geometry.welding import best_of_groups
from ogretool.model.mesh import LARGEST_SHORT_INDEX, Mesh, Operation, SubMesh, VertexData
from ogretool.model.mesh.extras import LodIndices, LodLevel, Pose, VertexTrack

Owner = int | None
SURFACES = (Operation.TRIANGLE_LIST, Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN)


class Renumbering(NamedTuple):
    origins: Array
    """For each new vertex, the old one that it copies."""
    successors: Array
    """For each old vertex, the new one that is drawn in its place."""

    @classmethod
    def keeping(cls, origins: Array, count: int) -> "Renumbering":
        """These of `count` vertices, in this order. Nothing may draw the others."""
        successors = np.zeros(count, np.intp)
        successors[origins] = np.arange(len(origins))
        return cls(origins, successors)


def owner_of(mesh: Mesh, submesh: int) -> Owner:
    return None if mesh.submeshes[submesh].vertices is None else submesh


def surfaces_of(mesh: Mesh) -> dict[Owner, list[int]]:
    """The numbers of the submeshes that draw plain triangles, by the owner of their vertices."""
    found: dict[Owner, list[int]] = {}
    for number, submesh in enumerate(mesh.submeshes):
        if submesh.operation in SURFACES and mesh.index_count(submesh) >= 3:
            found.setdefault(owner_of(mesh, number), []).append(number)
    return found


def triangles_by_level(mesh: Mesh, number: int) -> dict[int, Array]:
    """A submesh's triangles in the full mesh, which is level 0, and in each generated level of detail."""
    submesh = mesh.submeshes[number]
    levels = {0: mesh.triangles_of(submesh)}
    for level, lod in enumerate(mesh.lods, 1):
        if lod.mesh is None:
            indices = lod.submeshes[number].indices
            levels[level] = mesh.triangles_of(replace(submesh, indices=indices)) if len(indices) else levels[0][:0]
    return levels


def with_triangles(mesh: Mesh, triangles: Mapping[int, Mapping[int, Array]]) -> Mesh:
    """The mesh with some submeshes made triangle lists, each given as `triangles_by_level` gives it."""
    submeshes = list(mesh.submeshes)
    lods = [replace(level, submeshes=list(level.submeshes)) for level in mesh.lods]
    for number, levels in triangles.items():
        for level, rows in levels.items():
            indices = packed(rows)
            if level:
                lods[level - 1].submeshes[number] = LodIndices(indices, 0, len(indices))
            else:
                submeshes[number] = replace(submeshes[number], indices=indices, operation=Operation.TRIANGLE_LIST)
    return replace(mesh, submeshes=submeshes, lods=lods)


def packed(indices: Array) -> Array:
    """Flat, and in the narrowest type that OGRE has for them."""
    return indices.ravel().astype(np.uint32 if indices.max(initial=0) > LARGEST_SHORT_INDEX else np.uint16)


def selected(vertices: VertexData, origins: Array) -> VertexData:
    """Copies of some vertices, with their bone weights."""
    rows, named = _rows_for(vertices.weights["vertex"], origins)
    weights = vertices.weights[rows]
    weights["vertex"] = named
    elements = [replace(element, data=element.data[origins]) for element in vertices.elements]
    return replace(vertices, count=len(origins), elements=elements, weights=weights)


def renumbered(mesh: Mesh, changes: Mapping[Owner, Renumbering]) -> Mesh:
    """The mesh with new vertices for some owners, and its indices, weights, levels, poses and morph keys to match."""
    of_submeshes = [changes.get(owner_of(mesh, number)) for number in range(len(mesh.submeshes))]
    shared = mesh.shared_vertices
    buffers: dict[tuple[int, int], Array] = {}
    return replace(
        mesh,
        shared_vertices=selected(shared, changes[None].origins) if shared and None in changes else shared,
        submeshes=[
            _submesh(mesh, submesh, change) if change else submesh
            for submesh, change in zip(mesh.submeshes, of_submeshes, strict=True)
        ],
        lods=[_level(level, of_submeshes, buffers) for level in mesh.lods],
        poses=[_pose(pose, changes[pose.submesh]) if pose.submesh in changes else pose for pose in mesh.poses],
        animations=[
            replace(each, tracks=[_track(track, changes.get(track.submesh)) for track in each.tracks])
            for each in mesh.animations
        ],
    )


def in_order_of_use(mesh: Mesh) -> Mesh:
    """The mesh with its vertices in the order in which they are first drawn, and without those that never are."""
    drawn: dict[Owner, list[Array]] = {}
    for number, submesh in enumerate(mesh.submeshes):
        drawn.setdefault(owner_of(mesh, number), []).append(mesh.order_of(submesh))
    for level in mesh.lods:
        for number, part in enumerate(level.submeshes):
            drawn[owner_of(mesh, number)].append(part.indices)
    changes = {}
    for owner, vertices in mesh.vertex_sets().items():
        if owner in drawn:
            used, first_uses = np.unique(np.concatenate(drawn[owner]), return_index=True)
            changes[owner] = Renumbering.keeping(used[np.argsort(first_uses)], vertices.count)
    return renumbered(mesh, changes)


def split_by_corner(mesh: Mesh, values: Mapping[Owner, Array]) -> tuple[Mesh, dict[Owner, Array]]:
    """Copy each vertex whose corners need different values. The old vertices keep their numbers.

    `values` has a row for each corner of an owner's `surfaces_of`. With the mesh comes, for each of the owner's
    vertices, a corner at which it now stands, or -1.
    """
    changes, triangles, corners_of = {}, {}, {}
    surfaces, vertex_sets = surfaces_of(mesh), mesh.vertex_sets()
    for owner, rows in values.items():
        levels = {number: triangles_by_level(mesh, number) for number in surfaces[owner]}
        old = np.concatenate([each[0] for each in levels.values()])
        count = vertex_sets[owner].count
        new, origins = _split(old.ravel(), rows, count)
        corners_of[owner] = np.full(len(origins), -1)
        corners_of[owner][new] = np.arange(len(new))
        if len(origins) == count:
            continue
        changes[owner] = Renumbering(origins, np.arange(count))
        # A corner of a level of detail takes the copy that lies on its own side of the split.
        positions = vertex_sets[owner].positions
        sides = unit_vectors(sums(new, _inwards(positions, old), len(origins)))
        ends = np.cumsum([each[0].size for each in levels.values()])
        for (number, each), full in zip(levels.items(), np.split(new, ends[:-1]), strict=True):
            triangles[number] = {
                level: best_of_groups(origins, sides, rows.ravel(), _inwards(positions, rows)) if level else full
                for level, rows in each.items()
            }
    return with_triangles(renumbered(mesh, changes), triangles), corners_of


def _split(corners: Array, values: Array, count: int) -> tuple[Array, Array]:
    """The new vertex of each corner, and the origin of each vertex."""
    variants = label_rows(corners, values)
    origins = corners[first_rows(variants)]
    is_copy = first_rows(origins)[origins] != np.arange(len(origins))
    numbers = np.where(is_copy, count + np.cumsum(is_copy) - 1, origins)
    return numbers[variants], np.concatenate([np.arange(count), origins[is_copy]])


def _inwards(positions: Array, triangles: Array) -> Array:
    """For each corner, a direction that tells its triangle from others at the vertex: into it, and out of its front."""
    corners = np.nan_to_num(positions[triangles]).astype(np.float64)
    ahead, behind = (unit_vectors(np.roll(corners, step, axis=1) - corners) for step in (-1, 1))
    result: Array = (unit_vectors(ahead + behind) + unit_vectors(np.cross(ahead, behind))).reshape(-1, 3)
    return result


def _rows_for(named: Array, origins: Array) -> tuple[Array, Array]:
    """For a table whose rows name old vertices: the rows that the new table copies, and the vertices that they name."""
    counts = np.bincount(named, minlength=origins.max(initial=0) + 1)
    rows = expand_ranges(starts_of(counts)[origins], counts[origins])
    return np.argsort(named, kind="stable")[rows], np.arange(len(origins)).repeat(counts[origins])


def _submesh(mesh: Mesh, submesh: SubMesh, change: Renumbering) -> SubMesh:
    indices = change.successors[mesh.order_of(submesh)]
    needs_none = not len(submesh.indices) and np.array_equal(indices, np.arange(len(change.origins)))
    vertices = submesh.vertices and selected(submesh.vertices, change.origins)
    return replace(submesh, vertices=vertices, indices=submesh.indices if needs_none else packed(indices))


def _level(level: LodLevel, changes: list[Renumbering | None], buffers: dict[tuple[int, int], Array]) -> LodLevel:
    """`buffers` remembers what has been renumbered, so that levels which shared a buffer still do."""
    parts = list(level.submeshes)
    for number, part in enumerate(parts):
        if change := changes[number]:
            key = (number, id(part.buffer))
            if key not in buffers:
                buffers[key] = packed(change.successors[part.buffer])
            parts[number] = replace(part, buffer=buffers[key])
    return replace(level, submeshes=parts)


def _pose(pose: Pose, change: Renumbering) -> Pose:
    rows, named = _rows_for(pose.vertices, change.origins)
    normals = None if pose.normals is None else pose.normals[rows]
    return replace(pose, vertices=named.astype(pose.vertices.dtype), offsets=pose.offsets[rows], normals=normals)


def _track(track: VertexTrack, change: Renumbering | None) -> VertexTrack:
    if change is None:
        return track
    rows = change.origins
    keys = [
        replace(key, positions=key.positions[rows], normals=None if key.normals is None else key.normals[rows])
        for key in track.morph_keys
    ]
    return replace(track, morph_keys=keys)
