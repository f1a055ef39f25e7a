"""Gives a mesh normals and tangents, splitting the vertices that need more than one."""

from dataclasses import replace

import numpy as np

from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.groups import label_rows
from ogretool.geometry.tangent_space import corner_tangents, fan_normals, perpendiculars, smooth_fans
from ogretool.geometry.transform import UP
from ogretool.geometry.welding import label_places, subdivide
from ogretool.model.mesh import Mesh, Semantic, VertexData, VertexElement
from ogretool.model.mesh.edge_lists import renewed
from ogretool.model.mesh.posing import with_vertices
from ogretool.model.mesh.renumbering import Owner, split_by_corner, surfaces_of

_SAME_NORMAL = 1e-4


def with_tangents(mesh: Mesh, owners: set[Owner] | None = None, uv_set: int = 0) -> Mesh:
    """The mesh with MikkTSpace's tangents, of four components, for these keys of `vertex_sets` or for all.

    Vertices without triangles, normals or that UV set stay as they are. Binormals are renewed where there are any.
    """
    vertex_sets, tangents = mesh.vertex_sets(), {}
    for owner, triangles in _triangles(mesh).items():
        vertices = vertex_sets[owner]
        if (
            (owners is None or owner in owners)
            and vertices.normals is not None
            and vertices.element(Semantic.UV, uv_set)
        ):
            positions, normals, uvs = map(_finite, (vertices.positions, vertices.normals, vertices.uvs[uv_set]))
            alike = subdivide(label_rows(positions, uvs), normals, _SAME_NORMAL)
            at_corners = (each[triangles] for each in (positions, normals, uvs, alike))
            tangents[owner] = corner_tangents(*at_corners).astype(np.float32)
    mesh, corners_of = split_by_corner(mesh, tangents)

    vertex_sets, animated = mesh.vertex_sets(), _animated(mesh)
    for owner, corners in corners_of.items():
        vertices = vertex_sets[owner]
        normals = unit_vectors(_finite(vertices.normals))
        spare = np.column_stack([perpendiculars(normals), np.ones(len(normals))])
        rows = np.where(corners[:, None] < 0, spare, tangents[owner][corners])
        moves = owner in animated or len(vertices.weights) > 0
        vertices = _with_element(vertices, Semantic.TANGENT, rows, Semantic.UV, is_animated=moves)
        if vertices.element(Semantic.BINORMAL):
            binormals = np.cross(rows[:, :3], normals) * rows[:, 3:]  # OGRE's run down the image, with V
            vertices = _with_element(vertices, Semantic.BINORMAL, binormals, Semantic.UV, is_animated=False)
        vertex_sets[owner] = vertices
    return renewed(with_vertices(mesh, vertex_sets))


def with_normals(mesh: Mesh, degrees: float) -> Mesh:
    """The mesh with new normals: smooth, across seams and submeshes too, where faces meet at `degrees` or less."""
    vertex_sets, triangles = mesh.vertex_sets(), _triangles(mesh)
    if not triangles:
        return mesh
    corners = np.concatenate([_finite(vertex_sets[owner].positions)[rows] for owner, rows in triangles.items()])
    fans = smooth_fans(corners, label_places(corners.reshape(-1, 3)).reshape(-1, 3), degrees)
    ends = np.cumsum([rows.size for rows in triangles.values()])[:-1]
    normals = dict(zip(triangles, np.split(fan_normals(corners, fans).astype(np.float32), ends), strict=True))
    fans_of = dict(zip(triangles, np.split(fans, ends), strict=True))
    mesh, corners_of = split_by_corner(mesh, {owner: rows.round(5) for owner, rows in normals.items()})

    vertex_sets, animated = mesh.vertex_sets(), _animated(mesh)
    for owner, at in corners_of.items():
        vertices = vertex_sets[owner]
        rows = np.where(at[:, None] < 0, UP if vertices.normals is None else vertices.normals, normals[owner][at])
        vertex_sets[owner] = _with_element(
            vertices, Semantic.NORMAL, rows, Semantic.POSITION, is_animated=owner in animated
        )
    return renewed(_with_animated_normals(with_vertices(mesh, vertex_sets), fans_of, corners_of))


def _with_animated_normals(mesh: Mesh, fans: dict[Owner, Array], corners_of: dict[Owner, Array]) -> Mesh:
    """The normals of poses and morph keys, smoothed as those of the mesh at rest now are."""
    vertex_sets, triangles = mesh.vertex_sets(), _triangles(mesh)

    def normals_at(owner: Owner, positions: Array) -> Array:
        return fan_normals(_finite(positions)[triangles[owner]], fans[owner])[corners_of[owner]].astype(np.float32)

    poses = list(mesh.poses)
    for number, pose in enumerate(poses):
        if pose.normals is not None and pose.submesh in fans:
            posed = vertex_sets[pose.submesh].positions.copy()
            posed[pose.vertices] += pose.offsets
            poses[number] = replace(pose, normals=normals_at(pose.submesh, posed)[pose.vertices])
    animations = [replace(each, tracks=[replace(track) for track in each.tracks]) for each in mesh.animations]
    for track in (track for each in animations for track in each.tracks if track.submesh in fans):
        track.morph_keys = [
            key if key.normals is None else replace(key, normals=normals_at(track.submesh, key.positions))
            for key in track.morph_keys
        ]
    return replace(mesh, poses=poses, animations=animations)


def _triangles(mesh: Mesh) -> dict[Owner, Array]:
    return {
        owner: np.concatenate([mesh.triangles_of(mesh.submeshes[number]) for number in numbers])
        for owner, numbers in surfaces_of(mesh).items()
    }


def _finite(rows: Array | None) -> Array:
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.asarray(rows, np.float64), posinf=0, neginf=0)


def _animated(mesh: Mesh) -> set[Owner]:
    tracks = (track for animation in mesh.animations for track in animation.tracks)
    return {pose.submesh for pose in mesh.poses} | {track.submesh for track in tracks}


def _with_element(
    vertices: VertexData, semantic: Semantic, rows: Array, beside: Semantic, *, is_animated: bool
) -> VertexData:
    """An element in place of the old one, or else at the end of the buffer that holds the element `beside`."""
    old, new = vertices.element(semantic), VertexElement.of_floats(semantic, rows)
    if old:
        new.source, new.offset = old.source, old.offset
        return replace(vertices, elements=[new if each is old else each for each in vertices.elements])
    sources = {each.semantic: each.source for each in reversed(vertices.elements)}
    new.source, new.offset = sources.get(beside, 0), max((each.offset for each in vertices.elements), default=0) + 1
    if is_animated and new.source == sources.get(Semantic.POSITION):
        new.source = max(vertices.buffers()) + 1  # OGRE overwrites the whole buffer of positions that it animates
    return replace(vertices, elements=[*vertices.elements, new])
