"""The stages that lead from a level's shapes to a layout that culls. Importing this imports numba."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ogretool.compiler.visibility.areas import leaf_areas, portal_brushes, portal_triangles
from ogretool.compiler.visibility.crowding import without_pvs
from ogretool.compiler.visibility.interior import find_interior, report_leaks
from ogretool.compiler.visibility.listing import list_items
from ogretool.compiler.visibility.portals import find_portals
from ogretool.compiler.visibility.pvs import Space, visible_sets
from ogretool.compiler.visibility.shapes import Shapes, viewpoints
from ogretool.compiler.visibility.splitting import build_tree, gather_occluders
from ogretool.compiler.visibility.summary import share_drawn
from ogretool.compiler.visibility.tree import LEAF, ROOM, SOLID, Layout, Listing, Tree
from ogretool.core.findings import Report
from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import compile_notice
from ogretool.model.level import Level

_FLOW_STEPS = {"full": 12_000_000, "fast": 1_000_000}
# A level that is larger than usual may take longer.
_USUAL_TRIANGLES, _MOST_TIMES_THE_STEPS = 15_000, 4
_MOST_IDLE_NODES, _IDLE_SHARE = 60_000, 0.99


def culling_layout(
    level: Level, shapes: Shapes, mode: Literal["full", "fast"], report: Report, name_place: Callable[[Array], str]
) -> Layout:
    doorways = portal_brushes(level, report)
    with compile_notice(report, 0.6):
        tree, covers = build_tree(gather_occluders(shapes, portal_triangles(level, doorways)), shapes.world_box)
        report.progress("Finding portals", 0.63)
        portals, leaf_shapes = find_portals(tree, covers, shapes.world_box)
        report.progress("Listing faces and brushes", 0.66)
        listing, filled = list_items(level, shapes, tree, leaf_shapes)
        is_solid = np.bincount(filled.leaves, shapes.blocks_sight[filled.items], len(tree.fronts)) > 0
        occupied = tree.leaves_at(viewpoints(level))
        occupied = occupied[(occupied >= ROOM) & ~is_solid[occupied]]
        interior = find_interior(portals, leaf_shapes.volumes, is_solid, occupied)
        steps = int(_FLOW_STEPS[mode] * np.clip(shapes.costs.sum() / _USUAL_TRIANGLES, 1, _MOST_TIMES_THE_STEPS))
        costs = _leaf_costs(shapes, listing, len(tree.fronts))
        clusters, sees = visible_sets(Space(tree, portals, leaf_shapes, interior), costs, steps, report)
    report_leaks(tree, portals, occupied, report, name_place)
    clusters[is_solid & ~interior.is_reached] = SOLID
    areas = np.zeros_like(clusters)
    if len(doorways):
        areas = leaf_areas(level, doorways, portals, leaf_shapes.centres, is_solid, report) * (clusters != SOLID)
    layout = _pruned(Layout(tree, leaf_shapes.boxes, clusters, listing, sees, areas))
    # Bumpy ground makes a huge tree that hides nothing.
    if len(layout.clusters) > _MOST_IDLE_NODES:
        seen_by_all = sees[np.unique(clusters[interior.is_played])].all(axis=0)
        if share_drawn(shapes, layout, seen_by_all) > _IDLE_SHARE:
            return without_pvs(shapes, "nearly all of it is seen from everywhere", report)
    return layout


def _leaf_costs(shapes: Shapes, listing: Listing, nodes: int) -> Array:
    """Each face's cost, shared among the leaves that list it."""
    shares = shapes.costs / np.maximum(np.bincount(listing.items, minlength=len(shapes.costs)), 1)
    return np.bincount(listing.leaves, shares[listing.items], nodes)


def _pruned(layout: Layout) -> Layout:
    """Make one leaf of each subtree that is all of one cluster and one area."""
    tree = layout.tree
    clusters = tree.gathered(layout.clusters, np.minimum)
    is_split = clusters != tree.gathered(layout.clusters, np.maximum)
    areas = tree.gathered(layout.areas, np.minimum)
    is_split |= areas != tree.gathered(layout.areas, np.maximum)
    is_split[:ROOM:2] = True
    tops = tree.tops(is_split)
    is_kept = tops == np.arange(len(tops))
    numbers = np.cumsum(is_kept) - 1
    return Layout(
        Tree(tree.planes[is_kept], np.where(is_split, numbers[tree.fronts], LEAF)[is_kept]),
        tree.gathered_boxes(layout.boxes)[is_kept],
        clusters[is_kept],
        Listing(numbers[tops[layout.listing.leaves]], layout.listing.items).distinct(),
        layout.sees,
        areas[is_kept],
    )
