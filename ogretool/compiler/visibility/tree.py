"""A binary partition of space, as the stages pass it on."""

from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array

LEAF = 0
"""The `fronts` of a node with no children. The root is nobody's child."""

DEEPEST = 256
"""No leaf of a tree that kernels walk lies deeper, which bounds their stacks."""

SOLID = -1
"""The cluster of a leaf inside a structural brush."""


class Tree(NamedTuple):
    """Leaves are nodes too. The root is node 0, and children come after their parent."""

    planes: Array
    """Rows of normal and distance, in float64 but exact in float32."""
    fronts: Array
    """Each node's front child. Its back child is the next node."""

    @property
    def is_leaf(self) -> Array:
        result: Array = self.fronts == LEAF
        return result

    def layers(self) -> list[tuple[Array, Array, Array]]:
        """From the root down: the nodes that split at each depth, their front children and their back children."""
        found = []
        nodes = np.zeros(1, np.int64)
        while len(nodes := nodes[self.fronts[nodes] != LEAF]):
            fronts = self.fronts[nodes]
            found.append((nodes, fronts, fronts + 1))
            nodes = np.concatenate([fronts, fronts + 1])
        return found

    def gathered(self, values: Array, combine: np.ufunc) -> Array:
        """The leaves' values, and for every other node its children's combined."""
        values = values.copy()
        for nodes, fronts, backs in reversed(self.layers()):
            values[nodes] = combine(values[fronts], values[backs])
        return values

    def gathered_boxes(self, boxes: Array) -> Array:
        outwards = np.array([[-1], [1]])
        result: Array = self.gathered(boxes * outwards, np.maximum) * outwards
        return result

    def tops(self, is_split: Array) -> Array:
        """For each node, the leaf that would hold it if only these nodes were split. They include their ancestors."""
        tops = np.arange(len(self.fronts))
        for nodes, fronts, backs in self.layers():
            whole = ~is_split[nodes]
            tops[fronts[whole]] = tops[backs[whole]] = tops[nodes[whole]]
        return tops

    def leaves_at(self, points: Array) -> Array:
        nodes = np.zeros(len(points), np.int64)
        while len(going := np.flatnonzero(self.fronts[nodes] != LEAF)):
            planes = self.planes[nodes[going]]
            nodes[going] = self.fronts[nodes[going]] + ((planes[:, :3] * points[going]).sum(axis=1) < planes[:, 3])
        return nodes


class Listing(NamedTuple):
    """Pairs of a leaf and an item in it."""

    leaves: Array
    items: Array

    @staticmethod
    def joined(parts: "list[Listing]") -> "Listing":
        return Listing(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def only(self, chosen: Array) -> "Listing":
        return Listing(self.leaves[chosen], self.items[chosen])

    def distinct(self) -> "Listing":
        """Each pair once, in order."""
        pairs = np.sort(self.leaves << 32 | self.items)
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return Listing(pairs >> 32, pairs & 0xFFFFFFFF)


class Layout(NamedTuple):
    """A tree, with what the file says of each leaf."""

    tree: Tree
    boxes: Array
    """Shaped (nodes, 2, 3): the lowest and the highest corner. The lowest is infinite if the leaf has no volume."""
    clusters: Array
    listing: Listing
    sees: Array
    """`sees[a, b]` says whether cluster b is visible from cluster a."""
    areas: Array


def empty_boxes(count: int) -> Array:
    return np.tile([[np.inf], [-np.inf]], (count, 1, 3))


def boxes_round(lows: Array, highs: Array, groups: Array, count: int) -> Array:
    """For each of `count` groups, the box round its members."""
    boxes = empty_boxes(count)
    for axis in range(3):  # `at` is many times quicker on one dimension
        np.minimum.at(boxes[:, 0, axis], groups, lows[:, axis])
        np.maximum.at(boxes[:, 1, axis], groups, highs[:, axis])
    return boxes


WALLS = 6
ROOM = 2 * WALLS
"""The node that `enclosure` leaves inside its walls. The odd nodes before it are the leaves beyond them."""


def enclosure(box: Array) -> Tree:
    """The top of every tree: six splits that cut off the space beyond the box."""
    tree = Tree(np.zeros((ROOM + 1, 4)), np.full(ROOM + 1, LEAF))
    tree.planes[:ROOM:2] = np.column_stack([np.concatenate([-np.eye(3), np.eye(3)]), np.append(-box[0], box[1])])
    tree.fronts[:ROOM:2] = np.arange(1, ROOM, 2)
    return tree
