"""A skeleton as OGRE holds it: bones in their bind pose, and the clips that move them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np

from ogretool.core.findings import examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import keys_of, sample, transforms_of
from ogretool.geometry.quaternions import Transforms, inverse, multiply, rotate
from ogretool.geometry.transform import Transform

MAX_BONES = 256
MAX_KEYS = 0xFFFF
"""In one track: OGRE counts them in 16 bits."""
MAX_WEIGHTS = 4
"""On one vertex: OGRE keeps the largest."""

_STILL = "still"

BlendMode = Literal["average", "cumulative"]
Value = TypeVar("Value")


@dataclass(slots=True)
class Bone:
    handle: int
    """The number by which bone weights and tracks name it."""
    name: str
    rest: Transform
    """The bind pose, in which the mesh's vertices lie. Relative to its parent."""
    parent: int | None = None


@dataclass(slots=True, eq=False)
class BoneTrack:
    bone: int
    keys: Array
    """Records of `KEY` in the order of their times, each relative to the bone's bind pose."""


@dataclass(slots=True, eq=False)
class Clip:
    name: str
    length: float
    tracks: list[BoneTrack] = field(default_factory=list)
    base: tuple[str, float] | None = None
    """The clip and time whose pose is taken off every key, for additive blending. No name means this clip."""

    @property
    def key_count(self) -> int:
        return sum(len(track.keys) for track in self.tracks)

    @property
    def is_finite(self) -> bool:
        numbers = np.frombuffer(b"".join(track.keys.tobytes() for track in self.tracks), "<f4")
        return math.isfinite(self.length) and bool(np.isfinite(numbers).all())


@dataclass(frozen=True, slots=True)
class Link:
    """Another skeleton file, whose clips this one plays on the bones with the same handles."""

    skeleton: str
    scale: float = 1.0
    """The factor on those clips' offsets."""


@dataclass(slots=True, eq=False)
class Skeleton:
    bones: dict[int, Bone] = field(default_factory=dict)
    """By handle. No bone is its own ancestor."""
    animations: list[Clip] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    blend_mode: BlendMode = "average"
    is_big_endian: bool = field(default=False, compare=False)
    """The byte order of its binary file. OGRE reads both on any machine."""

    def attach(self, child: Bone, parent: Bone) -> str | None:
        """Give a bone its parent, or say why it cannot have that one."""
        if child.parent is not None:
            return f"the bone '{child.name}' is given a second parent, '{parent.name}'"
        if any(bone is child for bone in self.lineage(parent)):
            return f"with '{parent.name}' as its parent, the bone '{child.name}' is its own ancestor"
        child.parent = parent.handle
        return None

    def still_bone(self) -> int:
        """The handle of a bone for vertices that no clip moves. It is added if there is room; else it is a root."""
        last = self.bones[max(self.bones)]
        is_moved = any(track.bone == last.handle for clip in self.animations for track in clip.tracks)
        if last.name.startswith(_STILL) and last.parent is None and not is_moved:
            return last.handle
        if len(self.bones) >= MAX_BONES:
            return [*self.lineage(last)][-1].handle
        name = unique_names([*(bone.name for bone in self.bones.values()), _STILL])[-1]
        self.bones[last.handle + 1] = Bone(last.handle + 1, name, Transform())
        return last.handle + 1

    def lineage(self, bone: Bone) -> Iterator[Bone]:
        """The bone, its parent, and so on to a root."""
        yield bone
        while bone.parent is not None:
            bone = self.bones[bone.parent]
            yield bone

    def rest_pose(self) -> Transforms:
        """A row for each handle up to the highest."""
        handles = range(max(self.bones, default=-1) + 1)
        return Transforms.of([self.bones[each].rest if each in self.bones else Transform() for each in handles])

    def in_model_space(self, pose: Transforms) -> Transforms:
        """`pose` has each bone relative to its parent."""
        world = Transforms(*(part.copy() for part in pose))
        children: dict[int | None, list[int]] = {}
        for bone in self.bones.values():
            children.setdefault(bone.parent, []).append(bone.handle)
        generation = children.get(None, [])
        while parents := [parent for parent in generation for _ in children.get(parent, ())]:
            generation = [child for parent in generation for child in children.get(parent, ())]
            for part, values in zip(world, world.rows(parents).child(pose.rows(generation)), strict=True):
                part[generation] = values
        return world

    def size(self) -> float:
        """Across the bones in their bind pose; 0 if they all lie at one point."""
        places = self.in_model_space(self.rest_pose()).position
        return float(np.linalg.norm(np.ptp(places, axis=0))) if len(places) else 0.0

    def without_base(self, clip: Clip) -> Clip:
        """A clip with its base pose taken off the keys, as OGRE does before it plays it."""
        if clip.base is None:
            return clip
        name, time = clip.base
        source = next((each for each in self.animations if name and each.name == name), clip)
        base_keys = {track.bone: track.keys for track in source.tracks if len(track.keys)}
        tracks = []
        for track in clip.tracks:
            keys = track.keys
            if track.bone in base_keys:
                base = sample(base_keys[track.bone], np.array([time]))
                keys = keys_of(keys["time"], base.keys_for(transforms_of(keys)))
            tracks.append(BoneTrack(track.bone, keys))
        return Clip(clip.name, clip.length, tracks)

    def clips(self, find: Callable[[str], "Skeleton | None"]) -> dict[str, Clip]:
        """All that OGRE can play on it, ready to apply: its own clips, then those of the skeletons that it links to."""
        found: dict[str, Clip] = {}
        seen: set[str] = set()
        pending: list[tuple[Skeleton, float | None]] = [(self, None)]
        while pending:
            skeleton, scale = pending.pop()
            for clip in skeleton.animations:
                if clip.name not in found:
                    found[clip.name] = self._borrowed(skeleton.without_base(clip), 1 if scale is None else scale)
            for link in reversed(skeleton.links):
                if link.skeleton not in seen and (linked := find(link.skeleton)):
                    seen.add(link.skeleton)
                    # Only the first link of a chain scales.
                    pending.append((linked, link.scale if scale is None else scale))
        return found

    def _borrowed(self, clip: Clip, scale: float) -> Clip:
        tracks = [track for track in clip.tracks if track.bone in self.bones and len(track.keys)]
        if scale != 1:
            tracks = [BoneTrack(track.bone, track.keys.copy()) for track in tracks]
            for track in tracks:
                track.keys["position"] *= scale
                track.keys["scale"] = 1 + (track.keys["scale"] - 1) * scale
        return replace(clip, tracks=tracks)

    def skinning_matrices(self, clip: Clip | None, time: float) -> Array:
        """For each handle, the 4 x 4 matrix that takes a vertex from the bind pose to a clip's pose."""
        rest = self.rest_pose()
        keys = Transforms.of([Transform()] * len(rest.position))
        for track in clip.tracks if clip else ():
            for part, value in zip(keys, sample(track.keys, np.array([time])), strict=True):
                part[track.bone] = value[0]
        bound, posed = self.in_model_space(rest), self.in_model_space(rest.keyed(keys))
        return skinning_transforms(bound, posed).matrices()

    def faults(self) -> Iterator[tuple[str, str]]:
        """What keeps OGRE from loading or playing it, as a place and a cause."""
        if not self.bones:
            yield "bones", "it has no bones"
        elif len(self.bones) > MAX_BONES:
            yield "bones", f"it has {len(self.bones):,} bones, and OGRE allows {MAX_BONES}"
        elif gaps := [handle for handle in range(len(self.bones)) if handle not in self.bones]:
            yield "bones", f"no bone has handle {examples(gaps)}, but higher ones are used"
        for name in repeated(bone.name for bone in self.bones.values()):
            yield f"bone '{name}'", "two bones have this name"
        for name in repeated(clip.name for clip in self.animations):
            yield f"animation '{name}'", "two animations have this name"
        by_name = {clip.name: clip for clip in self.animations}
        for clip in self.animations:
            yield from ((f"animation '{clip.name}'", cause) for cause in self._clip_faults(clip, by_name))

    def _clip_faults(self, clip: Clip, by_name: dict[str, Clip]) -> Iterator[str]:
        for handle in repeated(track.bone for track in clip.tracks):
            yield f"two of its tracks move the bone '{self.bones[handle].name}'"
        for track in clip.tracks:
            if len(track.keys) > MAX_KEYS:
                name = self.bones[track.bone].name
                yield f"the bone '{name}' has {len(track.keys):,} keys, and OGRE plays {MAX_KEYS:,}; try --thin-keys"
        if clip.base and (name := clip.base[0]):
            if name not in by_name:
                yield f"its keys are relative to the animation '{name}', which the skeleton does not have"
            elif lacking := {track.bone for track in clip.tracks} - {track.bone for track in by_name[name].tracks}:
                bones = examples(self.bones[handle].name for handle in sorted(lacking))
                yield f"its keys are relative to the animation '{name}', which has no track for {bones}"


def skinning_transforms(bound: Transforms, posed: Transforms) -> Transforms:
    """From bones' bind poses to other poses, in model space. OGRE scales along the model's axes, not the bone's."""
    _, _, scale = bound.keys_for(posed)
    rotation = multiply(posed.rotation, inverse(bound.rotation))
    return Transforms(posed.position - rotate(rotation, scale * bound.position), rotation, scale)


def repeated(values: Iterable[Value]) -> list[Value]:
    return [value for value, count in Counter(values).items() if count > 1]


def unique_names(names: Iterable[str]) -> list[str]:
    """A name that has come before gets a number. A line break would end a name in a binary file."""
    wanted = [name.replace("\n", " ") for name in names]
    reserved, taken, result = set(wanted), set(), []
    numbers: Counter[str] = Counter()
    for first in wanted:
        name = first
        while name in taken or (name != first and name in reserved):
            numbers[first] += 1
            name = f"{first}_{numbers[first] + 1}"
        taken.add(name)
        result.append(name)
    return result
