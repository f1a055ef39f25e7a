"""Node animations. OGRE's keys are relative to the rest pose, and glTF's take its place."""

from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import differing_fields, json_number
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, Vector, float32, multiply, normalised
from ogretool.model.scene import Animation
from ogretool.model.scene.motion import spline_tangents


class Channel(NamedTuple):
    """With the accessors of its times and values."""

    node: int
    path: str
    input: int
    output: int


class Animations:
    """Animations of one name on several nodes, bones and meshes become one clip, so that they play together."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._clips: dict[str, Json] = {}
        self._last_nodes: dict[str, int] = {}
        self._channel_count = 0

    def add_channels(self, name: str, channels: list[Channel], first_node: int, length: float) -> None:
        """The clip of a skeleton or mesh. Its channels count their nodes from `first_node`."""
        self._channel_count += len(channels)
        check_limit("objects", self._channel_count, "animation channels")
        clip = self._clips.get(name) or self._new_clip(name)
        for node, path, times, values in channels:
            clip["channels"].append(
                {"sampler": len(clip["samplers"]), "target": {"node": first_node + node, "path": path}}
            )
            clip["samplers"].append({"input": times, "output": values})
        self._builder.keep(clip["channels"][-len(channels)], {"clip_length": json_number(length)})

    def add(self, animation: Animation, node: int, rest: Transform, stretch: Vector) -> None:
        """`rest` is the node as written, and `stretch` the factor that its position was multiplied by."""
        keys = sorted(animation.keyframes, key=lambda key: key.time)
        if not keys:
            self._builder.losses.add("glTF cannot hold {} with no keyframe", "animation", animation.name)
            return
        extended = sum(key.extension is not None for key in keys)
        self._builder.losses.add("glTF cannot hold the custom XML of {}", "keyframe", animation.name, extended)
        times = _rising([key.time for key in keys])
        turns = [multiply(rest.rotation, normalised(key.rotation)) for key in keys]
        with np.errstate(all="ignore"):
            tracks = {
                "translation": np.array([key.position for key in keys]) * stretch + rest.position,
                "rotation": np.array(turns)[:, [1, 2, 3, 0]],
                "scale": np.array([key.scale for key in keys]) * rest.scale,
            }
            is_spline = animation.interpolation == "spline" and len(keys) > 1
            curved = {path: _spline(times, tracks[path]) for path in ("translation", "scale") if is_spline}
            outputs = {path: values.astype("<f4") for path, values in (tracks | curved).items()}
        if not all(np.isfinite(values).all() for values in (times, *outputs.values())):
            self._builder.losses.add("glTF cannot hold {} with keys that are not finite", "animation", animation.name)
            return
        clip = self._clip(animation.name, node)
        clock = self._builder.accessor(times, bounded=True)
        for path, values in outputs.items():
            sampler = {"input": clock, "output": self._builder.accessor(values)}
            clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
            clip["samplers"].append({**sampler, "interpolation": "CUBICSPLINE" if path in curved else "LINEAR"})
        assumed = Animation(length=float(times[-1]), rotation_interpolation="spherical")
        self._builder.keep(clip["channels"][-len(outputs)], differing_fields(animation, assumed))

    def _clip(self, name: str, node: int) -> Json:
        """A node can have two animations of one name, and a clip only one."""
        is_new = name not in self._clips or self._last_nodes.get(name) == node
        self._last_nodes[name] = node
        return self._new_clip(name) if is_new else self._clips[name]

    def _new_clip(self, name: str) -> Json:
        self._clips[name] = {"name": name, "channels": [], "samplers": []}
        self._builder.add("animations", self._clips[name])
        return self._clips[name]


def clock_of(times: Array, length: float) -> Array:
    """Times that glTF allows, at which to sample keys: rising from zero or later, and going on to a clip's end."""
    times = times.astype("<f4")
    before_steps = np.nextafter(times[1:][times[1:] == times[:-1]], np.float32(-np.inf))
    end = np.array([times.max(initial=length)], "<f4")
    return np.unique(np.maximum(np.concatenate([times, before_steps, end]), 0))


def _rising(times: list[float]) -> Array:
    """From zero up, with keys that share a time set a hair apart."""
    spaced: list[float] = []
    for time in times:
        earliest = spaced[-1] * (1 + 2**-21) + 1e-9 if spaced else 0.0
        spaced.append(float32(max(time, earliest)))
    return np.array(spaced, "<f4")


def _spline(times: Array, values: Array) -> Array:
    """OGRE's Catmull-Rom curve, as glTF's in-tangent, value and out-tangent for each key."""
    tangents = spline_tangents(values)
    # OGRE's tangents are per segment, and glTF's per second.
    spans = np.pad(np.diff(times), 1, mode="edge")[:, None]
    return np.stack([tangents / spans[:-1], values, tangents / spans[1:]], axis=1).reshape(-1, 3)
