"""What the closing summary says of the tree and of visibility."""

import numpy as np

from ogretool.compiler.visibility.shapes import Shapes, eyes
from ogretool.compiler.visibility.tree import SOLID, Layout
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level


def summarise(level: Level, shapes: Shapes, layout: Layout, report: Report) -> None:
    report.figures["leaves"] = int(layout.tree.is_leaf.sum())
    report.figures["clusters"] = len(layout.sees)
    if level.player_starts and shapes.costs.any():
        viewers, counts = np.unique(
            layout.clusters[layout.tree.leaves_at(eyes(level.player_starts))], return_counts=True
        )
        shares = [1 if viewer == SOLID else share_drawn(shapes, layout, layout.sees[viewer]) for viewer in viewers]
        report.figures["percent_seen_from_start"] = round(100 * float(np.average(shares, weights=counts)), 1)


def share_drawn(shapes: Shapes, layout: Layout, is_visible: Array) -> float:
    """The share of the world's triangles that these clusters list."""
    owners = layout.clusters[layout.listing.leaves]
    is_seen = np.zeros(len(shapes.costs), bool)
    is_seen[layout.listing.items[(owners != SOLID) & is_visible[owners]]] = True
    return float(shapes.costs[is_seen].sum() / max(shapes.costs.sum(), 1))
