"""Animations for the page. The model poses each frame, so the page only blends between two of them."""

import math
from dataclasses import dataclass, field

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.posing import posed
from ogretool.model.mesh.skeleton import Clip, Skeleton
from ogretool.model.scene import Animation, Node
from ogretool.model.scene.motion import pose_at
from ogretool.viewer.exhibit import Fields
from ogretool.viewer.meshes import Meshes

_FRAMES_PER_SECOND = 30
_MOST_FRAMES = 900
_MOST_MORPHED_VERTICES = 4_000_000
"""In all frames of one mesh together."""


@dataclass(slots=True)
class Cast:
    """The nodes, skeletons and meshes that have an animation of one name, and so play together."""

    name: str
    length: float = 0.0
    plays_at_once: bool = False
    nodes: list[tuple[int, Node, Animation]] = field(default_factory=list)
    skins: list[tuple[int, Skeleton, Clip]] = field(default_factory=list)
    morphs: list[tuple[int, Mesh, float]] = field(default_factory=list)

    def frames(self) -> Fields:
        return {
            "nodes": [_node_track(*each) for each in self.nodes],
            "skins": [_skin_track(*each) for each in self.skins],
            "morphs": [track for each in self.morphs for track in _morph_tracks(self.name, *each)],
        }


def casts_of(nodes: list[Node], meshes: Meshes) -> list[Cast]:
    casts: dict[str, Cast] = {}

    def join(name: str, length: float) -> Cast:
        cast = casts.setdefault(name, Cast(name))
        cast.length = max(cast.length, length)
        return cast

    for number, node in enumerate(nodes):
        for animation in (each for each in node.animations if each.keyframes):
            cast = join(animation.name, animation.length)
            cast.nodes.append((number, node, animation))
            cast.plays_at_once |= animation.enabled
    for mesh, number in meshes.numbers.items():
        if skeleton := meshes.skeleton_of(mesh):
            for name, clip in skeleton.clips(meshes.find_skeleton).items():
                join(name, clip.length).skins.append((number, skeleton, clip))
        for each in mesh.animations:
            join(each.name, each.length).morphs.append((number, mesh, each.length))
    return list(casts.values())


def _moments(length: float, most: int = _MOST_FRAMES) -> list[float]:
    length = max(length, 0) if math.isfinite(length) else 0
    moments: list[float] = np.linspace(0, length, min(round(length * _FRAMES_PER_SECOND) + 1, most - 1) + 1).tolist()
    return moments


def _track(length: float, frames: list[Array], **target: object) -> Fields:
    return {"length": length, "count": len(frames), "frames": np.stack(frames)} | target


def _node_track(number: int, node: Node, animation: Animation) -> Fields:
    poses = [np.concatenate(pose_at(node, animation, time)) for time in _moments(animation.length)]
    return _track(animation.length, poses, target=number)


def _skin_track(number: int, skeleton: Skeleton, clip: Clip) -> Fields:
    matrices = [skeleton.skinning_matrices(clip, time).swapaxes(1, 2) for time in _moments(clip.length)]
    return _track(clip.length, matrices, target=number)


def _morph_tracks(name: str, number: int, mesh: Mesh, length: float) -> list[Fields]:
    """A frame holds the positions of a set of vertices, and then its normals if it has any."""
    most = min(max(_MOST_MORPHED_VERTICES // max(mesh.extent()[1], 1), 2), _MOST_FRAMES)
    stills = [posed(mesh, None, None, name, time).vertex_sets() for time in _moments(length, most)]
    moved = {track.submesh for each in mesh.animations if each.name == name for track in each.tracks}
    tracks = []
    for place, owner in enumerate(mesh.vertex_sets()):
        if owner in moved:
            shapes = [(still[owner].positions, still[owner].normals) for still in stills]
            frames = [np.concatenate([rows for rows in shape if rows is not None]) for shape in shapes]
            tracks.append(_track(length, frames, target=number, vertex_set=place))
    return tracks
