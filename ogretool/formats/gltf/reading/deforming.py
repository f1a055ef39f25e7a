"""Gives a mesh its morph targets as poses, its tracks of weights as pose animations, and its bone weights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.core.findings import counted
from ogretool.core.limits import check_limit
from ogretool.formats.common.json_items import clean_text
from ogretool.formats.gltf.reading.channels import Channels, Curve
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.rigs import Binding, read_weights
from ogretool.formats.gltf.vocabulary import Item
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.keys import needed_rows
from ogretool.model.mesh import Mesh, VertexData
from ogretool.model.mesh.extras import Pose, PoseKey, VertexAnimation, VertexTrack
from ogretool.model.mesh.posing import (
    influences,
    laid_out_for_animation,
    normals_or_up,
    reshaped,
    turned_over,
    weight_records,
    with_shape,
    with_vertices,
)
from ogretool.model.mesh.skeleton import MAX_WEIGHTS

_CURVE_STEPS = 128
_LONGEST_NAME = 1024
_SHORTEST_OFFSET = 1e-3


class Origin(NamedTuple):
    """Where a set of vertices came from. `picks` are their numbers there, if they were split for flat shading."""

    primitive: Item
    picks: Array | slice


class Deformers(NamedTuple):
    """What a node does to its mesh."""

    binding: Binding | None
    weights: tuple[float, ...]
    """How much of each morph target it shows at rest."""
    curves: list[tuple[Channels, Curve]]

    @classmethod
    def of(cls, node: Item, mesh: Item, binding: Binding | None, curves: list[tuple[Channels, Curve]]) -> "Deformers":
        given = mesh.array("weights")
        if "weights" in node:
            mesh.dismiss("weights")
            given = node.array("weights")
        weights = tuple(given.number(index, 0) for index in given.members)
        return cls(binding, weights if any(weights) else (), curves)

    @property
    def key(self) -> tuple[object, ...]:
        """The same for nodes that can share a mesh."""
        moves = ((clip, curve.times.tobytes(), curve.values.tobytes()) for clip, curve in self.curves)
        return (self.binding, self.weights, *moves)


def deformable(document: Document, item: Item, mesh: Mesh, origins: dict[int | None, Origin], by: Deformers) -> Mesh:
    """`origins` has the keys of `Mesh.vertex_sets`."""
    if any(origin.primitive.array("targets") for origin in origins.values()):
        mesh = _with_poses(document, item, mesh, origins, by)
    if by.binding and origins:
        mesh = _with_bones(document, item, mesh, origins, by.binding)
    return laid_out_for_animation(mesh) if mesh.poses or mesh.skeleton else mesh


def _with_poses(document: Document, item: Item, mesh: Mesh, origins: dict[int | None, Origin], by: Deformers) -> Mesh:
    """OGRE has no weights at rest, so those go into the vertices, and the keys count from there."""
    count = max(len(origin.primitive.array("targets").members) for origin in origins.values())
    offsets = {owner: _read_targets(document, item, origin, count) for owner, origin in origins.items()}
    sets, resting = mesh.vertex_sets(), np.pad(by.weights, (0, count))[:count]
    if resting.any():
        sets = {owner: _shifted(each, *np.tensordot(resting, offsets[owner], 1)) for owner, each in sets.items()}
        message = "OGRE has no morph weights at rest, so they are put into the vertices, and poses count from there"
        document.context.report.add("note", "convert/resting-weights", message, where=item.pointer)
    tables = [(clip, curve, *_weight_keys(document, curve, resting)) for clip, curve in by.curves]
    # OGRE blends whole normals, which a negative weight would turn inside out.
    has_normals = all((weights > -0.05).all() for *_, weights in tables) and any(
        sets[owner].normals is not None and _needs_normals(each) for owner, each in offsets.items()
    )
    poses, targets = [], []
    for number, name in enumerate(_target_names(item, count)):
        # A target that moves nothing still keeps its name.
        for owner in [owner for owner, each in offsets.items() if each[number].any()] or [next(iter(offsets))]:
            poses.append(_pose(name, owner, sets[owner], offsets[owner][number], has_normals=has_normals))
            targets.append(number)
    animations = []
    for clip, curve, times, weights in tables:
        check_limit("objects", len(times) * len(poses), "pose weights in one animation", where=clip.item.pointer)
        tracks = [_track(owner, poses, times, weights[:, targets]) for owner in origins]
        animations.append(VertexAnimation(clip.name, clip.length_for([curve]), [each for each in tracks if each]))
    return replace(with_vertices(mesh, sets), poses=poses, animations=animations)


def _target_names(mesh: Item, count: int) -> list[str]:
    extras = mesh.members.get("extras")
    given = extras.get("targetNames") if isinstance(extras, dict) else None
    listed = dict(enumerate(given if isinstance(given, list) else ()))
    return [clean_text(str(listed.get(n) or f"target{n}"))[:_LONGEST_NAME].replace("\n", " ") for n in range(count)]


def _shifted(vertices: VertexData, positions: Array, normals: Array) -> VertexData:
    own = vertices.normals
    return with_shape(vertices, vertices.positions + positions, None if own is None else own + normals)


def _needs_normals(offsets: Array) -> bool:
    """Also to save short offsets, which OGRE keeps only on a vertex with a normal."""
    lengths = np.linalg.norm(offsets[:, 0], axis=-1)
    return bool(offsets[:, 1].any() or ((lengths > _SHORTEST_OFFSET / 100) & (lengths < _SHORTEST_OFFSET)).any())


def _pose(name: str, owner: int | None, vertices: VertexData, offsets: Array, *, has_normals: bool) -> Pose:
    """OGRE moves normals only if every pose of the mesh has some, so none is left without a vertex."""
    positions, normals = offsets
    is_moved = positions.any(axis=1) | (normals.any(axis=1) & has_normals)
    moved = np.flatnonzero(is_moved).astype(np.uint32) if is_moved.any() else np.zeros(1, np.uint32)
    pose = Pose(name, owner, moved, positions[moved])
    if has_normals:
        pose.normals = unit_vectors(normals_or_up(vertices)[moved] + normals[moved]).astype(np.float32)
    return pose


def _read_targets(document: Document, item: Item, origin: Origin, count: int) -> Array:
    """For each target, the offsets of the positions and those of the normals."""
    attributes = origin.primitive.child("attributes")
    size = document.follow(attributes, "POSITION", "accessors").integer("count")
    document.spend(
        count * 2 * (size if isinstance(origin.picks, slice) else size + len(origin.picks)), origin.primitive
    )
    offsets = np.zeros((count, 2, size, 3), np.float32)
    for number, target in enumerate(origin.primitive.children("targets")):
        for row, key in enumerate(("POSITION", "NORMAL")):
            if key in target:
                values = document.floats(target, key, 3)
                if len(values) != size:
                    raise target.error(f"it has {len(values):,} elements, and POSITION has {size:,}", key)
                offsets[number, row] = values
        for key in target.members.keys() - {"POSITION", "NORMAL"}:
            sentence = f"OGRE's poses move only positions and normals, not the {key[:40]} of {{}}"
            document.losses.add_once(sentence, "mesh", item.name() or item.pointer)
    return offsets[:, :, origin.picks]


def _weight_keys(document: Document, curve: Curve, resting: Array) -> tuple[Array, Array]:
    if curve.values.shape[2] != len(resting):
        raise curve.channel.error(f"it has {curve.values.shape[2]:,} weights a key for {len(resting):,} morph targets")
    document.spend(curve.values.size * (_CURVE_STEPS if curve.interpolation == "CUBICSPLINE" else 1), curve.channel)
    times = np.unique(curve.key_times(_CURVE_STEPS).astype(np.float32)).astype(float)
    weights = curve.at(times) - resting
    needed = needed_rows(times, weights) if curve.interpolation == "CUBICSPLINE" else slice(None)
    return times[needed], weights[needed].astype(np.float32)


def _track(owner: int | None, poses: list[Pose], times: Array, weights: Array) -> VertexTrack | None:
    own = [number for number, pose in enumerate(poses) if pose.submesh == owner]
    keys = [
        PoseKey(time, [(pose, weight) for pose, weight in zip(own, row, strict=True) if weight])
        for time, row in zip(times.tolist(), weights[:, own].tolist(), strict=True)
    ]
    return VertexTrack(owner, False, [], keys) if own else None


def _with_bones(
    document: Document, item: Item, mesh: Mesh, origins: dict[int | None, Origin], binding: Binding
) -> Mesh:
    sets, matrices = mesh.vertex_sets(), {}
    is_shared = np.abs(binding.matrices - binding.matrices[0]).max() <= 1e-5 * np.abs(binding.matrices[0]).max()
    for owner, origin in origins.items():
        joints, weights = _influences(document, origin, sets[owner], binding)
        is_loose = ~weights.any(axis=1)
        weights[is_loose, 0] = 1
        weights /= weights.sum(axis=1, keepdims=True)
        matrices[owner] = binding.matrices[0]
        if not is_shared:
            matrices[owner] = sum(
                binding.matrices[j] * w[:, None, None] for j, w in zip(joints.T, weights.T, strict=True)
            )
        bones = binding.handles[joints]
        if is_loose.any():
            bones[is_loose, 0] = binding.skeleton.still_bone()
            message = (
                f"{counted(int(is_loose.sum()), 'vertex has', 'vertices have')} no weight, and so no clip moves it"
            )
            document.context.report.add("note", "convert/unweighted-vertices", message, where=origin.primitive.pointer)
        vertices = replace(sets[owner], weights=weight_records(bones, weights))
        if crowded := int((np.bincount(vertices.weights["vertex"]) > MAX_WEIGHTS).sum()):
            sentence = f"OGRE allows {MAX_WEIGHTS} weights, so the smallest are left out on {{}}"
            document.losses.add(sentence, ("vertex", "vertices"), item.name(), crowded)
            vertices.weights = weight_records(*influences(vertices))
        sets[owner] = vertices
    mesh = replace(with_vertices(mesh, sets), skeleton=binding.name)
    reach = max(np.abs(each.positions).max(initial=0) for each in sets.values())
    if is_shared and np.allclose(binding.matrices[0, :3], np.eye(4)[:3], 0, [1e-5, 1e-5, 1e-5, 1e-5 * reach]):
        return mesh
    mesh = reshaped(mesh, matrices)
    return turned_over(mesh) if np.linalg.det(binding.matrices[0]) < 0 else mesh


def _influences(document: Document, origin: Origin, vertices: VertexData, binding: Binding) -> tuple[Array, Array]:
    if not binding.is_rigid:
        joints, weights = read_weights(document, origin.primitive.child("attributes"), len(binding.handles))
        if weights.size:
            return joints[origin.picks], weights[origin.picks]
    return np.zeros((vertices.count, 1), np.intp), np.full((vertices.count, 1), float(binding.is_rigid))
