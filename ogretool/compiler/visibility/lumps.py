"""Turns a finished layout into the records of a level."""

from dataclasses import replace

import numpy as np

from ogretool.compiler.visibility.tree import SOLID, Layout, Listing
from ogretool.geometry.arrays import Array, starts_of
from ogretool.model.level import Level, records

_BOX_MARGIN = 1  # faces may stand out of their leaf by the tree's tolerances


def with_layout(level: Level, layout: Layout) -> Level:
    tree = layout.tree
    is_leaf = tree.is_leaf
    numbers = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
    lows, highs = _whole_boxes(layout)

    planes, plane_numbers, is_reversed = _plane_pairs(tree.planes[~is_leaf])
    known = np.concatenate([level.planes, level.planes[: len(level.planes) % 2]])
    nodes = np.zeros(len(plane_numbers), records.NODE)
    nodes["plane"] = len(known) + plane_numbers
    fronts = tree.fronts[~is_leaf]
    nodes["children"] = numbers[np.stack([fronts + is_reversed, fronts + ~is_reversed], axis=1)]
    nodes["min"], nodes["max"] = lows[~is_leaf], highs[~is_leaf]

    leaves = np.zeros(is_leaf.sum(), records.LEAF)
    leaves["cluster"] = layout.clusters[is_leaf]
    leaves["area"] = np.where(leaves["cluster"] == SOLID, -1, layout.areas[is_leaf])
    leaves["min"], leaves["max"] = lows[is_leaf], highs[is_leaf]
    owners, items = -1 - numbers[layout.listing.leaves], layout.listing.items
    is_face = items < len(level.faces)
    leaf_faces = _fill(leaves, "face", Listing(owners[is_face], items[is_face]))
    leaf_brushes = _fill(leaves, "brush", Listing(owners[~is_face], items[~is_face] - len(level.faces)))

    rows = np.packbits(layout.sees, axis=1, bitorder="little")
    return replace(
        level,
        planes=np.concatenate([known, planes]),
        nodes=nodes,
        leaves=leaves,
        leaf_faces=leaf_faces,
        leaf_brushes=leaf_brushes,
        visibility=np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8))),
        stored=None,
    )


def _whole_boxes(layout: Layout) -> tuple[Array, Array]:
    """Every node's lowest and highest corner, rounded outwards."""
    boxes = layout.tree.gathered_boxes(layout.boxes)
    for nodes, *sides in layout.tree.layers():
        for children in sides:
            is_empty = np.isinf(boxes[children, 0, 0])
            boxes[children[is_empty]] = boxes[nodes[is_empty]]
    return np.floor(boxes[:, 0]) - _BOX_MARGIN, np.ceil(boxes[:, 1]) + _BOX_MARGIN


def _plane_pairs(planes: Array) -> tuple[Array, Array, Array]:
    """Each different plane and then its reverse; the one that each node uses; and whether that faces the other way.

    The engine's quick paths are for normals along a positive axis, so those come first.
    """
    is_reversed = planes[np.arange(len(planes)), np.abs(planes[:, :3]).argmax(axis=1)] < 0
    different, numbers = np.unique(np.where(is_reversed[:, None], -planes, planes) + 0.0, axis=0, return_inverse=True)
    pairs = np.stack([different, 0.0 - different], axis=1).astype("<f4")
    return pairs.reshape(-1).view(records.PLANE), 2 * numbers.reshape(-1), is_reversed


def _fill(leaves: Array, kind: str, listing: Listing) -> Array:
    """Set the leaves' ranges of faces or brushes, and return the list that they point into."""
    owners, items = listing.distinct()
    counts = np.bincount(owners, minlength=len(leaves))
    leaves[f"first_{kind}"], leaves[f"{kind}_count"] = starts_of(counts), counts
    return items.astype("<i4")
