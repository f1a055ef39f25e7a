"""Floods the space between the structural brushes from the entities, to find what is outside, and any leak."""

from collections import deque
from typing import NamedTuple

import numpy as np

from ogretool.compiler.brushwork.solids import Solids
from ogretool.compiler.visibility.listing import triangle_listing
from ogretool.compiler.visibility.portals import find_portals
from ogretool.compiler.visibility.shapes import box_round
from ogretool.compiler.visibility.splitting import build_tree, occluders_of
from ogretool.compiler.visibility.tree import ROOM
from ogretool.compiler.visibility.windings import OCTAGON, plane_frames
from ogretool.geometry.arrays import Array, dot
from ogretool.geometry.groups import connected

_STAND_OFF = 0.25
_SAME_PLACE = 1.0


class Leak(NamedTuple):
    point: int
    """The number of the point that is nearest to the void."""
    trail: Array
    """From there, through the middle of each opening, to the void."""


class Seal:
    """`points` are where the entities stand. One within a structural brush counts for nothing."""

    def __init__(self, solids: Solids, points: Array) -> None:
        polygons = solids.polygons
        corners, owners = polygons.triangles()
        box = box_round(np.concatenate([polygons.points, points]))
        walls = polygons.points[corners[solids.is_structural[polygons.solids[owners]]]]
        self._tree, covers = build_tree(occluders_of(walls), box)
        self._portals, shapes = find_portals(self._tree, covers, box)
        is_open = self._portals.open_areas.all(axis=1)
        self._openings = np.flatnonzero(is_open)
        self._spaces = connected(len(self._tree.fronts), *self._portals.leaves[is_open].T)
        self._is_void = np.isin(self._spaces, self._spaces[1:ROOM:2])

        self._points, self._leaves = points, self._tree.leaves_at(points)
        distinct, of_point = np.unique(self._leaves, return_inverse=True)
        self.is_in_wall: Array = _are_in_walls(solids, shapes.centres[distinct])[of_point] & (self._leaves >= ROOM)
        self.is_in_void: Array = self._is_void[self._leaves] & ~self.is_in_wall
        self._is_inside = np.isin(self._spaces, self._spaces[self._leaves[~self.is_in_wall]])

    def are_seen(self, triangles: Array, fronts: Array) -> Array:
        """Whether each faces space that an entity can reach. All do if there is no entity to tell by."""
        if self.is_in_wall.all():
            return np.ones(len(triangles), bool)
        listing = triangle_listing(
            self._tree, triangles + _STAND_OFF * fronts[:, None], fronts, np.arange(len(triangles))
        )
        return np.bincount(listing.items, self._is_inside[listing.leaves], len(triangles)) > 0

    def leak(self) -> Leak | None:
        """The way with the fewest openings from any of the points to the void."""
        starts = {int(self._leaves[point]): int(point) for point in np.flatnonzero(self.is_in_void)[::-1]}
        if not starts:
            return None
        ways: dict[int, list[tuple[int, int]]] = {}
        for portal, (front, back) in zip(
            self._openings.tolist(), self._portals.leaves[self._openings].tolist(), strict=True
        ):
            ways.setdefault(front, []).append((back, portal))
            ways.setdefault(back, []).append((front, portal))
        onwards: dict[int, tuple[int, int] | None] = dict.fromkeys(range(1, ROOM, 2))
        pending = deque(onwards)
        while (leaf := pending.popleft()) not in starts:
            for other, portal in ways.get(leaf, ()):
                if other not in onwards:
                    onwards[other] = leaf, portal
                    pending.append(other)
        point, portals = starts[leaf], []
        while step := onwards[leaf]:
            leaf = step[0]
            portals.append(step[1])
        trail = np.concatenate([self._points[[point]], self._middles(np.array(portals, np.int64))])
        return Leak(point, trail[np.append(True, np.abs(np.diff(trail, axis=0)).max(axis=1) > _SAME_PLACE)])

    def _middles(self, portals: Array) -> Array:
        frames = plane_frames(self._tree.planes[self._portals.nodes[portals]])
        extents = self._portals.openings[portals].min(axis=1)
        middles = extents[:, ::2] @ OCTAGON[::2] / 2
        result: Array = (middles[:, :, None] * frames[:, :2]).sum(axis=1) + frames[:, 2]
        return result


def _are_in_walls(solids: Solids, points: Array) -> Array:
    firsts, found = solids.brushwork.first_sides, np.zeros(len(points), bool)
    counts = solids.brushwork.brushes["side_count"]
    for number, point in enumerate(points):
        holds = solids.is_structural & (solids.lows <= point).all(axis=1) & (point <= solids.highs).all(axis=1)
        runs = (slice(firsts[brush], firsts[brush] + counts[brush]) for brush in np.flatnonzero(holds))
        found[number] = any((dot(solids.normals[run], point) <= solids.distances[run]).all() for run in runs)
    return found
