"""glTF's channels as node animations: one list of whole poses for each node of each clip."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.gltf.fields import restore_fields
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.shear import Frame
from ogretool.formats.gltf.vocabulary import OURS, Item
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.transform import Transform, float32, inverse, multiply, normalised
from ogretool.model.scene import Animation, Keyframe, Node

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_CURVE_STEPS = 4
_STEP_LEAD = 1e-3
"""How long before a step its old value is still held, as a share of the time since the last key."""


@dataclass(frozen=True, slots=True)
class Placed:
    """A node of the scene, with its transform as glTF has it and the frame of its parent."""

    node: Node
    local: Transform
    parent: Frame


@dataclass(frozen=True, slots=True)
class _Track:
    times: Array
    values: Array
    """Shaped (keys, 1, width), or (keys, 3, width) with a tangent on each side."""
    interpolation: str

    def key_times(self, *, follow_curves: bool) -> Array:
        """The times at which straight lines between poses follow this track."""
        shares = {"STEP": [1 - _STEP_LEAD], "CUBICSPLINE": np.arange(1, _CURVE_STEPS * follow_curves) / _CURVE_STEPS}
        between = self.times[:-1, None] + np.diff(self.times)[:, None] * shares.get(self.interpolation, [])
        changes = np.diff(self.values, axis=0).any(axis=(1, 2)) | (self.interpolation == "CUBICSPLINE")
        return np.concatenate([self.times, between[changes].ravel()])

    def at(self, times: Array) -> Array:
        before = np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
        start, end = self.values[before], self.values[after]
        if self.interpolation == "CUBICSPLINE":
            ease = t * t * (3 - 2 * t)
            bend = span * t * (1 - t) * ((1 - t) * start[:, 2] - t * end[:, 0])
            return np.asarray(start[:, 1] * (1 - ease) + end[:, 1] * ease + bend)
        t *= self.interpolation != "STEP"
        if self.values.shape[2] == 4:
            return _slerp(start[:, 0], end[:, 0], t)
        return np.asarray(start[:, 0] + (end[:, 0] - start[:, 0]) * t)


def read_animations(document: Document, placed: Mapping[int, Placed]) -> None:
    key_count = 0
    for number, clip in enumerate(document.all("animations")):
        name = clip.name(f"animation{number}")
        by_node = _channels_by_node(document, clip)
        samplers = clip.children("samplers")
        animations = []
        for index in (index for index in by_node if index in placed):
            animation = Animation(name, rotation_interpolation="spherical")
            ours = next(iter(by_node[index].values())).extension(OURS)
            restore_fields(animation, ours)
            tracks = {
                path: _read_track(document, samplers[channel.index("sampler", samplers)], path)
                for path, channel in by_node[index].items()
            }
            follow = animation.interpolation != "spline"
            times = np.concatenate([track.key_times(follow_curves=follow) for track in tracks.values()])
            times = np.unique(times.astype(np.float32)).astype(np.float64)
            key_count += len(times)
            check_limit("objects", key_count, "keyframes", where=clip.pointer)
            animation.keyframes = _keyframes(document, placed[index], tracks, times)
            placed[index].node.animations.append(animation)
            animations.append((animation, "length" in ours))
        # All nodes of a clip loop together.
        length = max((animation.keyframes[-1].time for animation, _ in animations), default=0.0)
        for animation, has_length in animations:
            animation.length = animation.length if has_length else length


def _channels_by_node(document: Document, clip: Item) -> dict[int, dict[str, Item]]:
    by_node: dict[int, dict[str, Item]] = {}
    for channel in clip.children("channels"):
        target = channel.child("target")
        if "node" in target and target.text("path") in _WIDTHS:
            by_node.setdefault(target.index("node", document.all("nodes")), {})[target.text("path")] = channel
    return by_node


def _read_track(document: Document, sampler: Item, path: str) -> _Track:
    interpolation = sampler.choice("interpolation", ("LINEAR", "STEP", "CUBICSPLINE"), "LINEAR")
    times = document.floats(sampler, "input", 1).ravel().astype(np.float64)
    values = document.floats(sampler, "output", _WIDTHS[path]).astype(np.float64)
    per_key = 3 if interpolation == "CUBICSPLINE" else 1
    if not len(times) or len(values) != len(times) * per_key:
        raise sampler.error(f"it has {len(times):,} times and {len(values):,} values")
    if (np.diff(times) < 0).any():
        raise sampler.error("the times do not rise", "input")
    return _Track(times, values.reshape(len(times), per_key, -1), interpolation)


def _keyframes(document: Document, placed: Placed, tracks: dict[str, _Track], times: Array) -> list[Keyframe]:
    position, (w, *axis), scale = placed.local
    resting = {"translation": position, "rotation": (*axis, w), "scale": scale}
    columns = [tracks[path].at(times).tolist() if path in tracks else [resting[path]] * len(times) for path in _WIDTHS]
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


def _slerp(start: Array, end: Array, t: Array) -> Array:
    start, end = unit_vectors(start), unit_vectors(end)
    cosine = (start * end).sum(axis=1, keepdims=True)
    # Kept above zero, where the two sines still have the right ratio.
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    return unit_vectors(start * np.sin((1 - t) * angle) + end * np.copysign(np.sin(t * angle), cosine))
