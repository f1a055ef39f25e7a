"""Tells which triangles an editor has left as they were, however it has ordered, split or welded their vertices."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ogretool.geometry.arrays import Array, area_normals, rotation_matrix, transform_normals, transform_points
from ogretool.geometry.transform import Transform, inverse
from ogretool.model.mesh import Mesh, SubMesh, VertexData

_STEPS_IN_A_UNIT = 16
_OFF_THE_GRID = 0.37  # so that no round coordinate lies where noise could tip it into the next step
_SAME_UV = 0.01
_NO_AREA = 1e-6
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def placed_part(mesh: Mesh, submesh: SubMesh, world: Transform, model: Transform, material: str) -> SubMesh:
    """A submesh that stands at `world`, in the coordinates of a model that stands at `model`."""
    vertices, triangles = mesh.vertices_of(submesh), mesh.triangles_of(submesh)
    into_model = np.linalg.pinv(rotation_matrix(model) * model.scale).T
    positions = (transform_points(world, vertices.positions) - model.position) @ into_model
    normals = vertices.normals
    if normals is not None:
        normals = transform_normals(Transform(rotation=inverse(model.rotation)), transform_normals(world, normals))
    placed = VertexData.from_arrays(positions, normals=normals, colours=vertices.colours, uvs=vertices.uvs)
    return SubMesh(material, placed, (triangles if world.mirrors == model.mirrors else triangles[:, ::-1]).ravel())


def merged_mesh(original: Mesh, found: list[SubMesh]) -> Mesh:
    """The original's triangles that are still there, and then the new ones. It is `original` if nothing changed."""
    by_material: dict[str, list[SubMesh]] = defaultdict(list)
    for part in found:
        by_material[part.material].append(part)
    kept, added, is_unchanged = [], [], True
    for submesh in original.submeshes:
        triangles = original.triangles_of(submesh)
        corners, uvs = _corners(original, submesh)
        hashes = _hashes(corners)
        order = np.argsort(hashes)
        # Editors drop triangles without area.
        is_there = np.linalg.norm(area_normals(corners), axis=1) < _NO_AREA
        for part in by_material.pop(submesh.material, ()) if len(order) else ():
            part_corners, part_uvs = _corners(Mesh(), part)
            part_hashes = _hashes(part_corners)
            first, end = (np.searchsorted(hashes[order], part_hashes, side) for side in ("left", "right"))
            is_old = np.zeros(len(first), bool)
            for twin in range(int((end - first).max(initial=0))):
                rows = np.flatnonzero(first + twin < end)
                twins = order[first[rows] + twin]
                is_same = (np.abs(uvs[twins] - part_uvs[rows]) < _SAME_UV).all(axis=1)
                is_old[rows[is_same]] = is_there[twins[is_same]] = True
            added += _with_triangles(part, part.indices.reshape(-1, 3)[~is_old])
        kept += _with_triangles(submesh, triangles[is_there])
        is_unchanged &= bool(is_there.all())
    added += [part for parts in by_material.values() for part in parts]
    return original if is_unchanged and not added else Mesh([*kept, *added], original.shared_vertices)


def merged_hulls(original: Mesh, shown: Collection[int], found: Mapping[int, list[SubMesh]]) -> Mesh:
    """A collision mesh with the hulls at the places `shown` as they were found: gone, changed or copied."""
    hulls = []
    for place, hull in enumerate(original.submeshes):
        if place not in shown:
            hulls.append(hull)
            continue
        corners = np.unique(_point_hashes(_corners(original, hull)[0]))
        for part in found.get(place, ()):
            is_same = np.array_equal(corners, np.unique(_point_hashes(_corners(Mesh(), part)[0])))
            hulls.append(hull if is_same else replace(part, name=hull.name))
    return Mesh(hulls, original.shared_vertices)


def _with_triangles(submesh: SubMesh, triangles: Array) -> list[SubMesh]:
    return [replace(submesh, indices=triangles.ravel())] if len(triangles) else []


def _corners(mesh: Mesh, submesh: SubMesh) -> tuple[Array, Array]:
    """Of each triangle, with the UV at its middle."""
    vertices, triangles = mesh.vertices_of(submesh), mesh.triangles_of(submesh)
    uvs = vertices.uvs[0] if vertices.uvs else np.zeros((vertices.count, 2))
    return np.nan_to_num(vertices.positions[triangles].astype(np.float64)), uvs[triangles].mean(
        axis=1, dtype=np.float64
    )


def _point_hashes(points: Array) -> Array:
    steps = np.floor(np.clip(points, -1e9, 1e9) * _STEPS_IN_A_UNIT + _OFF_THE_GRID).astype(np.int64)
    mixed = (steps.view(np.uint64) * _MIXERS).sum(axis=-1, dtype=np.uint64)
    result: Array = mixed ^ (mixed >> np.uint64(29))
    return result


def _hashes(corners: Array) -> Array:
    """The same whichever corner comes first, but not for a triangle that faces the other way."""
    points = _point_hashes(corners)
    following = np.roll(points, 1, axis=1) * _MIXERS[0]
    result: Array = ((points | np.uint64(1)) * (following ^ (following >> np.uint64(31)))).sum(axis=1, dtype=np.uint64)
    return result
