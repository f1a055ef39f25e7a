"""Mends T-junctions: where a corner of one face lies on the edge of another, the screen would show a crack."""

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of
from ogretool.geometry.groups import first_rows, label_rows, sums

_ON_EDGE = 0.02
_NEAR_END = 0.1
_SAME_POINT = 64
_BATCH = 256


def mended(points: Array, counts: Array, keeps_shape: Array) -> tuple[Array, Array, Array]:
    """Convex polygons as triangles that meet corner to corner. Returns points, the polygon of each, and triangles."""
    owners = np.repeat(np.arange(len(counts)), counts)
    labels = label_rows(np.rint(points * _SAME_POINT) + 0.0)
    corners = points[first_rows(labels)]
    points = corners[labels]
    edges = np.flatnonzero(~keeps_shape[owners])
    rows, added, along = _corners_on_edges(points[edges], points[_following(counts)[edges]], corners)

    edges = np.append(np.arange(len(points)), edges[rows])
    order = np.lexsort([np.append(np.zeros(len(points)), along), edges])
    points, owners = np.concatenate([points, corners[added]])[order], owners[edges[order]]
    sizes = np.bincount(owners)
    firsts, following = starts_of(sizes), _following(sizes)

    # A fan from a corner would lay flat triangles along a mended edge, so such a polygon fans out from its middle.
    is_mended = sizes > counts
    rim = np.flatnonzero(is_mended[owners])
    hubs = len(points) + np.cumsum(is_mended) - 1
    seconds = expand_ranges(firsts[~is_mended] + 1, sizes[~is_mended] - 2)
    triangles = [
        np.column_stack([firsts[owners[seconds]], seconds, seconds + 1]),
        np.column_stack([hubs[owners[rim]], rim, following[rim]]),
    ]
    middles = (sums(owners, points) / sizes[:, None])[is_mended]
    return np.concatenate([points, middles]), np.append(owners, np.flatnonzero(is_mended)), np.concatenate(triangles)


def _following(counts: Array) -> Array:
    following = np.arange(counts.sum()) + 1
    following[np.cumsum(counts) - 1] = starts_of(counts)
    return following


def _corners_on_edges(starts: Array, ends: Array, corners: Array) -> tuple[Array, Array, Array]:
    """Each edge and corner that meet between the edge's ends, and how far along it."""
    lows, highs = np.minimum(starts, ends) - _ON_EDGE, np.maximum(starts, ends) + _ON_EDGE
    orders = np.argsort(corners, axis=0, kind="stable").T
    # Look among the corners that lie within the edge's span, along the axis that leaves the fewest.
    spans = np.array(
        [np.searchsorted(corners[orders[axis], axis], [lows[:, axis], highs[:, axis]]) for axis in range(3)]
    )
    axes = (spans[:, 1] - spans[:, 0]).argmin(axis=0)
    firsts, lasts = spans[axes, :, np.arange(len(starts))].T
    found = []
    for batch in np.array_split(np.arange(len(starts)), len(starts) // _BATCH + 1):
        counts = lasts[batch] - firsts[batch]
        check_limit("triangles", int(counts.sum()), "corners near edges")
        edges = np.repeat(batch, counts)
        near = orders[axes[edges], expand_ranges(firsts[batch], counts)]
        for axis in range(3):
            places = corners[near, axis]
            within = (lows[edges, axis] <= places) & (places <= highs[edges, axis])
            edges, near = edges[within], near[within]
        offsets, steps = corners[near] - starts[edges], ends[edges] - starts[edges]
        lengths = np.linalg.norm(steps, axis=1).clip(min=_NEAR_END)
        along = dot(offsets, steps) / lengths
        meets = (along > _NEAR_END) & (along < lengths - _NEAR_END)
        meets &= np.linalg.norm(np.cross(offsets, steps), axis=1) < _ON_EDGE * lengths
        found.append((edges[meets], near[meets], along[meets]))
    edges, near, along = (np.concatenate(column) for column in zip(*found, strict=True))
    return edges, near, along
