"""Meshes to operate on, and what to ask of the results."""

from collections import Counter

import numpy as np

import ogretool
from ogretool.geometry.arrays import area_normals, unit_vectors
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.mesh.extras import BONE_WEIGHT
from ogretool.model.mesh.renumbering import triangles_by_level


def lattice(across, along):
    """The UVs and triangles of a sheet of cells, which faces +Z where X is U and Y is V."""
    row, column = np.divmod(np.arange((across + 1) * (along + 1)), across + 1)
    cells = np.flatnonzero((column < across) & (row < along))
    triangles = np.add.outer(cells, [0, 1, across + 2, across + 2, across + 1, 0]).reshape(-1, 3)
    return np.stack([column / across, row / along], axis=1), triangles


def mesh_of(positions, triangles, uvs=None, normals=None, material="M"):
    vertices = VertexData.from_arrays(positions, normals=normals, uvs=[] if uvs is None else [uvs])
    return Mesh([SubMesh(material, vertices, triangles.ravel())])


def torus(across=48, along=24, bumps=0.04):
    """Closed, with two UV seams whose sides differ by rounding."""
    uvs, triangles = lattice(across, along)
    u, v = 2 * np.pi * uvs.T
    normals = np.stack([np.cos(u) * np.cos(v), np.sin(u) * np.cos(v), np.sin(v)], axis=1)
    ring = np.stack([np.cos(u), np.sin(u), 0 * u], axis=1)
    return mesh_of(ring + normals * (0.35 + bumps * np.sin(7 * u) * np.cos(5 * v))[:, None], triangles, uvs, normals)


def sheet(cells=16, height=lambda u, v: 0 * u):
    """A unit square on the ground, facing up."""
    uvs, triangles = lattice(cells, cells)
    u, v = uvs.T
    return mesh_of(np.stack([u, height(u, v), -v], axis=1), triangles, uvs, np.tile([0.0, 1, 0], (len(u), 1)))


def cube(cells=1):
    """With hard edges, and no UVs."""
    uvs, triangles = lattice(cells, cells)
    face = np.column_stack([2 * uvs - 1, np.ones(len(uvs))])
    turns = [np.roll(np.diag([sign, 1, sign]), axis, axis=1) for axis in range(3) for sign in (1, -1)]
    positions = np.concatenate([face @ turn for turn in turns])
    normals = np.repeat([turn[2] for turn in turns], len(face), axis=0).astype(float)
    return mesh_of(positions, np.concatenate([triangles + side * len(face) for side in range(6)]), normals=normals)


def unindexed(mesh):
    """With three vertices of its own for each triangle."""
    (submesh,) = mesh.submeshes
    own, order = submesh.vertices, mesh.order_of(submesh)
    vertices = VertexData.from_arrays(
        own.positions[order], normals=own.normals[order], uvs=[uv[order] for uv in own.uvs]
    )
    return Mesh([SubMesh(submesh.material, vertices, order[:0])])


def skinned(mesh, share_of_second_bone):
    vertices = mesh.submeshes[0].vertices
    shares = share_of_second_bone(vertices.positions)
    rows = [(n, bone, weight) for n, s in enumerate(shares) for bone, weight in ((0, 1 - s), (1, s)) if weight]
    vertices.weights = np.array(rows, BONE_WEIGHT)
    return mesh


def converted(mesh, folder, **options):
    """The mesh as it reads back, and the conversion."""
    done = ogretool.save(mesh, folder / "out.mesh", **options)
    return ogretool.load(done.output).root, done


def messages(done):
    return [finding.message for finding in done.findings if finding.rule != "convert/first-run"]


def at_corners(mesh, level=0, values=lambda vertices: vertices.positions):
    """Shaped (triangles, 3, ...)."""
    parts = enumerate(mesh.submeshes)
    return np.concatenate([values(mesh.vertices_of(each))[triangles_by_level(mesh, n)[level]] for n, each in parts])


def face_normals(mesh, level=0):
    return unit_vectors(area_normals(at_corners(mesh, level).astype(float)))


def open_sides(mesh, level=0):
    """The sides of triangles that no other runs against, as pairs of rounded places."""
    places = [[tuple(corner) for corner in triangle] for triangle in at_corners(mesh, level).round(4).tolist()]
    sides = Counter((triangle[n - 1], triangle[n]) for triangle in places for n in range(3))
    return {side for side, count in sides.items() if count != sides[side[::-1]]}


def as_drawn(mesh, level=0):
    """All that decides how each corner looks and moves, for each triangle, in no order and from any corner on."""
    triangles = Counter()
    for number, submesh in enumerate(mesh.submeshes):
        vertices, owner = mesh.vertices_of(submesh), None if submesh.vertices is None else number
        columns = [vertices.positions, *vertices.uvs, np.zeros((vertices.count, 4))]
        columns[-1][vertices.weights["vertex"], vertices.weights["bone"]] = vertices.weights["weight"]
        for pose in (pose for pose in mesh.poses if pose.submesh == owner):
            columns.append(np.zeros((vertices.count, 3)))
            columns[-1][pose.vertices] = pose.offsets
        tracks = (track for animation in mesh.animations for track in animation.tracks if track.submesh == owner)
        columns += [key.positions for track in tracks for key in track.morph_keys]
        for corners in np.hstack(columns).round(5)[triangles_by_level(mesh, number)[level]].tolist():
            triangles[submesh.name, min(str(corners[n:] + corners[:n]) for n in range(3))] += 1
    return triangles
