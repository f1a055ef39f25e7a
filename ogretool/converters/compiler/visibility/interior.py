"""Tells the inside of a level from the space behind its walls. A wrong label costs culling, not correctness."""

from typing import NamedTuple

import numpy as np

from ogretool.converters.compiler.visibility.portals import Portals
from ogretool.converters.compiler.visibility.tree import ROOM
from ogretool.model.arrays import Array, expand_ranges

_WALK_STEPS = 48
_INSIDE_FRONTS = 0.6


class Passages(NamedTuple):
    """The ways that sight can go from one leaf to the next: each is an open side of a portal."""

    sources: Array
    targets: Array
    portals: Array
    sides: Array

    def only(self, chosen: Array) -> "Passages":
        return Passages(*(column[chosen] for column in self))


class Interior(NamedTuple):
    is_reached: Array
    """For each node, whether it is a leaf that sight may get to from where players are."""
    is_inside: Array
    passages: Passages
    """Those that start inside. Any that does not end inside is a leak."""


def find_interior(portals: Portals, seeds: Array, nodes: int) -> Interior:
    """`seeds` are leaves in which players are known to be."""
    numbers, sides = np.nonzero(portals.open_areas)
    passages = Passages(portals.leaves[numbers, sides], portals.leaves[numbers, 1 - sides], numbers, sides)
    is_beyond = np.arange(nodes) < ROOM
    is_reached = is_inside = _flood(passages.sources, passages.targets, seeds, ~is_beyond)
    exits = passages.sources[is_reached[passages.sources] & is_beyond[passages.targets]]
    if len(exits):
        is_core = _flood(passages.sources, passages.targets, seeds, is_reached & _faces_fronts(portals, nodes))
        # The rest is outside only if it leads out of the world: a pocket behind a pillar does no harm.
        is_outside = _flood(passages.targets, passages.sources, exits[~is_core[exits]], is_reached & ~is_core)
        is_inside = _flood(passages.sources, passages.targets, seeds, is_reached & ~is_outside)
    # Sight that has left the world never comes back.
    return Interior(is_reached, is_inside, passages.only(is_inside[passages.sources] & ~is_beyond[passages.targets]))


def _flood(sources: Array, targets: Array, seeds: Array, is_open: Array) -> Array:
    """The seeds, and all that the links lead to from them through open nodes."""
    ends = targets[np.argsort(sources)]
    counts = np.bincount(sources, minlength=len(is_open))
    firsts = np.cumsum(counts) - counts
    is_found = np.zeros(len(is_open), bool)
    front = seeds
    while len(front):
        is_found[front] = True
        front = ends[expand_ranges(firsts[front], counts[front])]
        front = np.unique(front[is_open[front] & ~is_found[front]])
    return is_found


def _faces_fronts(portals: Portals, nodes: int) -> Array:
    """For each leaf, whether a random walk from it mostly ends on the front of an occluder rather than on a back."""
    within = (portals.leaves >= ROOM).all(axis=1)
    leaves, open_areas = portals.leaves[within], portals.open_areas[within]
    areas = np.repeat(portals.areas[within], 2)
    clear = np.repeat(open_areas.min(axis=1), 2)
    here, there = leaves.ravel(), leaves[:, ::-1].ravel()
    totals = np.maximum(np.bincount(here, areas, nodes), 1e-9)
    onwards = np.flatnonzero(clear)
    sources, targets, chances = here[onwards], there[onwards], clear[onwards] / totals[here[onwards]]

    fronts, backs = areas - open_areas.ravel(), open_areas.ravel() - clear
    at_once = np.bincount(here, fronts * (1 - _INSIDE_FRONTS) - backs * _INSIDE_FRONTS, nodes) / totals
    score = at_once
    for _ in range(_WALK_STEPS):
        score = at_once + np.bincount(sources, chances * score[targets], nodes)
    result: Array = score >= 0
    return result
