"""Skeletons as skins: a node for each bone, and each clip as channels on those nodes.

OGRE scales a bone's vertices along the model's axes and never shears its children; glTF does neither. So a bone that
is scaled unevenly, and each bone below it, is written without scale. Its vertices follow a childless joint on it,
which is turned back to the model's axes and has all the scale.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.common.json_items import Json
from ogretool.formats.context import skeleton_or_warning
from ogretool.formats.gltf.fields import node_item
from ogretool.formats.gltf.writing.animations import Animations, Channel, clock_of
from ogretool.formats.gltf.writing.builder import VERTICES, Builder
from ogretool.formats.registry import stem_of
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.geometry.keys import KEY, TOLERANCE, between, following, keys_of, sample, transforms_of
from ogretool.geometry.quaternions import Transforms, angles_between, are_even, inverse, normalised, slerp
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh, VertexData
from ogretool.model.mesh.posing import influences
from ogretool.model.mesh.skeleton import MAX_WEIGHTS, Clip, Skeleton, repeated

_NO_KEY = keys_of(np.zeros(1), Transforms.of([Transform()]))
_PATHS = ("translation", "rotation", "scale")


class _Track(NamedTuple):
    clip: str
    joint: int
    keys: Array
    """Whole transforms, as glTF has them."""
    paths: tuple[str, ...]


class Rig:
    """A skeleton's joints and keys, written once for all the entities that use it."""

    def __init__(self, builder: Builder, name: str, skeleton: Skeleton, clips: list[Clip], *, has_loose: bool) -> None:
        """`has_loose` adds a joint that stands still, for vertices that no bone moves."""
        self._builder = builder
        self._skeleton = skeleton
        self._rest = skeleton.rest_pose()
        self._bound = skeleton.in_model_space(self._rest)
        self._joint_of = {handle: number for number, handle in enumerate(sorted(skeleton.bones))}
        self._stretch_of = {
            handle: len(self._joint_of) + number for number, handle in enumerate(self._stretched(clips))
        }
        self._nodes, self._parents, binds = self._joints()
        if has_loose:
            self._nodes, self._parents = [*self._nodes, {"name": "still"}], [*self._parents, None]
            binds = np.concatenate([binds, np.eye(4)[None]])
        matrices = np.linalg.pinv(binds).swapaxes(1, 2).reshape(-1, 16).astype("<f4")
        matrices[:, 3::4] = (0, 0, 0, 1)
        self._skin: Json = {"name": name, "inverseBindMatrices": builder.accessor(matrices)}
        if skeleton.blend_mode != "average":
            builder.keep(self._skin, {"blend_mode": skeleton.blend_mode})
        self._lengths = {clip.name: clip.length for clip in clips}
        self._channels = self._write_keys(self._tracks(clips))

    def place(self, parent: Json, animations: Animations) -> int:
        """Hang one entity's joints on a node, and return their skin."""
        first = len(self._builder.lists["nodes"])
        nodes = [dict(each) for each in self._nodes]
        for node, above in zip(nodes, self._parents, strict=True):
            holder = parent if above is None else nodes[above]
            holder.setdefault("children", []).append(self._builder.add("nodes", node))
        for name, channels in self._channels.items():
            animations.add_channels(name, channels, first, self._lengths[name])
        return self._builder.add("skins", self._skin | {"joints": list(range(first, first + len(nodes)))})

    def attributes(self, vertices: VertexData) -> Json:
        joint_of = np.full(1 << 16, len(self._nodes) - 1, "u1" if len(self._nodes) <= 256 else "<u2")
        if len(vertices.weights):
            joints = self._joint_of | self._stretch_of
            joint_of[list(joints)] = list(joints.values())
        bones, weights = influences(vertices)
        joints_of_vertices = joint_of[bones]
        # glTF allows a vertex each joint only once.
        for later in range(1, bones.shape[1]):
            for earlier in range(later):
                same = joints_of_vertices[:, earlier] == joints_of_vertices[:, later]
                weights[same, earlier] += weights[same, later]
                weights[same, later] = 0
        weights = weights.astype("<f4")
        joints_of_vertices[weights == 0] = 0
        accessor = self._builder.accessor(joints_of_vertices, VERTICES)
        del self._builder.lists["accessors"][accessor]["normalized"]
        return {"JOINTS_0": accessor, "WEIGHTS_0": self._builder.accessor(weights, VERTICES)}

    def _stretched(self, clips: list[Clip]) -> list[int]:
        """The bones that are ever scaled unevenly, and those below them."""
        scales = {handle: [self._rest.scale[handle, None]] for handle in self._joint_of}
        for track in (track for clip in clips for track in clip.tracks):
            scales[track.bone].append(track.keys["scale"])
        uneven = {handle for handle, rows in scales.items() if not are_even(np.concatenate(rows))}
        skeleton = self._skeleton
        lineages = {handle: skeleton.lineage(skeleton.bones[handle]) for handle in self._joint_of}
        return [handle for handle, bones in lineages.items() if any(bone.handle in uneven for bone in bones)]

    def _joints(self) -> tuple[list[Json], list[int | None], Array]:
        """The node of each joint, its parent, and its matrix in the bind pose."""
        bones, now = [self._skeleton.bones[handle] for handle in self._joint_of], np.zeros(1)
        rests = {bone.handle: self._rest.single(bone.handle) for bone in bones}
        parents = [None if bone.parent is None else self._joint_of[bone.parent] for bone in bones]
        bound, stretches = self._bound._replace(scale=self._bound.scale.copy()), []
        for handle in self._stretch_of:
            rigid, stretch = self._apart(handle, {}, now)
            rests[handle] = rigid.single()
            bound.scale[handle] /= np.where(stretch.scale[0] == 0, 1, stretch.scale[0])
            stretches.append(node_item(f"{self._skeleton.bones[handle].name}.stretch", stretch.single()))
            self._builder.keep(stretches[-1], {"role": "stretch"})
            parents.append(self._joint_of[handle])
        unturned = self._bound.rows(list(self._stretch_of))
        unturned.rotation[:] = Transform().rotation
        binds = np.concatenate([bound.rows(list(self._joint_of)).matrices(), unturned.matrices()])
        return [*(node_item(bone.name, rests[bone.handle]) for bone in bones), *stretches], parents, binds

    def _stretched_lineage(self, handle: int) -> list[int]:
        bones = self._skeleton.lineage(self._skeleton.bones[handle])
        return [bone.handle for bone in bones if bone.handle in self._stretch_of]

    def _apart(self, handle: int, keys: dict[int, Array], times: Array) -> tuple[Transforms, Transforms]:
        """A stretched bone at some times: its own node, and the joint that has its scale."""
        own, *above = (
            self._rest.rows([each]).keyed(sample(keys.get(each, _NO_KEY), times))
            for each in self._stretched_lineage(handle)
        )
        ones = np.ones(own.scale.shape)
        inherited = np.prod([ones, *(each.scale for each in above)], axis=0)
        unturn = np.tile(inverse(self._bound.rotation[handle]), (len(times), 1))
        rigid = Transforms(own.position * inherited, own.rotation, ones)
        return rigid, Transforms(0 * ones, unturn, own.scale * inherited)

    def _tracks(self, clips: list[Clip]) -> list[_Track]:
        plain: list[tuple[str, int, Array]] = []
        stretched: list[_Track] = []
        for clip in clips:
            keys = _timed_keys(clip, min(self._joint_of))
            plain += [(clip.name, bone, rows) for bone, rows in keys.items() if bone not in self._stretch_of]
            for handle in self._stretch_of:
                stretched += self._stretched_tracks(clip.name, handle, keys)
        return self._plain_tracks(plain) + stretched if plain else stretched

    def _stretched_tracks(self, clip: str, handle: int, keys: dict[int, Array]) -> list[_Track]:
        moved = [keys[each]["time"] for each in self._stretched_lineage(handle) if each in keys]
        if not moved:
            return []
        times, size = np.concatenate(moved), self._skeleton.size()
        rigid = following(lambda moments: self._apart(handle, keys, moments)[0], times, size, slerp)
        stretch = following(lambda moments: self._apart(handle, keys, moments)[1], times, size, slerp)
        return [
            _Track(clip, self._joint_of[handle], rigid, _PATHS[:2]),
            _Track(clip, self._stretch_of[handle], stretch, _PATHS[2:]),
        ]

    def _plain_tracks(self, tracks: list[tuple[str, int, Array]]) -> list[_Track]:
        """All at once, since there are many and each is short. A long turn gets keys between its own."""
        counts = np.array([len(rows) for _, _, rows in tracks])
        keys = np.frombuffer(b"".join(rows.tobytes() for _, _, rows in tracks), KEY)
        onward = np.arange(1, len(keys) + 1)
        onward[counts.cumsum() - 1] -= 1
        given, times = transforms_of(keys), keys["time"].astype(float)
        turns = normalised(given.rotation)
        pieces = _pieces_for(angles_between(turns, turns[onward]))
        # A step has no room for more keys.
        pieces = np.where((pieces > 1) & (times[onward] - times > 1e-4 * np.maximum(times, 1)), pieces, 1)
        check_limit("triangles", int(pieces.sum()), "keys")
        start = np.repeat(np.arange(len(keys)), pieces)
        shares = expand_ranges(np.zeros(len(keys), int), pieces) / pieces[start]
        rests = self._rest.rows(np.repeat([bone for _, bone, _ in tracks], counts)[start])
        poses = rests.keyed(between(given.rows(start), given.rows(onward[start]), shares[:, None]))
        whole = keys_of(times[start] + shares * (times[onward] - times)[start], poses)
        is_scaled = np.logical_or.reduceat((keys["scale"] != 1).any(axis=1), counts.cumsum() - counts)
        each_track = np.split(whole, pieces.cumsum()[counts.cumsum() - 1][:-1])
        return [
            _Track(clip, self._joint_of[bone], rows, _PATHS[: 2 + scaled])
            for (clip, bone, _), rows, scaled in zip(tracks, each_track, is_scaled.tolist(), strict=True)
        ]

    def _write_keys(self, tracks: list[_Track]) -> dict[str, list[Channel]]:
        """Tracks share one view for each kind of value, and one accessor where their times are the same."""
        channels: dict[str, list[Channel]] = {name: [] for name in self._lengths}
        clocks: dict[bytes, int] = {}
        for track in tracks:
            if (times := track.keys["time"].tobytes()) not in clocks:
                clocks[times] = self._builder.accessor(track.keys["time"], bounded=True)
        for path, field in zip(_PATHS, ("position", "rotation", "scale"), strict=True):
            users = [track for track in tracks if path in track.paths]
            if not users:
                continue
            values = np.concatenate([track.keys[field] for track in users])
            values = np.roll(values, -1, axis=1) if path == "rotation" else values
            outputs = self._builder.accessors(values, [len(track.keys) for track in users])
            for track, output in zip(users, outputs, strict=True):
                channels[track.clip].append(Channel(track.joint, path, clocks[track.keys["time"].tobytes()], output))
        return channels


def _pieces_for(angles: Array) -> Array:
    """How many turns at an even pace it takes to follow one of OGRE's, which is fastest half way."""
    unevenness = np.tan(angles / 4) ** 3 / TOLERANCE
    return np.where(unevenness > 4, np.ceil(np.sqrt(unevenness)), 1).astype(int)


def _timed_keys(clip: Clip, any_bone: int) -> dict[int, Array]:
    """Each bone's keys at times that glTF allows. One track goes on to the clip's end, which gives it its length."""
    keys = {track.bone: track.keys for track in clip.tracks} or {any_bone: _NO_KEY}
    is_short = max(rows["time"][-1] for rows in keys.values()) < clip.length
    for number, (bone, rows) in enumerate(keys.items()):
        times, is_held = rows["time"], is_short and number == 0
        if is_held or times[0] < 0 or (times[1:] <= times[:-1]).any():
            times = clock_of(times, clip.length if is_held else 0)
            keys[bone] = following(partial(sample, rows), times, 1)
    return keys


class Skins:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._rigs: dict[tuple[str, bool], Rig | None] = {}

    def rig_of(self, mesh: Mesh, label: str) -> Rig | None:
        """None if it has no skeleton that can be written."""
        losses, weights = self._builder.losses, [each.weights for each in mesh.vertex_sets().values()]
        skeleton = self._skeleton(mesh.skeleton) if mesh.skeleton else None
        if not (mesh.skeleton and skeleton and skeleton.bones):
            if mesh.skeleton or any(map(len, weights)):
                losses.add("the glTF leaves out the skeleton and bone weights of {}", "mesh", label)
            return None
        is_astray = any(not np.isin(each["bone"], list(skeleton.bones)).all() for each in weights)
        if is_astray:
            losses.add("weights for bones that the skeleton lacks move nothing in {}", "mesh", label)
        if any(np.bincount(each["vertex"]).max(initial=0) > MAX_WEIGHTS for each in weights):
            message = f"some vertices of '{label}' have over {MAX_WEIGHTS} weights; as in OGRE, the largest are kept"
            self._builder.context.report.add("note", "convert/weights-trimmed", message)
        key = (mesh.skeleton, is_astray or not all(map(len, weights)))
        if key not in self._rigs:
            self._rigs[key] = self._write(mesh.skeleton, skeleton, has_loose=key[1])
        return self._rigs[key]

    def _skeleton(self, name: str) -> Skeleton | None:
        return skeleton_or_warning(self._builder.context.assets, self._builder.context.report, name)

    def _write(self, name: str, skeleton: Skeleton, *, has_loose: bool) -> Rig | None:
        losses = self._builder.losses
        with np.errstate(all="ignore"):
            is_finite = all(np.isfinite(part).all() for part in skeleton.in_model_space(skeleton.rest_pose()))
        if not is_finite:
            losses.add("glTF cannot hold {} with bones that are not finite", "skeleton", name)
            return None
        clips = []
        for clip in skeleton.clips(self._skeleton).values():
            if clip.is_finite:
                clips.append(clip)
            else:
                losses.add("glTF cannot hold {} with keys that are not finite", "animation", clip.name)
        for repeat in repeated(clip.name for clip in skeleton.animations):
            losses.add("only the first is kept of {} that a skeleton has twice", "animation name", repeat)
        label = stem_of(name.replace("\\", "/").rpartition("/")[2])
        return Rig(self._builder, label, skeleton, clips, has_loose=has_loose)
