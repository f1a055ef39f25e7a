"""Transforms at given times, and the motion between them: sampling it, adding keys to follow it, and dropping keys."""

from collections.abc import Callable

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.geometry.quaternions import Transforms, angles_between, nlerp, normalised

KEY = np.dtype([("time", "<f4"), ("position", "<f4", 3), ("rotation", "<f4", 4), ("scale", "<f4", 3)])

Turning = Callable[[Array, Array, Array], Array]
"""`nlerp` or `slerp`."""

TOLERANCE = 1e-4
"""How far a track may stray from its motion: in radians, as a share of a scale, and as a share of the model's size."""

_PROBES = np.array([0.25, 0.5, 0.75])
_MOST_HALVINGS = 7
_FREE_ROUNDS = 24
SHORTEST_SPAN = 5e-4
"""Seconds. Keys closer than this make a step, and nothing is put between them."""


def keys_of(times: Array, transforms: Transforms) -> Array:
    keys = np.empty(len(times), KEY)
    keys["time"], keys["position"], keys["rotation"], keys["scale"] = times, *transforms
    return keys


def transforms_of(keys: Array) -> Transforms:
    return Transforms(keys["position"].astype(float), keys["rotation"].astype(float), keys["scale"].astype(float))


def in_order(keys: Array) -> Array:
    """By time, as OGRE sorts them."""
    return keys[np.argsort(keys["time"], kind="stable")]


def spans_at(key_times: Array, times: Array) -> tuple[Array, Array, Array]:
    """The keys before and after each time, and a column of how far between them it is. The end keys are held."""
    before = np.maximum(np.searchsorted(key_times, times, "right") - 1, 0)
    after = np.minimum(before + 1, len(key_times) - 1)
    return before, after, _shares(key_times[before], key_times[after], times)


def _shares(starts: Array, ends: Array, times: Array) -> Array:
    spans = ends.astype(float) - starts
    return np.asarray(np.clip((times - starts) / np.where(spans > 0, spans, np.inf), 0, 1)[:, None])


def interpolated(key_times: Array, rows: Array, times: Array) -> Array:
    """From a row of numbers for each key, a row for each time."""
    before, after, shares = spans_at(key_times, times)
    return np.asarray(rows[before] + shares * (rows[after] - rows[before]))


def between(start: Transforms, end: Transforms, shares: Array, turning: Turning = nlerp) -> Transforms:
    return Transforms(
        start.position + shares * (end.position - start.position),
        turning(start.rotation, end.rotation, shares),
        start.scale + shares * (end.scale - start.scale),
    )


def sample(keys: Array, times: Array, turning: Turning = nlerp) -> Transforms:
    """There must be a key."""
    before, after, shares = spans_at(keys["time"], times)
    return between(transforms_of(keys[before]), transforms_of(keys[after]), shares, turning)


def _strays(found: Transforms, wanted: Transforms, size: float) -> Array:
    """How far each row is off, in the terms of `TOLERANCE`."""
    moved = np.linalg.norm(found.position - wanted.position, axis=-1) / (size or 1)
    sized = np.abs(found.scale - wanted.scale) / np.maximum(np.abs(wanted.scale), 1)
    return np.asarray(np.max([moved, angles_between(found.rotation, normalised(wanted.rotation)), *sized.T], axis=0))


def following(motion: Callable[[Array], Transforms], times: Array, size: float, turning: Turning = nlerp) -> Array:
    """Keys of a motion at these times, and at as many between them as it takes for interpolation to follow it."""
    times = np.unique(times.astype(np.float32)).astype(float)
    keys = keys_of(times, motion(times))
    starts, ends = times[:-1], times[1:]
    for _ in range(_MOST_HALVINGS):
        probes = (starts[:, None] + (ends - starts)[:, None] * _PROBES).astype(np.float32).astype(float).ravel()
        wanted = motion(probes)
        strays = _strays(sample(keys, probes, turning), wanted, size).reshape(-1, len(_PROBES)).max(axis=1, initial=0)
        halved = np.flatnonzero((strays > TOLERANCE) & (ends - starts > SHORTEST_SPAN))
        if not len(halved):
            break
        middles = halved * len(_PROBES) + 1
        keys = in_order(np.concatenate([keys, keys_of(probes[middles], wanted.rows(middles))]))
        starts, ends = np.append(starts[halved], probes[middles]), np.append(probes[middles], ends[halved])
    return keys


def needed_keys(keys: Array, size: float, turning: Turning = nlerp) -> Array:
    """The numbers of the keys without which interpolation would stray from the motion."""
    poses = transforms_of(keys)
    numbers = np.arange(len(keys))

    def strays(before: Array, after: Array, shares: Array) -> Array:
        result = _strays(between(poses.rows(before), poses.rows(after), shares, turning), poses, size)
        # A long turn can pass through every key at the wrong pace, so the way to each next key counts too.
        onward = np.minimum(numbers + 1, after)
        early = (keys["time"] + 0.25 * (keys["time"][onward] - keys["time"])).astype(float)
        shares = _shares(keys["time"][before], keys["time"][after], early)
        found = between(poses.rows(before), poses.rows(after), shares, turning)
        wanted = between(poses, poses.rows(onward), np.array([0.25]), turning)
        return np.asarray(np.maximum(result, _strays(found, wanted, size)))

    return _needed(keys["time"], strays)


def needed_rows(times: Array, rows: Array) -> Array:
    """The same for keys that are rows of weights."""

    def strays(before: Array, after: Array, shares: Array) -> Array:
        return np.asarray(np.abs(rows[before] + shares * (rows[after] - rows[before]) - rows).max(axis=1, initial=0))

    return _needed(times, strays)


def _needed(times: Array, strays: Callable[[Array, Array, Array], Array]) -> Array:
    """Douglas and Peucker's thinning. `strays` says how far off each key is if it is made from two others."""
    numbers = np.arange(len(times))
    needed = (numbers == 0) | (numbers == len(times) - 1)
    for rounds in range(len(times) - 2):
        kept = np.flatnonzero(needed)
        span = np.minimum(np.cumsum(needed) - 1, len(kept) - 2)
        before, after = kept[span], kept[span + 1]
        off = np.nan_to_num(strays(before, after, _shares(times[before], times[after], times)), nan=np.inf)
        is_off = np.maximum.reduceat(off, kept[:-1])[span] > TOLERANCE
        # Noise would cost a round for each key, so later rounds choose among the keys near the middle.
        margin = (after - before) // 8 if rounds > _FREE_ROUNDS else 0
        is_candidate = np.minimum(numbers - before, after - numbers) > margin
        worth = np.where(is_candidate, off, -1)
        order = np.lexsort((-worth, span))[kept[:-1]]
        added = order[is_off[order] & is_candidate[order]]
        if not len(added):
            break
        needed[added] = True
    return np.flatnonzero(needed)
