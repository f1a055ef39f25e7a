"""`--thin-keys`: drops the keys of nodes, bones and poses that interpolation gives back."""

from dataclasses import replace

import numpy as np

from ogretool.core.findings import Report
from ogretool.core.options import IDLE_FLAG
from ogretool.geometry.keys import needed_keys, needed_rows
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.extras import VertexTrack
from ogretool.model.mesh.posing import pose_table
from ogretool.model.mesh.skeleton import BoneTrack, Skeleton
from ogretool.model.scene import Animation, Entity, Scene
from ogretool.model.scene.motion import keys_in, turning_of
from ogretool.operations.mesh_figures import add_up
from ogretool.operations.skeletons import changed_copies, with_changed_skeleton
from ogretool.resources.bundle import Bundle


def on_skeleton(bundle: Bundle[Skeleton], *, thin_keys: bool) -> Bundle[Skeleton]:
    return bundle.with_root(_thinned_skeleton(bundle.root, bundle.report), "skeleton")


def on_mesh(bundle: Bundle[Mesh], *, thin_keys: bool) -> Bundle[Mesh]:
    thinned = bundle.with_root(_thinned_mesh(bundle.root, bundle.report), "mesh")
    return with_changed_skeleton(thinned, lambda each: _thinned_skeleton(each, bundle.report), "thinned")


def on_scene(bundle: Bundle[Scene], *, thin_keys: bool) -> Bundle[Scene]:
    scene, report, generated = bundle.root.copy(), bundle.report, bundle.generated
    for node in scene.nodes():
        node.animations = [_thinned_animation(each, report) for each in node.animations]
    entities = [entity for _, entity in scene.objects(Entity)]
    meshes = {entity.mesh: bundle.mesh(entity.mesh) for entity in entities}
    own = dict.fromkeys(mesh for mesh in meshes.values() if mesh and (mesh.skeleton or mesh.animations))
    names = list(dict.fromkeys([*generated.skeletons, *(mesh.skeleton for mesh in own if mesh.skeleton)]))
    copies = changed_copies(bundle, names, lambda each: _thinned_skeleton(each, report), "thinned")
    thinned = {
        mesh: replace(_thinned_mesh(mesh, report), skeleton=mesh.skeleton and copies.get(mesh.skeleton, mesh.skeleton))
        for mesh in own
    }
    for entity in entities:
        if (mesh := meshes[entity.mesh]) in thinned and isinstance(entity.mesh, str):
            generated.meshes[entity.mesh] = thinned[mesh]
        elif mesh in thinned:
            entity.mesh = thinned[mesh]
    return bundle.with_root(scene, "scene")


def _count(report: Report, before: int, after: int) -> None:
    add_up(report, "keys_before", before)
    add_up(report, "keys_after", after)


def _thinned_animation(animation: Animation, report: Report) -> Animation:
    given = sorted(animation.keyframes, key=lambda key: key.time)
    needed = set(range(len(given)))
    if animation.interpolation == "spline":
        message = f"the animation '{animation.name}' is a spline, which every key bends, so it keeps them all"
        report.add("note", IDLE_FLAG, message, line=animation.line)
    elif given:
        keys = keys_in(given)
        # A node has no size, so its own path stands in for one.
        size = float(np.linalg.norm(np.ptp(keys["position"].astype(float), axis=0)))
        needed = {*needed_keys(keys, size, turning_of(animation)).tolist()}
    kept = [key for number, key in enumerate(given) if number in needed or key.extension]
    _count(report, len(given), len(kept))
    return replace(animation, keyframes=kept)


def _thinned_skeleton(skeleton: Skeleton, report: Report) -> Skeleton:
    size, clips = skeleton.size(), []
    for clip in skeleton.animations:
        with np.errstate(all="ignore"):
            tracks = [BoneTrack(each.bone, each.keys[needed_keys(each.keys, size)]) for each in clip.tracks]
        clips.append(replace(clip, tracks=tracks))
        _count(report, clip.key_count, clips[-1].key_count)
    return replace(skeleton, animations=clips)


def _thinned_mesh(mesh: Mesh, report: Report) -> Mesh:
    def thinned(track: VertexTrack) -> VertexTrack:
        given = sorted(track.pose_keys, key=lambda key: key.time)
        kept = [given[number] for number in needed_rows(*pose_table(mesh, track))]
        _count(report, len(given), len(kept))
        return replace(track, pose_keys=kept)

    # A base pose is taken only off the poses that a key names, so there no key stands for another.
    animations = [each if each.base else replace(each, tracks=[*map(thinned, each.tracks)]) for each in mesh.animations]
    return replace(mesh, animations=animations)
