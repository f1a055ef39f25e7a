"""Which corners and edges loose triangles share."""

from dataclasses import dataclass

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import connected, label_rows

_WELD_STEPS = 1024
_MOST_AT_AN_EDGE = 8


@dataclass(frozen=True, slots=True)
class SharedEdges:
    """Pairs of edges that run against each other between the same two points. Edge `3t + c` leaves corner `c`."""

    first: Array
    second: Array

    @property
    def triangles(self) -> tuple[Array, Array]:
        return self.first // 3, self.second // 3

    def where(self, keep: Array) -> "SharedEdges":
        return SharedEdges(self.first[keep], self.second[keep])

    def within(self, labels: Array) -> "SharedEdges":
        """Those between triangles of one label."""
        return self.where(labels[self.first // 3] == labels[self.second // 3])


def at_edges(per_corner: Array, edges: Array, step: int = 0) -> Array:
    """The values where some edges start; with `step` 1, where they end; with 2, at the opposite corner."""
    result: Array = per_corner[edges // 3, (edges + step) % 3]
    return result


def weld(corners: Array, groups: Array) -> Array:
    """A number for each corner, shared by those of one group that lie in the same place."""
    places = np.rint(corners.reshape(-1, 3) * _WELD_STEPS).astype(np.int64)
    return label_rows(places, np.repeat(groups, 3)).reshape(-1, 3)


def find_shared_edges(points: Array) -> SharedEdges:
    """From the result of `weld`."""
    starts, ends = points.ravel(), np.roll(points, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * (int(starts.max(initial=0)) + 1) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    firsts, seconds = [], []
    for gap in range(1, _MOST_AT_AN_EDGE):
        same = keys[order[:-gap]] == keys[order[gap:]]
        firsts.append(order[:-gap][same])
        seconds.append(order[gap:][same])
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    return SharedEdges(first, second).where(starts[first] != starts[second])


def open_edges(points: Array) -> Array:
    """For each edge, whether no other runs against it."""
    shared = find_shared_edges(points)
    is_open = np.ones(points.size, bool)
    is_open[shared.first] = is_open[shared.second] = False
    return is_open


def label_pieces(points: Array) -> Array:
    """Label the triangles that hang together by their edges. `points` are as `weld` gives them."""
    return connected(len(points), *find_shared_edges(points).triangles)
