"""A file's animations as glTF means them: for each clip and node, a curve for each property."""

from dataclasses import dataclass, field

import numpy as np

from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.vocabulary import OURS, Item
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import SHORTEST_SPAN, spans_at
from ogretool.geometry.quaternions import Transforms, normalised, slerp
from ogretool.model.mesh.skeleton import unique_names

PATHS = {"translation": 3, "rotation": 4, "scale": 3}
"""The parts of a transform, and how many numbers each has."""
_CURVE_STEPS = 4
_STEP_LEAD = 1e-3
"""How long before a step its old value is still held, as a share of the time since the last key."""


@dataclass(frozen=True, slots=True)
class Curve:
    channel: Item
    times: Array
    values: Array
    """Shaped (keys, 1, width), or (keys, 3, width) with a tangent on each side. A rotation is x, y, z, w."""
    interpolation: str
    is_rotation: bool
    clip_length: float | None

    def key_times(self, steps: int = _CURVE_STEPS) -> Array:
        """The times at which straight lines between values follow it, with so many `steps` for each cubic piece."""
        spans = np.diff(self.times)
        if self.interpolation == "CUBICSPLINE":
            between = (self.times[:-1, None] + spans[:, None] * np.arange(1, steps) / steps).ravel()
        else:
            leads = np.maximum(np.minimum(spans * _STEP_LEAD, SHORTEST_SPAN / 2), self.times[1:] * 2**-22)
            is_step = np.diff(self.values, axis=0).any(axis=(1, 2)) & ((self.interpolation == "STEP") | (spans == 0))
            between = np.maximum(self.times[1:] - leads, self.times[0])[is_step]
        return np.concatenate([self.times, between])

    def at(self, times: Array) -> Array:
        before, after, t = spans_at(self.times, times)
        start, end = self.values[before], self.values[after]
        if self.interpolation == "CUBICSPLINE":
            ease = t * t * (3 - 2 * t)
            span = (self.times[after] - self.times[before])[:, None]
            bend = span * t * (1 - t) * ((1 - t) * start[:, 2] - t * end[:, 0])
            return np.asarray(start[:, 1] * (1 - ease) + end[:, 1] * ease + bend)
        t *= self.interpolation != "STEP"
        if self.is_rotation:
            return slerp(start[:, 0], end[:, 0], t)
        return np.asarray(start[:, 0] + (end[:, 0] - start[:, 0]) * t)


@dataclass(slots=True, eq=False)
class Channels:
    """One clip."""

    name: str
    item: Item
    moves: dict[int, dict[str, Curve]] = field(default_factory=dict)
    """By node, and then by one of `PATHS`."""
    weights: dict[int, Curve] = field(default_factory=dict)
    length: float = 0.0

    def length_for(self, curves: list[Curve]) -> float:
        """Our writer notes a length on the first channel of each skeleton and mesh, whose clips may differ in it."""
        return next((curve.clip_length for curve in curves if curve.clip_length is not None), self.length)

    def pose(self, node: int, rest: Transforms, times: Array) -> Transforms:
        """A node's own transform at some times. `rest` has one row."""
        curves = self.moves.get(node, {})
        position, rotation, scale = (
            curves[path].at(times) if path in curves else np.repeat(still, len(times), axis=0)
            for path, still in zip(PATHS, rest, strict=True)
        )
        return Transforms(
            position, normalised(np.roll(rotation, 1, axis=1)) if "rotation" in curves else rotation, scale
        )


def read_channels(document: Document) -> list[Channels]:
    """Each has a name of its own, since OGRE would take two of one name for one clip."""
    items = document.all("animations")
    wanted = [item.name() or f"animation{number}" for number, item in enumerate(items)]
    clips = [Channels(name, item) for name, item in zip(unique_names(wanted), items, strict=True)]
    for name, clip in zip(wanted, clips, strict=True):
        if name != clip.name:
            document.context.report.add("note", "scene/renamed", f"a further animation '{name}' is named '{clip.name}'")
        _read_clip(document, clip)
    return clips


def _read_clip(document: Document, clip: Channels) -> None:
    samplers = clip.item.children("samplers")
    for channel in clip.item.children("channels"):
        target = channel.child("target")
        path = target.text("path")
        if "node" not in target or path not in (*PATHS, "weights"):
            continue  # and so it is recorded as unread
        node = target.index("node", document.all("nodes"))
        curve = _read_curve(document, channel, samplers[channel.index("sampler", samplers)], path)
        if path == "weights":
            clip.weights[node] = curve
        else:
            clip.moves.setdefault(node, {})[path] = curve
        clip.length = max(clip.length, float(curve.times[-1]))


def _read_curve(document: Document, channel: Item, sampler: Item, path: str) -> Curve:
    interpolation = sampler.choice("interpolation", ("LINEAR", "STEP", "CUBICSPLINE"), "LINEAR")
    times = document.floats(sampler, "input", 1).ravel().astype(np.float64)
    values = document.floats(sampler, "output", PATHS.get(path, 1)).astype(np.float64)
    per_key = 3 if interpolation == "CUBICSPLINE" else 1
    rows = len(times) * per_key
    if not rows or not len(values) or (len(values) % rows if path == "weights" else len(values) != rows):
        raise sampler.error(f"it has {len(times):,} times and {len(values):,} values")
    if (np.diff(times) < 0).any():
        raise sampler.error("the times do not rise", "input")
    kept = channel.extension(OURS) if "extensions" in channel else Item({})
    length = kept.number("clip_length", 0) if "clip_length" in kept else None
    return Curve(channel, times, values.reshape(len(times), per_key, -1), interpolation, path == "rotation", length)
