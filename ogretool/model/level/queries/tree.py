"""Walks of a level's tree. Each moves all its points, boxes or segments down one level at a time."""

from functools import cached_property

import numpy as np

from ogretool.geometry.arrays import Array, dot
from ogretool.model.level import Level

# Small enough for a batch of points to stay in the processor's cache.
_POINTS_AT_ONCE = 16_384
_STEPS_BETWEEN_SIEVES = 4
# What the engine allows for a swept box at a slanted plane, whatever the box's size.
_SLANTED_REACH = 2048.0


class Tree:
    def __init__(self, level: Level) -> None:
        planes = level.planes[level.nodes["plane"]]
        self.normals: Array = planes["normal"].astype(np.float64)
        self.distances: Array = planes["distance"].astype(np.float64)
        self.children: Array = level.nodes["children"].astype(np.intp)
        self.leaf_count = len(level.leaves)

    @cached_property
    def rows(self) -> list[Array]:
        """The children at each depth, the root first. A child `c` below zero is the leaf `~c`."""
        rows = [np.zeros(1, np.intp)]
        while len(below := self.children[rows[-1][rows[-1] >= 0]].ravel()):
            rows.append(below)
        return rows

    @cached_property
    def holds(self) -> Array:
        """Whether each leaf is in the tree. Compilers leave others: a blank one, and one for each brush model."""
        children = np.concatenate(self.rows)
        held = np.zeros(self.leaf_count, bool)
        held[~children[children < 0]] = True
        return held

    def leaves_at(self, points: Array) -> Array:
        """In float32, so that a point on a plane goes where the engine sends it."""
        leaves = np.empty(len(points), np.intp)
        with np.errstate(all="ignore"):
            for first in range(0, len(points), _POINTS_AT_ONCE):
                batch = slice(first, first + _POINTS_AT_ONCE)
                self._descend(np.ascontiguousarray(points[batch].T, np.float32), leaves[batch])
        return leaves

    @cached_property
    def _states(self) -> tuple[Array, Array]:
        """Planes and successors of the nodes, then of the leaves, which lead to themselves."""
        nodes = len(self.children)
        planes = np.zeros((nodes + self.leaf_count, 4), np.float32)
        planes[:nodes] = np.column_stack([self.normals, self.distances])
        from_nodes = np.where(self.children < 0, nodes + ~self.children, self.children)
        return planes, np.concatenate([from_nodes.ravel(), np.arange(nodes, len(planes)).repeat(2)])

    def _descend(self, columns: Array, leaves: Array) -> None:
        planes, successors = self._states
        nodes = len(self.children)
        pending, states = np.arange(len(leaves)), np.zeros(len(leaves), np.intp)
        while len(pending):
            x, y, z = columns
            for _ in range(_STEPS_BETWEEN_SIEVES):
                a, b, c, distance = planes.take(states, axis=0).T
                states = successors.take(2 * states + (a * x + b * y + c * z < distance))
            leaves[pending] = states - nodes
            unfinished = np.flatnonzero(states < nodes)
            pending, states, columns = pending.take(unfinished), states.take(unfinished), columns.take(unfinished, 1)

    def leaves_touching(self, centre: Array, half_size: Array, radius: float) -> Array:
        """The leaves on whose side of every plane some part of a box or sphere lies."""
        heights = self.normals @ centre - self.distances
        reach = np.abs(self.normals) @ half_size + radius
        goes = np.column_stack([heights >= -reach, heights < reach])
        found, row = [], np.zeros(1, np.intp)
        while len(row):
            row = self.children[row][goes[row]]
            found.append(~row[row < 0])
            row = row[row >= 0]
        return np.unique(np.concatenate(found))

    def leaves_along(self, starts: Array, moves: Array, half_size: Array) -> tuple[Array, Array]:
        """Pairs of a swept box and a leaf that the engine would search for it."""
        reaches = np.abs(self.normals) @ half_size + 1
        if half_size.any():
            reaches[self.normals.max(axis=1) != 1] = _SLANTED_REACH + 1
        sweeps, nodes = np.arange(len(starts)), np.zeros(len(starts), np.intp)
        begins, ends = np.zeros(len(starts)), np.ones(len(starts))
        found_sweeps, found_leaves = [sweeps[:0]], [nodes[:0]]
        while len(sweeps):
            normals, reach = self.normals[nodes], reaches[nodes]
            height = dot(normals, starts[sweeps]) - self.distances[nodes]
            climb = dot(normals, moves[sweeps])
            # Rows for the front and the back child: each takes the stretch where `height + t * climb >= 0`.
            height, climb = np.stack([reach + height, reach - height]), np.stack([climb, -climb])
            crossing = -height / np.where(climb == 0, 1, climb)
            begins = np.where(climb > 0, np.maximum(begins, crossing), begins)
            ends = np.where(climb < 0, np.minimum(ends, crossing), ends)
            goes = (begins <= ends) & ((climb != 0) | (height >= 0))
            nodes, sweeps = self.children[nodes].T, np.broadcast_to(sweeps, goes.shape)
            arrived, goes = goes & (nodes < 0), goes & (nodes >= 0)
            found_sweeps.append(sweeps[arrived])
            found_leaves.append(~nodes[arrived])
            sweeps, nodes, begins, ends = sweeps[goes], nodes[goes], begins[goes], ends[goes]
        return np.concatenate(found_sweeps), np.concatenate(found_leaves)
