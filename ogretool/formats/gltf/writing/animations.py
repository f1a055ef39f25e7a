"""Node animations. OGRE's keys are relative to the rest pose, and glTF's take its place."""

import numpy as np

from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import differing_fields
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, Vector, float32, multiply, normalised
from ogretool.model.scene import Animation


class Animations:
    """Animations of one name on several nodes become one clip, so that they play together."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._clips: dict[str, Json] = {}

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
        clip = self._clips.get(name)
        if clip is None or clip["channels"][-1]["target"]["node"] == node:
            clip = self._clips[name] = {"name": name, "channels": [], "samplers": []}
            self._builder.add("animations", clip)
        return clip


def _rising(times: list[float]) -> Array:
    """From zero up, with keys that share a time set a hair apart."""
    spaced: list[float] = []
    for time in times:
        earliest = spaced[-1] * (1 + 2**-21) + 1e-9 if spaced else 0.0
        spaced.append(float32(max(time, earliest)))
    return np.array(spaced, "<f4")


def _spline(times: Array, values: Array) -> Array:
    """OGRE's Catmull-Rom curve, as glTF's in-tangent, value and out-tangent for each key."""
    is_closed = (values[0] == values[-1]).all()
    padded = np.vstack([values[-2 if is_closed else 0], values, values[1 if is_closed else -1]])
    tangents = (padded[2:] - padded[:-2]) / 2
    # OGRE's tangents are per segment, and glTF's per second.
    spans = np.pad(np.diff(times), 1, mode="edge")[:, None]
    return np.stack([tangents / spans[:-1], values, tangents / spans[1:]], axis=1).reshape(-1, 3)
