"""Where a mesh's vertices are at a moment of a clip, by OGRE's arithmetic: first morphs and poses, then bones."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, starts_of, unit_vectors
from ogretool.geometry.keys import interpolated, spans_at
from ogretool.model.mesh import DIRECTIONS, Mesh, Operation, Semantic, VertexData, VertexElement
from ogretool.model.mesh.extras import BONE_WEIGHT, MorphKey, Pose, VertexAnimation, VertexTrack
from ogretool.model.mesh.skeleton import MAX_WEIGHTS, Clip, Skeleton

_LARGEST = float(np.finfo(np.float32).max)


def posed(mesh: Mesh, skeleton: Skeleton | None, clip: Clip | None, name: str, time: float) -> Mesh:
    """A still copy of a mesh. `clip` is the skeleton's of this name, which plays together with the mesh's own."""
    sets = mesh.vertex_sets()
    for animation in (each for each in mesh.animations if each.name == name):
        for track in (each for each in animation.tracks if each.submesh in sets):
            vertices = sets[track.submesh]
            if track.morph_keys:
                sets[track.submesh] = _morphed(vertices, track, time)
            elif track.pose_keys:
                amounts = pose_amounts(mesh, animation, track, np.array([time]))[0]
                sets[track.submesh] = with_poses(vertices, list(zip(mesh.poses, amounts.tolist(), strict=True)))
    if skeleton and clip:
        matrices = skeleton.skinning_matrices(clip, time)
        sets |= {owner: deformed(each, blended(each, matrices)) for owner, each in sets.items() if len(each.weights)}
    return replace(with_vertices(mesh, sets), bounds=None, skeleton=None, poses=[], animations=[], edge_lists=[])


def with_vertices(mesh: Mesh, sets: dict[int | None, VertexData]) -> Mesh:
    """The mesh with other vertices, given as `Mesh.vertex_sets` gives them."""
    submeshes = [replace(each, vertices=sets.get(number)) for number, each in enumerate(mesh.submeshes)]
    return replace(mesh, submeshes=submeshes, shared_vertices=sets.get(None))


def influences(vertices: VertexData) -> tuple[Array, Array]:
    """The four bones and weights that OGRE uses for each vertex, largest first and adding up to 1.

    A vertex without a weight follows the lowest bone that any of the others has, as it does in the engine.
    """
    given = vertices.weights
    order = np.lexsort((-np.arange(len(given)), -given["weight"], given["vertex"]))
    given = given[order]
    ranks = np.arange(len(given)) - starts_of(np.bincount(given["vertex"], minlength=vertices.count))[given["vertex"]]
    given, ranks = given[ranks < MAX_WEIGHTS], ranks[ranks < MAX_WEIGHTS]
    bones, weights = np.zeros((vertices.count, MAX_WEIGHTS), np.intp), np.zeros((vertices.count, MAX_WEIGHTS))
    bones[given["vertex"], ranks] = given["bone"]
    weights[given["vertex"], ranks] = np.where(np.isfinite(given["weight"]), np.maximum(given["weight"], 0), 0)
    unweighted = ~weights.any(axis=1)
    bones[unweighted, 0], weights[unweighted, 0] = given["bone"].min() if len(given) else 0, 1
    return bones, weights / weights.sum(axis=1, keepdims=True)


def weight_records(bones: Array, weights: Array) -> Array:
    """Records of `BONE_WEIGHT` from a row for each vertex. A bone that a row has twice gets the sum."""
    vertex, column = np.nonzero(weights > 0)
    pairs, pair_of = np.unique(vertex.astype(np.int64) << 16 | bones[vertex, column], return_inverse=True)
    records = np.empty(len(pairs), BONE_WEIGHT)
    records["vertex"], records["bone"] = pairs >> 16, pairs & 0xFFFF
    records["weight"] = np.bincount(pair_of, weights[vertex, column], len(pairs))
    return records


def blended(vertices: VertexData, matrices: Array) -> Array:
    """A 4 x 4 matrix for each vertex, from one for each bone. A bone past the last stands still."""
    bones, weights = influences(vertices)
    matrices = np.concatenate([matrices, np.eye(4)[None]])
    result = np.zeros((vertices.count, 4, 4))
    for bone, weight in zip(np.minimum(bones, len(matrices) - 1).T, weights.T, strict=True):
        result += matrices[bone] * weight[:, None, None]
    return result


def deformed(vertices: VertexData, matrices: Array) -> VertexData:
    """The vertices put through one 4 x 4 matrix, or through one each."""
    linear = matrices[..., :3, :3]
    changed = {}
    for element in vertices.elements:
        if element.semantic == Semantic.POSITION:
            changed[element] = through(linear, element.columns(3)) + matrices[..., :3, 3]
        elif element.semantic == Semantic.NORMAL:
            changed[element] = turned_normals(linear, element.columns(3))
        elif element.semantic in DIRECTIONS:
            handedness = element.floats()[:, 3:] * np.where(np.linalg.det(linear) < 0, -1, 1)[..., None]
            changed[element] = np.hstack([unit_vectors(through(linear, element.columns(3))), handedness])
    return _with_values(vertices, changed)


def reshaped(mesh: Mesh, matrices: dict[int | None, Array]) -> Mesh:
    """`deformed` on each set of vertices, and on the poses and morph keys that go with it."""

    def pose(each: Pose) -> Pose:
        matrix = matrices.get(each.submesh, np.eye(4))
        linear = (matrix[each.vertices] if matrix.ndim > 2 else matrix)[..., :3, :3]
        normals = None if each.normals is None else turned_normals(linear, each.normals).astype(np.float32)
        return replace(each, offsets=through(linear, each.offsets).astype(np.float32), normals=normals)

    def key(each: MorphKey, matrix: Array) -> MorphKey:
        shape = deformed(VertexData.from_arrays(each.positions, normals=each.normals), matrix)
        return MorphKey(each.time, shape.positions, shape.normals)

    def track(each: VertexTrack) -> VertexTrack:
        return replace(each, morph_keys=[key(one, matrices.get(each.submesh, np.eye(4))) for one in each.morph_keys])

    moved = with_vertices(mesh, {owner: deformed(each, matrices[owner]) for owner, each in mesh.vertex_sets().items()})
    animations = [replace(each, tracks=[*map(track, each.tracks)]) for each in mesh.animations]
    return replace(moved, bounds=None, edge_lists=[], poses=[*map(pose, mesh.poses)], animations=animations)


def turned_over(mesh: Mesh) -> Mesh:
    """With the corners of its triangles in the other order, as a mesh needs that has been mirrored."""
    submeshes = [
        replace(each, indices=triangles[:, ::-1].ravel(), operation=Operation.TRIANGLE_LIST)
        if len(triangles := mesh.triangles_of(each))
        else each
        for each in mesh.submeshes
    ]
    return replace(mesh, submeshes=submeshes)


def through(linear: Array, vectors: Array) -> Array:
    """Each vector through one 3 x 3 matrix, or through its own."""
    return np.asarray(np.einsum("...ij,...j->...i", linear, vectors))


def turned_normals(linear: Array, normals: Array) -> Array:
    # The rows of cofactors keep a normal at right angles to its surface.
    cofactors = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
    return unit_vectors(through(cofactors, normals) * np.where(np.linalg.det(linear) < 0, -1, 1)[..., None])


def _with_values(vertices: VertexData, changed: dict[VertexElement, Array]) -> VertexData:
    """As floats, because a packed type might not reach the new values."""
    elements = [
        replace(each, type=changed[each].shape[1] - 1, data=changed[each].clip(-_LARGEST, _LARGEST).astype(np.float32))
        if each in changed
        else each
        for each in vertices.elements
    ]
    return replace(vertices, elements=elements)


def with_shape(vertices: VertexData, positions: Array, normals: Array | None) -> VertexData:
    values = {Semantic.POSITION: positions, Semantic.NORMAL: None if normals is None else unit_vectors(normals)}
    changed = {each: rows for each in vertices.elements if (rows := values.get(each.semantic)) is not None}
    return _with_values(vertices, changed)


def _morphed(vertices: VertexData, track: VertexTrack, time: float) -> VertexData:
    keys = sorted(track.morph_keys, key=lambda key: key.time)
    (before,), (after,), share = spans_at(np.array([key.time for key in keys]), np.array([time]))
    start, end = keys[before], keys[after]
    normals = None
    if start.normals is not None and end.normals is not None:
        normals = start.normals + share * (end.normals - start.normals)
    return with_shape(vertices, start.positions + share * (end.positions - start.positions), normals)


def with_poses(vertices: VertexData, amounts: list[tuple[Pose, float]]) -> VertexData:
    """The vertices moved by so much of each pose."""
    positions, base = vertices.positions.astype(float), vertices.normals
    normals = np.zeros(positions.shape)
    for pose, amount in amounts:
        if amount:
            inside = pose.vertices < vertices.count
            positions[pose.vertices[inside]] += amount * pose.offsets[inside]
            if pose.normals is not None:
                normals[pose.vertices[inside]] += amount * pose.normals[inside]
    if base is None or not normals.any():
        return with_shape(vertices, positions, None)
    # A pose has whole normals, not offsets. The mesh's own make up what the poses leave short of unit length.
    shortfall = np.maximum(1 - np.linalg.norm(normals, axis=1, keepdims=True), 0)
    return with_shape(vertices, positions, normals + shortfall * base)


def normals_or_up(vertices: VertexData) -> Array:
    """For a pose that must have normals because another of its mesh has."""
    return (
        np.tile(np.array([0, 1, 0], np.float32), (vertices.count, 1)) if vertices.normals is None else vertices.normals
    )


def pose_amounts(mesh: Mesh, animation: VertexAnimation, track: VertexTrack, moments: Array) -> Array:
    """How much of each of the mesh's poses a track applies, in a row for each moment."""
    key_times, amounts = pose_table(mesh, track)
    if animation.base:
        name, time = animation.base
        source = next((each for each in mesh.animations if name and each.name == name), animation)
        for base in (each for each in source.tracks if each.submesh == track.submesh and each.pose_keys):
            taken = interpolated(*pose_table(mesh, base), np.array([time]))[0]
            for row, key in zip(amounts, sorted(track.pose_keys, key=lambda key: key.time), strict=True):
                named = [pose for pose, _ in key.influences]
                row[named] -= taken[named]
    return interpolated(key_times, amounts, moments)


def pose_table(mesh: Mesh, track: VertexTrack) -> tuple[Array, Array]:
    """The times of a track's keys in order, and the amount of each of the mesh's poses in a row for each."""
    keys = sorted(track.pose_keys, key=lambda key: key.time)
    check_limit("triangles", len(keys) * len(mesh.poses), "pose weights in one track")
    amounts = np.zeros((len(keys), len(mesh.poses)))
    for row, key in zip(amounts, keys, strict=True):
        for pose, amount in key.influences:
            row[pose] += amount
    return np.array([key.time for key in keys]), amounts


def morph_keys_by_owner(mesh: Mesh) -> dict[int | None, list[MorphKey]]:
    """For each set of vertices that has some."""
    sets = mesh.vertex_sets()
    keys: dict[int | None, list[MorphKey]] = defaultdict(list)
    for track in (track for animation in mesh.animations for track in animation.tracks):
        if track.morph_keys and track.submesh in sets:
            keys[track.submesh] += track.morph_keys
    return keys


def misfit_morphs(mesh: Mesh) -> list[int | None]:
    """The sets of vertices whose buffer of positions is not laid out as their morph keys, which OGRE copies over it."""
    sets, misfits = mesh.vertex_sets(), []
    for owner, keys in morph_keys_by_owner(mesh).items():
        layouts = [[each.semantic for each in buffer] for buffer in sets[owner].buffers().values()]
        wanted = ([Semantic.POSITION] + [Semantic.NORMAL] * (key.normals is not None) for key in keys)
        if not all(each in layouts for each in wanted):
            misfits.append(owner)
    return misfits


def laid_out_for_animation(mesh: Mesh) -> Mesh:
    """With what moves in a vertex buffer of its own, as OGRE's tools have it: each frame rewrites that buffer."""
    tracks = [track for animation in mesh.animations for track in animation.tracks]
    shapes: list[tuple[int | None, Pose | MorphKey]] = [(pose.submesh, pose) for pose in mesh.poses]
    shapes += [(track.submesh, key) for track in tracks for key in track.morph_keys]
    normals_stand_still = {owner for owner, shape in shapes if shape.normals is None}

    def laid_out(owner: int | None, vertices: VertexData) -> VertexData:
        normal_source = int(owner in normals_stand_still)
        sources = {Semantic.POSITION: 0, Semantic.NORMAL: normal_source}
        rest = 1 + (normal_source if vertices.element(Semantic.NORMAL) else 0)
        ordered = sorted(vertices.elements, key=lambda each: (sources.get(each.semantic, rest), each.semantic))
        elements = [
            replace(each, source=sources.get(each.semantic, rest), offset=number) for number, each in enumerate(ordered)
        ]
        return replace(vertices, elements=elements)

    return with_vertices(mesh, {owner: laid_out(owner, each) for owner, each in mesh.vertex_sets().items()})
