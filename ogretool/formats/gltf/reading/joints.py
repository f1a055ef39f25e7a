"""The node tree as skins see it: where any node is, at rest and in each clip, by glTF's arithmetic."""

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.gltf.reading.channels import Channels
from ogretool.formats.gltf.reading.document import Document
from ogretool.geometry.arrays import Array
from ogretool.geometry.quaternions import Transforms, are_even
from ogretool.geometry.transform import UNIT_SCALE, ZERO, Transform

_SMALLEST_SCALE = 1e-5
"""Stands for 0 in a matrix, which would otherwise forget its rotation."""


class Hierarchy:
    """Nodes go by their indices, and None is the scene itself."""

    def __init__(self, document: Document, clips: list[Channels]) -> None:
        self.items = document.all("nodes")
        self.clips = clips
        self.children = [item.indices("children", self.items) for item in self.items]
        self.parents: dict[int, int] = {}
        for parent, children in enumerate(self.children):
            for child in children:
                if child in self.parents:
                    raise self.items[child].error("the node has two parents, or is its own ancestor")
                self.parents[child] = parent
        self._document = document
        self._rests: dict[int, tuple[Transforms, Array]] = {}
        self._clips_of: dict[int, list[Channels]] = {}
        for clip in clips:
            for node in clip.moves:
                self._clips_of.setdefault(node, []).append(clip)

    def lineage(self, node: int | None, below: int | None = None) -> list[int]:
        """The node, its parent and so on, up to one that is left out."""
        found = []
        while node is not None and node != below:
            found.append(node)
            if len(found) > len(self.items):
                raise self.items[node].error("the node has two parents, or is its own ancestor")
            check_limit("nesting", len(found), "levels of nodes", where=self.items[node].pointer)
            node = self.parents.get(node)
        if found:
            self._document.spend(16 * len(found), self.items[found[0]])
        return found

    def subtree(self, top: int) -> list[int]:
        """Each node after its parent."""
        found = [top]
        for node in found:
            found += self.children[node]
        return found

    def clips_of(self, node: int) -> list[Channels]:
        return self._clips_of.get(node, [])

    def rest(self, node: int) -> Transforms:
        return self._rest(node)[0]

    def matrix(self, node: int) -> Array:
        """At rest, relative to its parent."""
        return self._rest(node)[1]

    def _rest(self, node: int) -> tuple[Transforms, Array]:
        if node not in self._rests:
            item = self.items[node]
            if "matrix" in item:
                matrix = np.reshape(item.numbers("matrix", (0.0,) * 16), (4, 4)).T
                matrix[3] = (0, 0, 0, 1)
                self._rests[node] = (Transforms.nearest(matrix[None]), matrix)
            else:
                x, y, z, w = item.numbers("rotation", (0.0, 0.0, 0.0, 1.0))
                position, scale = item.numbers("translation", ZERO), item.numbers("scale", UNIT_SCALE)
                rest = Transforms.of([Transform(position, (w, x, y, z), scale)])
                self._rests[node] = (rest, _matrices(rest)[0])
        return self._rests[node]

    def is_even(self, node: int) -> bool:
        """Whether it never mirrors, shears or stretches, so that OGRE and glTF agree about all below it."""
        curves = (clip.moves[node].get("scale") for clip in self.clips_of(node))
        scales = [curve.at(curve.key_times()) for curve in curves if curve]
        return is_similarity(self.matrix(node)) and all(map(are_even, scales))

    def world(
        self, node: int | None, below: int | None, clip: Channels | None = None, times: Array | None = None
    ) -> Array:
        """Relative to an ancestor: one matrix at rest, or one for each time of a clip."""
        result = np.eye(4) if times is None else np.tile(np.eye(4), (len(times), 1, 1))
        for each in self.lineage(node, below):
            if clip and times is not None and each in clip.moves:
                self._document.spend(len(times), clip.item)
                result = _matrices(clip.pose(each, self.rest(each), times)) @ result
            else:
                result = self.matrix(each) @ result
        return result


def _matrices(poses: Transforms) -> Array:
    return poses._replace(scale=np.where(poses.scale == 0, _SMALLEST_SCALE, poses.scale)).matrices()


def is_similarity(matrix: Array) -> bool:
    """Whether it only moves, turns and scales evenly."""
    squares = matrix[:3, :3].T @ matrix[:3, :3]
    size = squares.trace() / 3
    return bool(np.linalg.det(matrix) > 0 and np.abs(squares - size * np.eye(3)).max() <= 2e-4 * size)
