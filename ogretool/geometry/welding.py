"""Which points, and which rows of attributes, are the same but for rounding."""

import numpy as np

from ogretool.geometry.arrays import Array, dot
from ogretool.geometry.groups import connected, label_rows

_CELL_BITS = 18
_SHIFTS = (0.125, 0.375, 0.625, 0.875)
"""Two close points lie in one cell of at least one grid so shifted, since each axis can part them in only one."""
_MOST_ROUNDS = 32


def label_places(points: Array) -> Array:
    """One label for points within a millionth of the size of their box. One that is not finite has its own."""
    if not np.isfinite(points).all():
        is_finite, labels = np.isfinite(points).all(axis=1), -1 - np.arange(len(points))
        labels[is_finite] = label_places(points[is_finite])
        return label_rows(labels)
    if not len(points):
        return np.empty(0, np.int64)
    axes = np.array(points.T, np.float64, order="C")
    axes -= axes.min(axis=1, keepdims=True)
    axes *= ((1 << _CELL_BITS) - 1) / (axes.max() or 1)
    firsts, seconds = [], []
    for shift in _SHIFTS:
        x, y, z = (axes + shift).astype(np.int64)
        cells = (x << _CELL_BITS | y) << _CELL_BITS | z
        order = np.argsort(cells)
        repeats = np.flatnonzero(np.diff(cells[order]) == 0)
        firsts.append(order[repeats])
        seconds.append(order[repeats + 1])
    return connected(len(points), np.concatenate(firsts), np.concatenate(seconds))


def subdivide(labels: Array, rows: Array, tolerance: float) -> Array:
    """Finer labels: a row stays with the first of its group that lies within `tolerance` of it."""
    leaders = np.arange(len(labels))
    waiting = np.flatnonzero(np.bincount(labels)[labels] > 1)
    if not len(waiting):
        return labels
    waiting = waiting[np.argsort(labels[waiting], kind="stable")]
    for _ in range(_MOST_ROUNDS):
        starts = np.diff(labels[waiting], prepend=-1) != 0
        leaders[waiting] = waiting[starts][np.cumsum(starts) - 1]
        with np.errstate(all="ignore"):
            apart = rows[waiting].astype(np.float64) - rows[leaders[waiting]]
            waiting = waiting[~(starts | (dot(apart, apart) <= tolerance**2))]
    # In a group of very many different rows, only equal ones are still joined.
    leaders[waiting] = len(labels) + label_rows(labels[waiting], rows[waiting])
    return label_rows(leaders)


def best_of_groups(labels: Array, directions: Array, wanted_labels: Array, wanted: Array) -> Array:
    """For each of `wanted_labels`, the row with that label whose direction is most like the `wanted` one."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts = (np.cumsum(sizes) - sizes)[wanted_labels]
    best: Array = order[starts]
    asking = np.arange(len(best))
    for step in range(1, min(sizes.max(initial=0), _MOST_ROUNDS)):
        asking = asking[sizes[wanted_labels[asking]] > step]
        rival = order[starts[asking] + step]
        is_better = dot(directions[rival] - directions[best[asking]], wanted[asking]) > 0
        best[asking[is_better]] = rival[is_better]
    return best
