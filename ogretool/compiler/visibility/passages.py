"""The leaves as a graph, whose links are the ways that sight can go from one to the next."""

from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.portals import Portals
from ogretool.compiler.visibility.tree import ROOM
from ogretool.geometry.arrays import Array, expand_ranges, starts_of

_WALK_STEPS = 48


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
