"""What the operations on skeletons share. Other meshes may use a skeleton file, so a mesh gets a changed copy."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, examples
from ogretool.core.losses import lose_as_read
from ogretool.formats.context import skeleton_or_warning
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import keys_of, transforms_of
from ogretool.geometry.quaternions import Transforms, are_even, to_matrices
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.skeleton import BoneTrack, Link, Skeleton
from ogretool.resources.bundle import Bundle
from ogretool.resources.places import address_of, copied_name

UNCHANGED = "convert/unchanged-reference"


def with_changed_skeleton(bundle: Bundle[Mesh], change: Callable[[Skeleton], Skeleton], label: str) -> Bundle[Mesh]:
    """The mesh, linked to a changed copy of its skeleton and of all that this links to."""
    name = bundle.root.skeleton
    if name is None:
        return bundle
    copies = changed_copies(bundle, [name], change, label)
    return bundle.with_root(replace(bundle.root, skeleton=copies.get(name, name)), "mesh")


def changed_copies(
    bundle: Bundle[Any], names: list[str], change: Callable[[Skeleton], Skeleton], label: str
) -> dict[str, str]:
    """Generate a changed copy of each skeleton and of those that they link to, and return the new names."""
    found: dict[str, Skeleton | None] = {}
    pending = list(names)
    for name in pending:  # the list grows meanwhile
        if name not in found:
            skeleton = found[name] = skeleton_or_warning(bundle, Report(), name)
            pending += [link.skeleton for link in skeleton.links] if skeleton else []
    if missing := [name for name, skeleton in found.items() if skeleton is None]:
        message = (
            f"a skeleton is missing or damaged, and so is not {label}: {examples(missing)}; -r adds a place to look"
        )
        bundle.report.add("warning", UNCHANGED, message)
    copies = {name: _name_for_changed(bundle, name, label, is_main=name in names) for name in found if found[name]}
    for name, copy in copies.items():
        original = found[name]
        assert original is not None
        if source := bundle.loaded.get(("skeleton", name)):
            lose_as_read(source.report, bundle.report)
        links = [Link(copies.get(link.skeleton, link.skeleton), link.scale) for link in original.links]
        bundle.generated.skeletons[copy] = replace(change(original), links=links)
    return copies


def _name_for_changed(bundle: Bundle[Any], original: str, label: str, *, is_main: bool) -> str:
    """The meshes of a batch go on sharing a skeleton, without which their entities could not share a pose."""
    names = bundle.generated.names
    if names.batch_tag and original not in bundle.generated.skeletons:
        return names.reserve(f"{PurePosixPath(copied_name(original)).stem}_{label}_{names.batch_tag}.skeleton")
    return name_for_copy(bundle, original, label, is_main=is_main)


def name_for_copy(bundle: Bundle[Any], original: str, label: str, *, is_main: bool = True) -> str:
    """After the output, and never the name of a file that was read: OGRE keeps one skeleton for each name."""
    made, file = bundle.generated, PurePosixPath(copied_name(original))
    names = made.names
    if original in made.skeletons:
        if names.batch_tag or names.leads(original):
            return original
        del made.skeletons[original]  # `load` named it after the input, and other outputs may have it unchanged
    for kind, name in bundle.loaded:
        if kind == "skeleton":
            names.reserve(PurePosixPath(copied_name(name)).name)
    own_label = file.stem if not is_main else label if file.stem.lower() == names.stem.lower() else ""
    name = names.file(own_label, ".skeleton")
    # The `--force` that lets a file replace itself must not reach a skeleton that other meshes use.
    is_in_place = bundle.resources.site.output == address_of(Path(bundle.path))
    while is_in_place and bundle.resources.match(name, or_xml=True):
        name = names.file(own_label or label, ".skeleton")
    return name


def with_moved_skeleton(bundle: Bundle[Mesh], move: Transform) -> Bundle[Mesh]:
    return with_changed_skeleton(bundle, lambda skeleton: moved(skeleton, move, bundle.report), "moved")


def on_moved_skeleton(bundle: Bundle[Skeleton], move: Transform) -> Bundle[Skeleton]:
    """For a skeleton that is converted by itself."""
    if bundle.root.links:
        others = examples(link.skeleton for link in bundle.root.links)
        bundle.report.add("warning", UNCHANGED, f"only the skeleton itself is moved, not those it links to: {others}")
    return bundle.with_root(moved(bundle.root, move, bundle.report), "skeleton")


def moved(skeleton: Skeleton, move: Transform, report: Report) -> Skeleton:
    """A skeleton for a mesh whose vertices went through `move`, which scales evenly. Each bone's axes turn with it."""
    turn = Transforms.of([move]).rotation[0]
    shares = np.abs(to_matrices(turn))
    scales = [skeleton.rest_pose().scale, *(each.keys["scale"] for clip in skeleton.animations for each in clip.tracks)]
    is_quarter_turn = np.allclose(shares.max(axis=1), 1)
    if not is_quarter_turn and not are_even(np.concatenate(scales)):
        report.loss("OGRE stretches bones along the model's axes, so a turned skeleton is stretched another way")
    matrix = np.rint(to_matrices(turn)) if is_quarter_turn else to_matrices(turn)
    axes = shares.argmax(axis=1) if is_quarter_turn else np.arange(3)

    def turned(given: Transforms) -> Transforms:
        rotation = np.hstack([given.rotation[:, :1], given.rotation[:, 1:] @ matrix.T])
        return Transforms(given.position @ matrix.T * move.scale[0], rotation, given.scale[:, axes])

    def keys(given: Array) -> Array:
        return keys_of(given["time"], turned(transforms_of(given)))

    try:
        with np.errstate(all="ignore", over="raise"):
            bones = {}
            for handle, bone in skeleton.bones.items():
                rest = turned(Transforms(*(np.array([part], float) for part in bone.rest)))
                rest.position[0] += move.position if bone.parent is None else 0
                bones[handle] = replace(bone, rest=rest.single())
            clips = [
                replace(clip, tracks=[BoneTrack(track.bone, keys(track.keys)) for track in clip.tracks])
                for clip in skeleton.animations
            ]
    except FloatingPointError:
        raise AssetError("that takes the skeleton past the range of 32-bit floats") from None
    return replace(skeleton, bones=bones, animations=clips)
