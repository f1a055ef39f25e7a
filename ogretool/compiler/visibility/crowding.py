"""Splits crowded leaves along the axes, so that drawing and collision have few items to try in each."""

import numpy as np

from ogretool.compiler.visibility.shapes import Shapes
from ogretool.compiler.visibility.tree import LEAF, ROOM, Layout, Listing, Tree, empty_boxes, enclosure
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array

_CROWD = 16
_TOUCH = 0.5
# A split must leave neither side more than the first share of the items, nor both together more than the second.
_LARGEST_SIDE, _BOTH_SIDES = 0.9, 1.6
_MOST_GROWTH = 8


def plain_layout(shapes: Shapes) -> Layout:
    """One cluster, with all the items in one leaf."""
    boxes = empty_boxes(ROOM + 1)
    boxes[ROOM] = shapes.world_box
    items = np.flatnonzero(np.isfinite(shapes.boxes[:, 0, 0]))
    listing = Listing(np.full(len(items), ROOM), items)
    clusters, areas = np.zeros((2, ROOM + 1), np.int64)
    return Layout(enclosure(shapes.world_box), boxes, clusters, listing, np.ones((1, 1), bool), areas)


def without_pvs(shapes: Shapes, cause: str, report: Report) -> Layout:
    """The plain layout, where culling was asked for."""
    message = f"the level gets no PVS, as with --vis none: {cause}, so its tree would be huge and hide little"
    report.add("note", "convert/no-pvs", message)
    return plain_layout(shapes)


def split_crowded_leaves(layout: Layout, item_boxes: Array) -> Layout:
    """The parts of a leaf stay in its cluster."""
    most_listed = _MOST_GROWTH * len(layout.listing.items)
    first_untried = 0
    while first_untried < len(layout.clusters) and len(layout.listing.items) < most_listed:
        is_crowded = np.bincount(layout.listing.leaves, minlength=len(layout.clusters)) > _CROWD
        is_crowded[:first_untried] = False
        first_untried = len(layout.clusters)
        layout = _split_once(layout, item_boxes, is_crowded & np.isfinite(layout.boxes[:, 0, 0]))
    return layout


def _split_once(layout: Layout, item_boxes: Array, is_crowded: Array) -> Layout:
    leaves, items = layout.listing
    pairs = np.flatnonzero(is_crowded[leaves])
    crowded, groups, counts = np.unique(leaves[pairs], return_inverse=True, return_counts=True)

    def totals(values: Array) -> Array:
        return np.stack([np.bincount(groups, column, len(crowded)) for column in values.T], axis=1)

    bounds = layout.boxes[leaves[pairs]]
    spans = np.clip(item_boxes[items[pairs]], bounds[:, :1], bounds[:, 1:])
    cuts = np.floor(totals(spans.mean(axis=1)) / counts[:, None])
    in_front, behind = spans[:, 1] >= cuts[groups] - _TOUCH, spans[:, 0] <= cuts[groups] + _TOUCH
    shares = np.stack([totals(in_front), totals(behind)]) / counts[:, None]
    is_good = (shares.max(axis=0) <= _LARGEST_SIDE) & (shares.sum(axis=0) <= _BOTH_SIDES)
    axes = np.where(is_good, (shares**2).sum(axis=0), np.inf).argmin(axis=1)
    chosen = np.flatnonzero(is_good.any(axis=1))
    layout = _with_splits(layout, crowded[chosen], axes[chosen], cuts[chosen, axes[chosen]])

    children = layout.tree.fronts[leaves]
    stays = children == LEAF
    ahead, back = (pairs[side[np.arange(len(pairs)), axes[groups]] & ~stays[pairs]] for side in (in_front, behind))
    new_leaves = np.concatenate([leaves[stays], children[ahead], children[back] + 1])
    return layout._replace(listing=Listing(new_leaves, np.concatenate([items[stays], items[ahead], items[back]])))


def _with_splits(layout: Layout, leaves: Array, axes: Array, cuts: Array) -> Layout:
    """The layout with two empty children under each of these leaves."""
    parents = np.repeat(leaves, 2)
    fronts = len(layout.clusters) + 2 * np.arange(len(leaves))
    tree = Tree(*(np.concatenate([column, column[parents]]) for column in layout.tree))
    tree.planes[leaves] = np.column_stack([np.eye(3)[axes], cuts])
    tree.fronts[leaves] = fronts
    boxes = np.concatenate([layout.boxes, layout.boxes[parents]])
    boxes[fronts, 0, axes] = boxes[fronts + 1, 1, axes] = np.clip(cuts, *layout.boxes[leaves, :, axes].T)
    clusters, areas = (np.concatenate([column, column[parents]]) for column in (layout.clusters, layout.areas))
    return layout._replace(tree=tree, boxes=boxes, clusters=clusters, areas=areas)
