"""Tells the inside of a level from the space behind its walls, and finds the leaks between the two.

Leaves form a graph, whose links are the ways that sight can go. A wrong label costs culling, not correctness.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.portals import Portals
from ogretool.compiler.visibility.tree import ROOM, Tree
from ogretool.compiler.visibility.windings import OCTAGON, plane_frames
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.geometry.groups import connected

_WALK_STEPS = 48

_INSIDE_FRONTS = 0.4  # low, so that the space under the back of a water surface is inside
_SMALLEST_ROOM = 48.0**3

# Stricter than for the inside, which takes in the air round a building made of closed boxes.
_INDOOR_FRONTS = 0.7
# Gaps that are larger than this share of the walls and floors are a missing roof.
_ROOFLESS = 0.06
_SPACING = 256


class Passages(NamedTuple):
    """Each is an open side of a portal."""

    sources: Array
    targets: Array
    portals: Array
    sides: Array

    def only(self, chosen: Array) -> "Passages":
        return Passages(*(column[chosen] for column in self))

    def backwards(self) -> "Passages":
        return self._replace(sources=self.targets, targets=self.sources)

    def flood(self, seeds: Array, is_open: Array) -> Array:
        """For each node, whether it is a seed or the passages lead to it from one through open leaves."""
        ends = self.targets[np.argsort(self.sources)]
        counts = np.bincount(self.sources, minlength=len(is_open))
        firsts = starts_of(counts)
        is_found = np.zeros(len(is_open), bool)
        front = seeds
        while len(front):
            is_found[front] = True
            front = ends[expand_ranges(firsts[front], counts[front])]
            front = np.unique(front[is_open[front] & ~is_found[front]])
        return is_found

    def leading_to(self, exits: Array, is_open: Array) -> Array:
        """For each node, whether it is open and the passages lead from it through open leaves to an exit."""
        return self.backwards().flood(exits[is_open[exits]], is_open)


def world_passages(portals: Portals) -> tuple[Passages, Array]:
    """The passages within the world's box, and the leaves from which sight can leave it, never to come back."""
    numbers, sides = np.nonzero(portals.open_areas)
    passages = Passages(portals.leaves[numbers, sides], portals.leaves[numbers, 1 - sides], numbers, sides)
    passages = passages.only(passages.sources >= ROOM)
    return passages.only(passages.targets >= ROOM), passages.sources[passages.targets < ROOM]


def faces_fronts(portals: Portals, nodes: int, share: float, edge_weight: float) -> Array:
    """For each leaf, whether this share of random walks from it end on the front of an occluder.

    The others end on a back or on the edge of the world, and the latter count `edge_weight` times.
    """
    areas, clear = np.repeat(portals.areas, 2), np.repeat(portals.open_areas.min(axis=1), 2)
    here, there, open_areas = portals.leaves.ravel(), portals.leaves[:, ::-1].ravel(), portals.open_areas.ravel()
    totals = np.maximum(np.bincount(here, areas, nodes), 1e-9)
    is_edge = np.minimum(here, there) < ROOM
    fronts, others = areas - open_areas, np.where(is_edge, open_areas * edge_weight, open_areas - clear)
    at_once = np.bincount(here, fronts * (1 - share) - others * share, nodes) / totals

    onwards = np.flatnonzero(clear * ~is_edge)
    sources, targets, chances = here[onwards], there[onwards], clear[onwards] / totals[here[onwards]]
    score = at_once
    for _ in range(_WALK_STEPS):
        score = at_once + np.bincount(sources, chances * score[targets], nodes)
    result: Array = (score >= 0) & (np.arange(nodes) >= ROOM)
    return result


class Interior(NamedTuple):
    is_reached: Array
    """For each node, whether it is a leaf that sight may get to from the inside. The rest of those are the outside."""
    is_inside: Array
    is_played: Array
    """Whether it is inside, and joined to the part that has entities."""
    passages: Passages
    """Those that start inside. Any that does not end inside is a leak."""


def find_interior(portals: Portals, volumes: Array, is_solid: Array, occupied: Array) -> Interior:
    """`occupied` are the leaves in which entities show that players can be."""
    passages, exits = world_passages(portals)
    looks_inside = faces_fronts(portals, len(volumes), _INSIDE_FRONTS, edge_weight=0) & ~is_solid
    seeds = np.concatenate([occupied, _room_leaves(portals, looks_inside, volumes, exits)])
    is_reached = passages.flood(seeds, np.ones(len(volumes), bool))
    # What does not look inside is outside only if it leads out of the world: a pocket behind a pillar does no harm.
    is_outside = passages.leading_to(exits, is_reached & ~passages.flood(seeds, looks_inside))
    is_inside = passages.flood(seeds, ~is_outside)
    is_played = passages.flood(occupied, is_inside)
    return Interior(is_reached, is_inside, is_played, passages.only(is_inside[passages.sources]))


def _room_leaves(portals: Portals, looks_inside: Array, volumes: Array, exits: Array) -> Array:
    """The large leaves of enclosed spaces. A player may get to one with no entity, under water or through a curtain."""
    links = portals.leaves[portals.open_areas.all(axis=1) & looks_inside[portals.leaves].all(axis=1)]
    spaces = connected(len(volumes), links[:, 0], links[:, 1])
    return np.flatnonzero(looks_inside & (volumes > _SMALLEST_ROOM) & ~np.isin(spaces, spaces[exits]))


def report_leaks(
    tree: Tree, portals: Portals, occupied: Array, report: Report, name_place: Callable[[Array], str]
) -> None:
    """Name the widest gaps. Those near each other count as one."""
    leaks = _leaks(portals, occupied, len(tree.fronts))
    if not len(leaks.portals):
        return
    leaks = leaks.only(np.argsort(-portals.open_areas[leaks.portals, leaks.sides], kind="stable"))
    frames = plane_frames(tree.planes[portals.nodes[leaks.portals]])
    middles = portals.openings[leaks.portals, leaks.sides, ::2] @ OCTAGON[::2] / 2
    points = np.rint((middles[:, :, None] * frames[:, :2]).sum(axis=1) + frames[:, 2]).astype(np.int64)
    firsts = np.sort(np.unique(points // _SPACING, axis=0, return_index=True)[1])
    places = examples(map(name_place, points[firsts]))
    message = f"the level leaks in {counted(len(firsts), 'place')}, near {places}"
    report.add("note", "convert/leak", f"{message}: nothing will be missing, but closing the gaps would cull more")


def _leaks(portals: Portals, occupied: Array, nodes: int) -> Passages:
    """The passages that lead from indoors to the edge of the world. A level that is played outdoors has none."""
    passages, exits = world_passages(portals)
    looks_indoors = faces_fronts(portals, nodes, _INDOOR_FRONTS, edge_weight=1)
    is_outdoors = passages.leading_to(exits, ~looks_indoors)
    seeds = occupied[~is_outdoors[occupied]]
    is_indoors = passages.flood(seeds if 2 * len(seeds) >= len(occupied) else seeds[:0], ~is_outdoors)
    leaks = passages.only(is_indoors[passages.sources] & is_outdoors[passages.targets])
    walls = (portals.areas[:, None] - portals.open_areas)[is_indoors[portals.leaves]].sum()
    is_yard = portals.open_areas[leaks.portals, leaks.sides].sum() > _ROOFLESS * walls
    return leaks.only(np.arange(0)) if is_yard else leaks
