"""How well an order of triangles suits the GPU's cache of transformed vertices, and a better order."""

import numpy as np

from ogretool.geometry.arrays import Array

CACHE_SIZE = 16
_RUNS, _RUN_LENGTH = 16, 8192


def cache_misses(triangles: Array) -> float:
    """How many vertices a first-in, first-out cache must transform. A long list is judged by runs spread over it."""
    sample = triangles
    if len(triangles) > _RUNS * _RUN_LENGTH:
        sample = np.concatenate([run[:_RUN_LENGTH] for run in np.array_split(triangles, _RUNS)])
    leaves_at: dict[int, int] = {}
    misses = 0
    for vertex in sample.ravel().tolist():
        if leaves_at.get(vertex, 0) <= misses:
            misses += 1
            leaves_at[vertex] = misses + CACHE_SIZE
    return misses * len(triangles) / max(len(sample), 1)


def misses_per_triangle(lists: list[Array]) -> float | None:
    """From 3 down to about 0.6; None without triangles."""
    count = sum(map(len, lists))
    return round(sum(map(cache_misses, lists)) / count, 3) if count else None


def cache_order(triangles: Array) -> Array:
    """The numbers of the triangles, in an order with few misses. It loads numba."""
    from ogretool.geometry.vertex_cache.tipsify import tipsify

    corners = triangles.ravel().astype(np.int64)
    waiting = np.bincount(corners)
    order = np.empty(len(triangles), np.int64)
    fans, fan_starts = np.argsort(corners, kind="stable") // 3, np.concatenate([[0], np.cumsum(waiting)])
    scratch = np.zeros_like(waiting), np.zeros(len(triangles), bool), np.empty_like(corners)
    tipsify(corners, fans, fan_starts, waiting, *scratch, CACHE_SIZE, order)
    return order
