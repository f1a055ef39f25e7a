"""glTF's channels as node animations: one list of whole poses for each node of each clip."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.gltf.fields import restore_fields
from ogretool.formats.gltf.reading.channels import PATHS, Channels, Curve
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.shear import Frame
from ogretool.formats.gltf.vocabulary import OURS
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, float32, inverse, multiply, normalised
from ogretool.model.scene import Animation, Keyframe, Node


@dataclass(frozen=True, slots=True)
class Placed:
    """A node of the scene, with its transform as glTF has it and the frame of its parent."""

    node: Node
    local: Transform
    parent: Frame


def read_animations(document: Document, clips: list[Channels], placed: Mapping[int, Placed]) -> None:
    key_count = 0
    for clip in clips:
        for index in (index for index in clip.moves if index in placed):
            curves = clip.moves[index].values()
            # All nodes of a clip loop together.
            animation = Animation(clip.name, clip.length, rotation_interpolation="spherical")
            restore_fields(animation, next(iter(curves)).channel.extension(OURS))
            times = np.concatenate(
                [c.key_times(1) if animation.interpolation == "spline" else c.key_times() for c in curves]
            )
            times = np.unique(times.astype(np.float32)).astype(np.float64)
            key_count += len(times)
            check_limit("objects", key_count, "keyframes", where=clip.item.pointer)
            animation.keyframes = _keyframes(document, placed[index], clip.moves[index], times)
            placed[index].node.animations.append(animation)


def _keyframes(document: Document, placed: Placed, tracks: dict[str, Curve], times: Array) -> list[Keyframe]:
    position, (w, *axis), scale = placed.local
    resting = {"translation": position, "rotation": (*axis, w), "scale": scale}
    columns = [tracks[path].at(times).tolist() if path in tracks else [resting[path]] * len(times) for path in PATHS]
    node, keyframes, sheared = placed.node, [], False
    unturn = inverse(normalised(node.rotation))
    for time, moved, (x, y, z, w), sized in zip(times.tolist(), *columns, strict=True):
        pose, frame = placed.parent.place(Transform(tuple(moved), normalised((w, x, y, z)), tuple(sized)))
        sheared |= frame.shear is not None
        offset = [float32(a - b) for a, b in zip(pose.position, node.position, strict=True)]
        ratio = [float32(a / b) if b else 1.0 for a, b in zip(pose.scale, node.scale, strict=True)]
        turn = [float32(part) for part in multiply(unturn, pose.rotation)]
        if not all(map(math.isfinite, offset + ratio)):
            raise AssetError(f"the animation of the node '{node.name}' leaves the range of 32-bit numbers")
        keyframes.append(Keyframe(time, tuple(offset), tuple(turn), tuple(ratio)))  # type: ignore[arg-type]
    if sheared:
        document.losses.add("OGRE cannot shear {} as an animation does", "node", node.name)
    if "scale" in tracks and 0 in node.scale:
        document.losses.add("OGRE cannot animate the scale of {} from a rest scale of zero", "node", node.name)
    return keyframes
