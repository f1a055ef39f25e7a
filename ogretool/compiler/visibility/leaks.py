"""Finds the gaps through which sight gets out of an otherwise closed level, to tell its author."""

import numpy as np

from ogretool.compiler.visibility.passages import Passages, faces_fronts, world_passages
from ogretool.compiler.visibility.portals import Portals
from ogretool.compiler.visibility.tree import Tree
from ogretool.compiler.visibility.windings import OCTAGON, plane_frames
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array

# Stricter than for the inside, which takes in the air round a building made of closed boxes.
_INDOOR_FRONTS = 0.7
_SPACING = 256


def report_leaks(tree: Tree, portals: Portals, occupied: Array, report: Report) -> None:
    """Name the widest gaps. Those near each other count as one."""
    leaks = _leaks(portals, occupied, len(tree.fronts))
    if not len(leaks.portals):
        return
    leaks = leaks.only(np.argsort(-portals.open_areas[leaks.portals, leaks.sides], kind="stable"))
    frames = plane_frames(tree.planes[portals.nodes[leaks.portals]])
    middles = portals.openings[leaks.portals, leaks.sides, ::2] @ OCTAGON[::2] / 2
    points = np.rint((middles[:, :, None] * frames[:, :2]).sum(axis=1) + frames[:, 2]).astype(np.int64)
    firsts = np.sort(np.unique(points // _SPACING, axis=0, return_index=True)[1])
    places = examples(f"({x} {y} {z})" for x, y, z in points[firsts].tolist())
    message = f"the level leaks in {counted(len(firsts), 'place')}, near {places} (level axes, Z up)"
    report.add("note", "convert/leak", f"{message}: nothing will be missing, but closing the gaps would cull more")


def _leaks(portals: Portals, occupied: Array, nodes: int) -> Passages:
    """The passages that lead from indoors to the edge of the world. A level that is played outdoors has none."""
    passages, exits = world_passages(portals)
    looks_indoors = faces_fronts(portals, nodes, _INDOOR_FRONTS, edge_weight=1)
    is_outdoors = passages.leading_to(exits, ~looks_indoors)
    seeds = occupied[~is_outdoors[occupied]]
    is_indoors = passages.flood(seeds if 2 * len(seeds) >= len(occupied) else seeds[:0], ~is_outdoors)
    return passages.only(is_indoors[passages.sources] & is_outdoors[passages.targets])
