"""Tells the inside of a level from the space behind its walls. A wrong label costs culling, not correctness."""

from typing import NamedTuple

import numpy as np

from ogretool.compiler.visibility.passages import Passages, faces_fronts, world_passages
from ogretool.compiler.visibility.portals import Portals
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import connected

_INSIDE_FRONTS = 0.4  # low, so that the space under the back of a water surface is inside
_SMALLEST_ROOM = 48.0**3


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
