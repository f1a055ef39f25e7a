"""Groups leaves into cells, which sight flows through, and into clusters, which it is found to reach.

A cell is a connected part of the inside within one region of the tree, and need not be convex. Its clusters are
smaller regions. They all see the same, but each is hidden on its own.
"""

from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.interior import Interior
from ogretool.compiler.visibility.portals import COVER_GROWTH, LeafShapes, Portals
from ogretool.compiler.visibility.tree import Tree, boxes_round
from ogretool.compiler.visibility.windings import OCTAGON_STEPS, plane_frames
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import connected

_SMALLEST_CELL = 32.0**3
_MOST_PARTS = 3000


class Gates(NamedTuple):
    """Each is all the passages from one cell to another on one plane. They are in the order of the first cell."""

    starts: Array
    """Where each cell's gates start, and at the end their total."""
    targets: Array
    """The cell that it leads to. For a leak that is the outside, which is numbered after the last cell."""
    planes: Array
    """Facing the way that sight goes."""
    frames: Array
    openings: Array


class Clusters(NamedTuple):
    """In the order of their cells, with those of the outside last."""

    starts: Array
    centres: Array
    half_sizes: Array


class Splits(NamedTuple):
    """A tree's splits, ranked by how much their smaller side holds. None comes before its parent."""

    tree: Tree
    ranked: Array

    @staticmethod
    def by(tree: Tree, weights: Array, least: float) -> "Splits":
        totals = tree.gathered(weights, np.add)
        worths = np.zeros(len(totals))
        for nodes, fronts, backs in reversed(tree.layers()):
            own = np.minimum(totals[fronts], totals[backs])
            worths[nodes] = np.maximum.reduce([own, worths[fronts], worths[backs]])
        return Splits(tree, np.argsort(-worths, kind="stable")[: (worths > least).sum()])

    def regions(self, count: int) -> Array:
        """The region of each node when only the best splits are made."""
        is_split = np.zeros(len(self.tree.fronts), bool)
        is_split[self.ranked[:count]] = True
        return self.tree.tops(is_split)


def leaf_cells(regions: Array, interior: Interior, volumes: Array) -> Array:
    """Each node's cell. All that are not inside get the highest number."""
    sources, targets = interior.passages[:2]
    linked = interior.is_inside[targets] & (regions[sources] == regions[targets])
    linked &= interior.is_played[sources] == interior.is_played[targets]
    inside = np.flatnonzero(interior.is_inside)
    parts = connected(len(regions), sources[linked], targets[linked])[inside]
    sizes = np.bincount(parts, volumes[inside], _MOST_PARTS)
    # Crumbs join the largest part of their region.
    order = np.argsort(-sizes[parts], kind="stable")
    found, firsts = np.unique(regions[inside[order]], return_index=True)
    largest = parts[order[firsts]][np.searchsorted(found, regions[inside])]
    is_crumb = sizes[parts] <= max(np.sort(sizes)[-_MOST_PARTS], _SMALLEST_CELL)
    different, numbers = np.unique(np.where(is_crumb, largest, parts), return_inverse=True)
    cells = np.full(len(regions), len(different))
    cells[inside] = numbers
    return cells


def cell_gates(tree: Tree, portals: Portals, interior: Interior, cells: Array) -> Gates:
    passages = interior.passages
    passages = passages.only(cells[passages.sources] != cells[passages.targets])
    outside = cells.max()
    nodes = portals.nodes[passages.portals]
    columns = cells[passages.sources], cells[passages.targets], nodes, passages.sides
    keys = np.ravel_multi_index(columns, (outside + 1, outside + 1, len(cells), 2))
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    openings = np.maximum.reduceat(portals.openings[passages.portals[order], passages.sides[order]], firsts)
    leaders = passages.only(order[firsts])
    planes = tree.planes[nodes[order[firsts]]]
    return Gates(
        np.searchsorted(cells[leaders.sources], np.arange(outside + 2)),
        cells[leaders.targets],
        planes * (2 * leaders.sides[:, None] - 1),
        plane_frames(planes),
        openings + COVER_GROWTH * OCTAGON_STEPS,
    )


def leaf_clusters(regions: Array, cells: Array, is_reached: Array, shapes: LeafShapes) -> tuple[Array, Clusters]:
    """Each node's cluster. All that sight does not reach get the highest number, which `Clusters` leaves out."""
    reached = np.flatnonzero(is_reached)
    keys, numbers = np.unique(cells[reached] * len(cells) + regions[reached], return_inverse=True)
    clusters = np.full(len(cells), len(keys))
    clusters[reached] = numbers
    boxes = boxes_round(shapes.boxes[reached, 0], shapes.boxes[reached, 1], numbers, len(keys))
    starts = np.searchsorted(keys // len(cells), np.arange(cells.max() + 2))
    return clusters, Clusters(starts, boxes.mean(axis=1), (boxes[:, 1] - boxes[:, 0]) / 2)
