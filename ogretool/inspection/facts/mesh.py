"""A mesh as parts. Vertex data is given corner by corner, as it is drawn, since formats number vertices differently."""

from functools import partial

import numpy as np

from ogretool.core.findings import Report
from ogretool.core.limits import check_limit
from ogretool.formats.context import skeleton_or_warning
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.inspection.facts.fields import Facts, Part, part_of
from ogretool.model.mesh import DIRECTIONS, OPERATION_NAMES, Mesh, Semantic, SubMesh, VertexElement
from ogretool.model.mesh.extras import LodIndices
from ogretool.model.mesh.skeleton import Skeleton
from ogretool.resources.bundle import Bundle

_STORAGE = ("vertices", "indices", "operation", "wide_indices", "line", "offset")
_FROM_WEIGHTS = (Semantic.BLEND_WEIGHTS, Semantic.BLEND_INDICES)
_FOURTH_IS_ONE = (Semantic.TANGENT, Semantic.DIFFUSE, Semantic.SPECULAR)
_MOMENTS = np.linspace(0, 1, 12)
_SAME_MOTION = 2e-3
_PRIMITIVES = {1: "points", 2: "lines", 3: "triangles"}


def mesh_parts(mesh: Mesh) -> list[Part]:
    columns = sum(mesh.corner_count(each) * len(mesh.vertices_of(each).elements) for each in mesh.submeshes)
    check_limit("triangles", columns // 12, "triangles' worth of vertex data")
    whole = part_of("mesh", mesh, skip=("submeshes", "shared_vertices", "bounds", "edge_lists", "lods"))
    if not mesh.lods:
        del whole.facts["lod_strategy"]
    bounds = mesh.bounds or mesh.measure_bounds()
    whole.details = {"minimum": bounds.minimum, "maximum": bounds.maximum, "edge_lists": len(mesh.edge_lists) or None}
    if mesh.shared_vertices:
        whole.details["shared_vertices"] = mesh.shared_vertices.count
        if len(mesh.shared_vertices.weights):
            whole.facts["bone_weights"] = np.sort(mesh.shared_vertices.weights)
    parts = [whole, *(_submesh_part(mesh, number, each) for number, each in enumerate(mesh.submeshes))]
    for number, level in enumerate(mesh.lods, start=1):
        parts.append(part_of(f"level of detail {number}", level, skip=("submeshes",)))
        parts[-1].facts |= _lod_indices(level.submeshes)
    return parts


def _lod_indices(submeshes: list[LodIndices]) -> Facts:
    check_limit("triangles", sum(each.count for each in submeshes) // 3, "triangles")
    return {f"indices[{number}]": each.indices for number, each in enumerate(submeshes)}


def _submesh_part(mesh: Mesh, number: int, submesh: SubMesh) -> Part:
    part = part_of(f"submesh {number}", submesh, skip=_STORAGE)
    vertices, primitives = mesh.vertices_of(submesh), mesh.primitives_of(submesh)
    corners = primitives.ravel() if len(primitives) else mesh.order_of(submesh)
    part.facts[_PRIMITIVES[primitives.shape[1]] if len(primitives) else "indices"] = len(primitives) or len(corners)
    for element in sorted(vertices.elements, key=lambda each: (each.semantic, each.index)):
        if not (element.semantic in _FROM_WEIGHTS and len(vertices.weights)):
            part.facts[element.label] = _meaning_of(element)[corners]
    part.details = {"operation": OPERATION_NAMES.get(submesh.operation), "index_bits": submesh.index_bits}
    if submesh.vertices:
        part.details["vertices"] = vertices.count
        if len(vertices.weights):
            part.facts["bone_weights"] = np.sort(vertices.weights)
    return part


def _meaning_of(element: VertexElement) -> Array:
    values = element.columns(4, 1.0) if element.semantic in _FOURTH_IS_ONE else element.floats()
    if element.semantic not in DIRECTIONS:
        return values
    with np.errstate(all="ignore"):
        return np.hstack([unit_vectors(values[:, :3]), values[:, 3:]])


def mesh_facts(mesh: Mesh) -> Facts:
    """For a mesh that a scene holds within it."""
    return {f"{part.label} {key}": value for part in mesh_parts(mesh) for key, value in part.facts.items()}


def skeleton_parts(skeleton: Skeleton) -> list[Part]:
    """Bones go by their names, and a track by its bone's."""
    names = {handle: bone.name for handle, bone in skeleton.bones.items()}
    parts = [part_of("skeleton", skeleton, skip=("bones", "animations"))]
    for handle, bone in sorted(skeleton.bones.items()):
        parent = {} if bone.parent is None else {"parent": names[bone.parent]}
        parts.append(Part(f"bone '{bone.name}'", {"handle": handle, **parent, **bone.rest._asdict()}))
    for clip in skeleton.animations:
        parts.append(part_of(f"animation '{clip.name}'", clip, skip=("name", "tracks")))
        for track in clip.tracks:
            columns = {
                name: np.ascontiguousarray(track.keys[name]) for name in ("time", "position", "rotation", "scale")
            }
            # A quaternion and its negative are one rotation.
            columns["rotation"] = (
                columns["rotation"] * np.where(columns["rotation"][:, :1] < -1e-4, -1, 1).astype("f4") + 0
            )
            parts[-1].inner.append(Part(f"track '{names[track.bone]}'", {"keys": len(track.keys), **columns}))
    return parts


def skeleton_facts(skeleton: Skeleton) -> Facts:
    """For a skeleton that a scene holds within it."""
    labelled = [(f"{part.label} {each.label}", each) for part in skeleton_parts(skeleton) for each in part.inner]
    labelled += [(part.label, part) for part in skeleton_parts(skeleton)]
    return {f"{label} {key}": value for label, part in labelled for key, value in part.facts.items()}


def motion_facts(first: Bundle[Mesh], second: Bundle[Mesh]) -> tuple[Facts, Facts]:
    """Where the skeletons of two meshes take vertices. Each format has its own keys for nearly one motion."""
    old, new = _motion(first), _motion(second)
    for key, value in old.items():
        other = new.get(key)
        if isinstance(value, np.ndarray) and isinstance(other, np.ndarray) and value.shape == other.shape:
            new[key] = value if np.allclose(value, other, 0, _SAME_MOTION * np.abs(value).max(initial=0)) else other
    return old, new


def _motion(bundle: Bundle[Mesh]) -> Facts:
    find = partial(skeleton_or_warning, bundle, Report())
    skeleton = find(bundle.root.skeleton) if bundle.root.skeleton else None
    if skeleton is None:
        return {}
    facts: Facts = {f"bone {handle}": bone.name for handle, bone in skeleton.bones.items()}
    for name, clip in skeleton.clips(find).items():
        with np.errstate(all="ignore"):
            poses = [skeleton.skinning_matrices(clip, share * clip.length) for share in _MOMENTS]
        facts |= {f"animation '{name}' length": clip.length, f"animation '{name}' poses": np.reshape(poses, (-1, 16))}
    return facts
