"""The questions that an engine asks of a level while a game runs. Everything is in the level's own axes, Z up."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import Array, expand_ranges, unit_vectors
from ogretool.geometry.transform import ZERO
from ogretool.model.level import Level
from ogretool.model.level.queries.collision import TRACE, Collider, Sweeps
from ogretool.model.level.queries.tree import Tree
from ogretool.model.level.records import Contents

PLAYER_SOLID = Contents.SOLID | Contents.PLAYERCLIP


class LevelQueries:
    """Answers about one level, which must not change meanwhile.

    Where a method takes points, it takes one `(x, y, z)` or any array of them, and answers in the same shape.
    A level can be made so that every trace is slow; if `limited`, the work of all traces together has a limit.
    """

    def __init__(self, level: Level, *, limited: bool = False) -> None:
        self.level = level
        self._limited = limited
        self.tree = Tree(level)

    @cached_property
    def _collider(self) -> Collider:
        return Collider(self.level, self.tree, self._limited)

    def leaf_at(self, points: ArrayLike) -> Array:
        """Rows of `level.leaves`, which have the cluster and the area."""
        array = _points(points)
        return self.tree.leaves_at(array.reshape(-1, 3)).reshape(array.shape[:-1])

    def contents_at(self, points: ArrayLike) -> Array:
        """The `Contents` bits of all the world's brushes that hold each point."""
        array = _points(points)
        return self._collider.contents_at(array.reshape(-1, 3)).reshape(array.shape[:-1])

    def sees(self, leaf: ArrayLike, other: ArrayLike) -> Array:
        """Whether the PVS lets a camera in one leaf draw another. From solid or outside, it draws everything."""
        clusters, rows = self.level.leaves["cluster"], self.level.visibility
        viewer, target = np.broadcast_arrays(clusters[np.asarray(leaf)], clusters[np.asarray(other)])
        listed = (rows[viewer, target >> 3] >> (target & 7)) & 1 == 1 if len(rows) else True
        return np.asarray((viewer < 0) | ((target >= 0) & listed))

    def visible_leaves(
        self, eye: ArrayLike, look: ArrayLike | None = None, fov: float = 90, aspect: float = 4 / 3
    ) -> Array:
        """The leaves in the PVS of one point; with `look`, those in the frustum too. `fov` is degrees across."""
        leaves = np.flatnonzero(self.tree.holds)
        leaves = leaves[self.sees(self.leaf_at(eye), leaves)]
        if look is None:
            return leaves
        records = self.level.leaves[leaves]
        return leaves[boxes_in_frustum(records["min"], records["max"], eye, look, fov, aspect)]

    def faces_in(self, leaves: ArrayLike) -> Array:
        """The faces that some leaves list, each once."""
        records = self.level.leaves[np.asarray(leaves, np.intp).ravel()]
        listed = np.zeros(len(self.level.faces), bool)
        listed[self.level.leaf_faces[expand_ranges(records["first_face"], records["face_count"])]] = True
        return np.flatnonzero(listed)

    def triangles_seen(self, triangles: Array) -> Array:
        """For each cluster, the sum of `triangles`, which has a figure for each face, over the faces in its PVS.

        A level with no visibility data gives a single sum.
        """
        rows = self.level.visibility
        leaves = self.level.leaves[self.tree.holds & (self.level.leaves["cluster"] >= 0)]
        listed = self.level.leaf_faces[expand_ranges(leaves["first_face"], leaves["face_count"])]
        order = np.argsort(listed, kind="stable")
        faces, firsts = np.unique(listed[order], return_index=True)
        if not len(rows) or not len(faces):
            return np.full(max(len(rows), 1), triangles[faces].sum())
        clusters, weights = leaves["cluster"].repeat(leaves["face_count"])[order], triangles[faces].astype(np.float64)
        sums = []
        for first in range(0, len(rows), 64):
            # For each cluster, and then for each face, one word with a bit for each of 64 clusters that may see it.
            seen = np.zeros((len(rows), 64), np.uint8)
            seen[:, : len(rows) - first] = np.unpackbits(rows[first : first + 64], 1, len(rows), "little").T
            viewers = np.bitwise_or.reduceat(np.packbits(seen).view(np.uint64)[clusters], firsts)
            sums.append(weights @ np.unpackbits(viewers.view(np.uint8)).reshape(-1, 64))
        return np.concatenate(sums)[: len(rows)].astype(np.int64)

    def leaves_in_box(self, low: ArrayLike, high: ArrayLike) -> Array:
        """The leaves that one box touches, solid ones included."""
        low, high = _points(low).astype(np.float64), _points(high).astype(np.float64)
        return self.tree.leaves_touching((low + high) / 2, np.abs(high - low) / 2, 0)

    def leaves_in_sphere(self, centre: ArrayLike, radius: float) -> Array:
        """The leaves that one sphere touches, solid ones included."""
        return self.tree.leaves_touching(_points(centre), np.zeros(3), radius)

    def trace(
        self,
        start: ArrayLike,
        end: ArrayLike,
        box: tuple[ArrayLike, ArrayLike] = (ZERO, ZERO),
        *,
        mask: int = Contents.SOLID,
        model: int = 0,
    ) -> Array:
        """Move a point, or a box given by its corners around the point, until it meets contents in `mask`.

        The records have `fraction` (1 for no hit), `point`, the plane's `normal` and `distance`, `shader`,
        `contents`, the `brush` or the `patch` face (else -1), `start_solid` and `all_solid`.
        Only the world blocks; with `model`, only that brush model does, in its own coordinates.
        """
        starts, ends = np.broadcast_arrays(_points(start).astype(np.float64), _points(end))
        low, high = (_points(corner).astype(np.float64) for corner in box)
        hits = np.zeros(starts.size // 3, TRACE)
        hits["fraction"] = 1
        hits["shader"] = hits["brush"] = hits["patch"] = -1
        origins, moves = starts.reshape(-1, 3), (ends - starts).reshape(-1, 3)
        with np.errstate(all="ignore"):
            sweeps = Sweeps(origins + (low + high) / 2, moves, np.abs(high - low) / 2, hits)
            self._collider.trace(sweeps, int(mask), model)
            hits["point"] = origins + moves * hits["fraction"][:, None]
        return hits.reshape(starts.shape[:-1])


def boxes_in_frustum(lows: Array, highs: Array, eye: ArrayLike, look: ArrayLike, fov: float, aspect: float) -> Array:
    """Whether each box is neither behind an upright camera nor wholly beyond one side of its view."""
    origin = _points(eye).astype(np.float64)
    forward = unit_vectors(_points(look) - origin)
    if not forward.any() or not 0 < fov < 180 or aspect <= 0:
        raise ValueError("a camera needs a point to look at other than its eye, and a fov between 0 and 180")
    right = unit_vectors(np.cross(forward, (0, 0, 1) if forward[:2].any() else (1, 0, 0)))
    up, spread = np.cross(right, forward), forward * math.tan(math.radians(fov) / 2)
    inward = np.array([forward, spread + right, spread - right, spread / aspect + up, spread / aspect - up])
    farthest = (highs - origin) @ inward.clip(min=0).T + (lows - origin) @ inward.clip(max=0).T
    inside: Array = (farthest >= 0).all(axis=-1)
    return inside


def _points(values: ArrayLike) -> Array:
    points = np.asarray(values)
    if points.shape[-1:] != (3,):
        raise ValueError(f"points are shaped (..., 3), not {points.shape}")
    return points
