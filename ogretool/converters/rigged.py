"""The animated meshes of a scene as one mesh that still plays; and a skeleton to and from a scene."""

from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.core.losses import lose_as_read
from ogretool.formats.context import Generated, skeleton_or_warning
from ogretool.formats.registry import stem_of
from ogretool.geometry.quaternions import Transforms, are_even
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.mesh.extras import PoseKey, VertexAnimation
from ogretool.model.mesh.posing import (
    laid_out_for_animation,
    normals_or_up,
    reshaped,
    turned_over,
    weight_records,
    with_vertices,
)
from ogretool.model.mesh.skeleton import MAX_BONES, Bone, BoneTrack, Clip, Skeleton, unique_names
from ogretool.model.scene import Entity, Node, Scene
from ogretool.operations.flatten import Instance, instances
from ogretool.operations.skeletons import moved, name_for_copy
from ogretool.resources.bundle import Bundle

_Rig = tuple[str, Transform]
"""A skeleton's name, and where it stands."""


def skeleton_to_scene(bundle: Bundle[Skeleton]) -> Bundle[Scene]:
    """On an entity whose mesh has nothing to draw."""
    name = stem_of(PurePosixPath(bundle.path).name) or bundle.generated.names.stem
    file = bundle.generated.names.file("", ".skeleton")
    bundle.generated.skeletons[file] = bundle.root
    return bundle.with_root(Scene(Node(children=[Node(name, objects=[Entity(name, Mesh(skeleton=file))])])), "scene")


def scene_to_skeleton(bundle: Bundle[Scene]) -> Bundle[Skeleton]:
    """The one that the scene has as a mesh; or else one that no mesh uses, as in a file of animations."""
    placed = instances(bundle)
    rigs = [*dict.fromkeys(filter(None, _rigs_of(bundle, placed)))]
    skeletons = [_joined_skeleton(bundle, rigs)[0]] if rigs else [*bundle.generated.skeletons.values()]
    if not skeletons:
        named = next((each.mesh.skeleton for each in placed if each.mesh.skeleton), None)
        cause = f"the skeleton '{named}' is missing or faulty, or its node mirrors or stretches it" if named else None
        raise AssetError(cause or "there is no skeleton or skin in it")
    if skeletons[1:]:
        bundle.report.loss(f"only the first skin is written, which leaves out {counted(len(skeletons) - 1, 'other')}")
    return replace(bundle.with_root(skeletons[0], "skeleton"), generated=Generated(bundle.generated.names))


def playable(bundle: Bundle[Scene], placed: list[Instance]) -> list[Instance]:
    """The instances whose bones, poses and animations one mesh can keep."""
    rigs = _rigs_of(bundle, placed)
    skeletons = [bundle.skeleton(name) for name, _ in set(filter(None, rigs))]
    bones = sum(len(each.bones) for each in skeletons if each)
    if bones > MAX_BONES:
        bundle.report.loss(f"the scene's skeletons have {bones:,} bones, and OGRE allows one mesh {MAX_BONES}")
        rigs = [None] * len(rigs)
    return [
        each
        for each, rig in zip(placed, rigs, strict=True)
        if rig or (not each.mesh.skeleton and (each.mesh.poses or each.mesh.animations))
    ]


def _rigs_of(bundle: Bundle[Scene], placed: list[Instance]) -> list[_Rig | None]:
    """None for an instance without a sound skeleton, and for one whose node mirrors or stretches it."""
    names = dict.fromkeys(each.mesh.skeleton for each in placed)
    skeletons = {name: skeleton_or_warning(bundle, Report(), name) for name in names if name}
    usable = {name for name, skeleton in skeletons.items() if skeleton and not any(skeleton.faults())}
    return [
        (name, each.world) if (name := each.mesh.skeleton) in usable and are_even(np.array(each.world.scale)) else None
        for each in placed
    ]


def joined(bundle: Bundle[Scene], animated: list[Instance], still: list[SubMesh]) -> Mesh:
    """Instances that `playable` gave, in world space, and submeshes that already are."""
    rigs = _rigs_of(bundle, animated)
    distinct = [*dict.fromkeys(filter(None, rigs))]
    skeleton, first_handles = _joined_skeleton(bundle, distinct)
    result = Mesh()
    for instance, rig in zip(animated, rigs, strict=True):
        _append(result, _in_world(instance, first_handles[rig] if rig else None))
    result.submeshes += still
    _agree_on_normals(result)
    if distinct:
        sets = {owner: _weighted(each, skeleton) for owner, each in result.vertex_sets().items()}
        result = with_vertices(result, sets)
        name, original = distinct[0][0], bundle.skeleton(distinct[0][0])
        is_same = original and len(skeleton.bones) == len(original.bones) and _is_in_place(distinct[0][1])
        result.skeleton = name if is_same else name_for_copy(bundle, name, "joined")
        if not is_same:
            bundle.generated.skeletons[result.skeleton] = skeleton
            for source in (each for (kind, _), each in bundle.loaded.items() if each and kind == "skeleton"):
                lose_as_read(source.report, bundle.report)
    return laid_out_for_animation(result)


def _is_in_place(world: Transform) -> bool:
    return np.allclose(Transforms.of([world]).matrices()[0], np.eye(4), rtol=0, atol=1e-6)


def _joined_skeleton(bundle: Bundle[Scene], rigs: list[_Rig]) -> tuple[Skeleton, dict[_Rig, int]]:
    """All their bones and clips, and the handle at which the bones of each begin. Clips of one name become one."""
    result, first_handles = Skeleton(), {}
    clips: dict[str, Clip] = {}
    for name, world in rigs:
        given = bundle.skeleton(name)
        assert given is not None
        if given.links or rigs[1:]:
            given = replace(
                given, animations=[*given.clips(partial(skeleton_or_warning, bundle, bundle.report)).values()]
            )
        given = given if _is_in_place(world) else moved(given, world, bundle.report)
        first = first_handles[name, world] = len(result.bones)
        for handle, bone in sorted(given.bones.items()):
            parent = None if bone.parent is None else first + bone.parent
            result.bones[first + handle] = Bone(first + handle, bone.name, bone.rest, parent)
        for clip in given.animations:
            whole = clips.setdefault(clip.name, Clip(clip.name, clip.length, [], clip.base))
            whole.length = max(whole.length, clip.length)
            whole.tracks += [BoneTrack(first + track.bone, track.keys) for track in clip.tracks]
        result.blend_mode = given.blend_mode
    for bone, name in zip(
        result.bones.values(), unique_names(each.name for each in result.bones.values()), strict=True
    ):
        bone.name = name
    result.animations = [*clips.values()]
    return result, first_handles


def _in_world(instance: Instance, first_handle: int | None) -> Mesh:
    mesh, sets = instance.mesh, {}
    for owner, vertices in mesh.vertex_sets().items():
        weights = vertices.weights[: 0 if first_handle is None else None].copy()
        weights["bone"] += first_handle or 0
        sets[owner] = replace(vertices, weights=weights)
    mesh = with_vertices(mesh, sets)
    for number, submesh in enumerate(mesh.submeshes):
        submesh.material, submesh.extremes = instance.material(number), None
    if _is_in_place(instance.world):
        return mesh
    with np.errstate(all="ignore"):
        mesh = reshaped(mesh, dict.fromkeys(sets, Transforms.of([instance.world]).matrices()[0]))
    return turned_over(mesh) if instance.world.mirrors else mesh


def _append(result: Mesh, mesh: Mesh) -> None:
    """A mesh has one set of shared vertices, so each submesh gets its own copy of any further one."""
    first = len(result.submeshes)
    new_owners: dict[int | None, list[int | None]] = {n: [first + n] for n in mesh.vertex_sets() if n is not None}
    if mesh.shared_vertices and result.shared_vertices is None:
        result.shared_vertices, new_owners[None] = mesh.shared_vertices, [None]
    elif mesh.shared_vertices:
        new_owners[None] = [first + number for number, each in enumerate(mesh.submeshes) if each.vertices is None]
        mesh = replace(mesh, submeshes=[replace(each, vertices=mesh.vertices_of(each)) for each in mesh.submeshes])
    result.submeshes += mesh.submeshes
    new_numbers: dict[tuple[int, int | None], int] = {}
    for number, pose in enumerate(mesh.poses):
        for owner in new_owners.get(pose.submesh, ()):
            new_numbers[number, owner] = len(result.poses)
            result.poses.append(replace(pose, submesh=owner))
    by_name = {each.name: each for each in result.animations}
    for animation in mesh.animations:
        if animation.name not in by_name:
            by_name[animation.name] = VertexAnimation(animation.name, animation.length, [], animation.base)
            result.animations.append(by_name[animation.name])
        whole = by_name[animation.name]
        whole.length = max(whole.length, animation.length)
        for track in animation.tracks:
            for owner in new_owners.get(track.submesh, ()):
                keys = [
                    PoseKey(
                        key.time, [(new_numbers[n, owner], w) for n, w in key.influences if (n, owner) in new_numbers]
                    )
                    for key in track.pose_keys
                ]
                whole.tracks.append(replace(track, submesh=owner, pose_keys=keys))


def _agree_on_normals(mesh: Mesh) -> None:
    """OGRE moves normals only if every pose of the mesh has some."""
    if any(pose.normals is not None for pose in mesh.poses):
        for pose in mesh.poses:
            if pose.normals is None:
                pose.normals = normals_or_up(mesh.vertex_sets()[pose.submesh])[pose.vertices]


def _weighted(vertices: VertexData, skeleton: Skeleton) -> VertexData:
    """OGRE skins every submesh of a mesh that has a skeleton."""
    if len(vertices.weights):
        return vertices
    bones = np.full((vertices.count, 1), skeleton.still_bone())
    return replace(vertices, weights=weight_records(bones, np.ones(bones.shape)))
