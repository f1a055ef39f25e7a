"""Tells the inside of a level from the space behind its walls. A wrong label costs culling, not correctness."""

from typing import NamedTuple

import numpy as np

from ogretool.converters.compiler.visibility.portals import Portals
from ogretool.converters.compiler.visibility.tree import ROOM
from ogretool.model.arrays import Array, expand_ranges

_WALK_STEPS = 48
_INSIDE_FRONTS = 0.4  # low, so that the space under the back of a water surface is inside
_SMALLEST_ROOM = 48.0**3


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
    is_played: Array
    """Whether it is inside, and can be seen from the entities' part of the level."""
    passages: Passages
    """Those that start inside."""
    leaks: Passages
    """Those that lead outside from the parts that have entities."""


def find_interior(portals: Portals, volumes: Array, is_solid: Array, occupied: Array) -> Interior:
    """`occupied` are the leaves in which entities show that players can be."""
    numbers, sides = np.nonzero(portals.open_areas)
    sources, targets = portals.leaves[numbers, sides], portals.leaves[numbers, 1 - sides]
    is_within = np.arange(len(volumes)) >= ROOM
    occupied = occupied[is_within[occupied] & ~is_solid[occupied]]
    exits = sources[is_within[sources] & ~is_within[targets]]
    # Sight that has left the world never comes back.
    passages = Passages(sources, targets, numbers, sides).only(is_within[sources] & is_within[targets])
    sources, targets = passages[:2]

    looks_inside = _faces_fronts(portals, len(volumes)) & is_within & ~is_solid
    seeds = np.concatenate([occupied, _room_leaves(passages, looks_inside, volumes, exits)])
    is_reached = _flood(sources, targets, seeds, is_within)
    is_doubtful = is_reached & ~_flood(sources, targets, seeds, looks_inside)
    # Those are outside only if they lead out of the world: a pocket behind a pillar does no harm.
    is_outside = _flood(targets, sources, exits[is_doubtful[exits]], is_doubtful)
    is_inside = _flood(sources, targets, seeds, ~is_outside)
    is_played = _flood(sources, targets, occupied, is_inside)
    return Interior(
        is_reached,
        is_inside,
        is_played,
        passages.only(is_inside[sources]),
        passages.only(is_played[sources] & is_outside[targets]),
    )


def _room_leaves(passages: Passages, looks_inside: Array, volumes: Array, exits: Array) -> Array:
    """The large leaves of enclosed spaces. A player may get to one with no entity, under water or through a curtain."""
    sources, targets = passages.only(looks_inside[passages.sources] & looks_inside[passages.targets])[:2]
    spaces = components(sources, targets, len(volumes))
    return np.flatnonzero(looks_inside & (volumes > _SMALLEST_ROOM) & ~np.isin(spaces, spaces[exits]))


def components(firsts: Array, seconds: Array, count: int) -> Array:
    """For each of `count` things, the lowest that these links join it to."""
    labels = np.arange(count)
    while len(firsts):
        np.minimum.at(labels, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(labels, labels[labels]):
            labels = labels[labels]
        apart = labels[firsts] != labels[seconds]
        firsts, seconds = labels[firsts[apart]], labels[seconds[apart]]
    return labels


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
