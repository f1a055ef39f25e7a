"""Joints as an OGRE skeleton whose clips put every vertex where glTF's put it."""

from dataclasses import dataclass, field

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.gltf.reading.channels import Channels
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.joints import Hierarchy, is_similarity
from ogretool.formats.gltf.vocabulary import Item
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import following, needed_keys, transforms_of
from ogretool.geometry.quaternions import Transforms, multiply
from ogretool.model.mesh.posing import through
from ogretool.model.mesh.skeleton import Bone, BoneTrack, Clip, Skeleton, unique_names

_VISIBLE = 1e-3
_ROUNDING = 1e-5


@dataclass(slots=True, eq=False)
class Armature:
    """The nodes that one skeleton is made of. Its space is that of the `anchor` node, put through `entry`."""

    skin: Item
    anchor: int | None
    entry: Array
    is_ours: bool
    binds: dict[int, Array] = field(default_factory=dict)
    """Each node's matrix in the bind pose."""
    stretches: dict[int, int] = field(default_factory=dict)
    """For a bone that our writer gave a joint for its scale, that joint."""


class Bones:
    def __init__(self, document: Document, tree: Hierarchy, armature: Armature, nodes: list[int]) -> None:
        """`nodes` are those that become bones, in the order of their handles."""
        self._document = document
        self._tree = tree
        self._armature = armature
        self.handles = {node: handle for handle, node in enumerate(nodes)}
        self._lineages = {node: tree.lineage(node, armature.anchor) for node in nodes}
        self._parents = {
            node: next((each for each in above if each in self.handles), None)
            for node, (_, *above) in self._lineages.items()
        }
        self._deformers = {node: armature.stretches.get(node, node) for node in nodes}
        bound = Transforms.nearest(np.array([armature.binds[node] for node in nodes]))
        # Skinning undoes the scale of a bind pose, so an exporter's hundredth would only shrink what is put on a bone.
        scales = np.ones(bound.scale.shape)
        if armature.is_ours:
            scales = Transforms.nearest(np.array([armature.binds[self._deformers[node]] for node in nodes])).scale
        self._bound = bound._replace(scale=np.where(scales == 0, 1, scales))
        self._units = (bound.scale / self._bound.scale).mean(axis=1)
        is_even = {node: tree.is_even(node) for node in {each for line in self._lineages.values() for each in line}}
        agreeing = {
            node
            for node, line in self._lineages.items()
            if all(is_even[each] for each in line)
            and is_similarity(armature.binds[node])
            and node not in armature.stretches
        }
        self._plain = {node for node in agreeing if tree.parents.get(node) in agreeing}
        """The bones whose own transforms mean the same to OGRE, but for their units."""
        self._sheared: set[int] = set()

    def skeleton(self) -> Skeleton:
        tree, skeleton = self._tree, Skeleton()
        names = unique_names(tree.items[node].name() or f"bone{node}" for node in self.handles)
        for (node, handle), name in zip(self.handles.items(), names, strict=True):
            parent, rest = self._parents[node], self._bound.rows([handle])
            if parent is not None:
                rest = self._bound.rows([self.handles[parent]]).local(rest)
            rest = rest._replace(scale=_snapped(rest.scale))
            skeleton.bones[handle] = Bone(handle, name, rest.single(), None if parent is None else self.handles[parent])
        self._rest, self._size = skeleton.rest_pose(), skeleton.size()
        self._add_clips(skeleton)
        if not (all(np.isfinite(part).all() for part in self._rest) and all(c.is_finite for c in skeleton.animations)):
            raise self._armature.skin.error("the joints leave the range of 32-bit numbers")
        for node in sorted(self._sheared):
            sentence = "OGRE scales a bone only along the model's axes, so it cannot stretch {} as the glTF does"
            self._document.losses.add(sentence, "bone", skeleton.bones[self.handles[node]].name)
        return skeleton

    def _add_clips(self, skeleton: Skeleton) -> None:
        nodes = {each for line in self._lineages.values() for each in line} | {*self._deformers.values()}
        clips = [clip for clip in self._tree.clips if not nodes.isdisjoint(clip.moves)]
        check_limit(
            "objects", len(clips) * len(self.handles) * 10, "parts of tracks", where=self._armature.skin.pointer
        )
        still = Channels("", self._armature.skin)
        at_rest = {node: self._keys(node, still, np.zeros(1)) for node in self.handles}
        displaced = {node: keys for node, keys in at_rest.items() if self._distance(keys) > _ROUNDING}
        if any(self._distance(keys) > _VISIBLE for keys in displaced.values()):
            message = "its joints do not rest in their bind pose, which is the pose that OGRE shows while no clip plays"
            self._document.context.report.add("note", "convert/bind-pose", message, where=self._armature.skin.pointer)
        for clip in clips:
            tracks = []
            for node, handle in self.handles.items():
                keys = self._track(node, clip)
                if keys is not None or node in displaced:
                    tracks.append(BoneTrack(handle, displaced[node] if keys is None else keys))
            curves = [curve for node in sorted(nodes & clip.moves.keys()) for curve in clip.moves[node].values()]
            skeleton.animations.append(Clip(clip.name, clip.length_for(curves), tracks))

    def _track(self, node: int, clip: Channels) -> Array | None:
        movers = [node] if node in self._plain else [self._deformers[node], *self._lineages[node]]
        if (parent := self._parents[node]) is not None and node not in self._plain:
            movers.append(self._deformers[parent])
        times = [curve.key_times(steps=1) for each in movers for curve in clip.moves.get(each, {}).values()]
        if not times:
            return None
        keys = self._keys(node, clip, np.concatenate(times))
        return keys if node in clip.moves else keys[needed_keys(keys, self._size)]

    def _keys(self, node: int, clip: Channels, times: Array) -> Array:
        rest = self._rest.rows([self.handles[node]])

        def motion(moments: Array) -> Transforms:
            self._document.spend(len(moments), clip.item)
            keys = rest.keys_for(self._pose(node, clip, moments))
            return keys._replace(scale=_snapped(keys.scale))

        return following(motion, times, self._size)

    def _distance(self, keys: Array) -> float:
        """How far keys take a bone from its bind pose."""
        position, rotation, scale = transforms_of(keys)
        return max(float(np.abs(part).max()) for part in (position / (self._size or 1), 2 * rotation[:, 1:], scale - 1))

    def _pose(self, node: int, clip: Channels, times: Array) -> Transforms:
        """A bone relative to its parent, as OGRE must have it."""
        parent = self._parents[node]
        if parent is None:
            return self._in_model_space(node, clip, times)
        if node not in self._plain:
            return self._in_model_space(parent, clip, times).local(self._in_model_space(node, clip, times))
        position, rotation, scale = clip.pose(node, self._tree.rest(node), times)
        outer, inner = self._units[self.handles[parent]], self._units[self.handles[node]]
        return Transforms(position * outer, rotation, _evened(scale) * outer / inner)

    def _in_model_space(self, node: int, clip: Channels, times: Array) -> Transforms:
        """The pose in which OGRE's bone does to its vertices what the joint does, or comes nearest to that."""
        armature, deformer, bound = self._armature, self._deformers[node], self._bound.rows([self.handles[node]])
        world = armature.entry @ self._tree.world(deformer, armature.anchor, clip, times)
        wanted = world @ np.linalg.pinv(armature.binds[deformer])
        nearest = Transforms.nearest(wanted)
        if np.abs(nearest.matrices() - wanted)[:, :3, :3].max(initial=0) > _VISIBLE * max(
            1, nearest.scale.max(initial=0)
        ):
            self._sheared.add(node)
        position = through(wanted[:, :3, :3], bound.position) + nearest.position
        return Transforms(position, multiply(nearest.rotation, bound.rotation), nearest.scale * bound.scale)


def _evened(scales: Array) -> Array:
    return np.repeat(scales.mean(axis=1, keepdims=True), 3, axis=1)


def _snapped(scales: Array) -> Array:
    """A scale of exactly 1 takes no room in a file."""
    return np.where(np.abs(scales - 1) < _ROUNDING, 1, scales)
