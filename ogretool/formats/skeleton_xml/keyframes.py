"""Rotations as the XML has them, and keyframes in bulk.

The format gives a rotation as an angle and an axis, from which no reader gets the same quaternion back. So we also
write the quaternion, in an attribute that OGRE passes over. It counts only while the angle and axis agree with it.
"""

import re
from itertools import pairwise

import numpy as np

from ogretool.formats.common.rows import parse_words
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import KEY

PLACEHOLDER = "ogretool-keys"
QUATERNION = "quaternion"
"""The attribute, with w, x, y and z."""
NO_QUATERNION = (np.inf, 0.0, 0.0, 0.0)

_XYZ = rb' x="(N" y="N" z="N)" ?/>\s*+'
_USUAL_KEYFRAME = (
    rb'<keyframe time="(N)">\s*+<translate%b<rotate angle="(N)"(?: quaternion="(N N N N)")?+>\s*+'
    rb"<axis%b</rotate>\s*+(?:<scale%b)?+</keyframe>\s*+" % (_XYZ, _XYZ, _XYZ)
).replace(b"N", rb"[-+.0-9eE]++")
_KEYFRAME = re.compile(_USUAL_KEYFRAME)
_DEFAULTS = (b"", b"", b"", b"inf 0 0 0", b"", b"1 1 1")
_WIDTHS = (1, 3, 1, 4, 3, 3)
ROW_WIDTH = sum(_WIDTHS)
_WINDOW = 1 << 20


def angles_and_axes(rotations: Array) -> Array:
    """Rows of an angle and a unit axis."""
    rotations = rotations.astype(float)
    sines = np.linalg.norm(rotations[:, 1:], axis=1, keepdims=True)
    axes = np.where(sines > 0, rotations[:, 1:] / sines, (1, 0, 0))
    return np.hstack([2 * np.arctan2(sines, rotations[:, :1]), axes])


def rotations_of(angles: Array, axes: Array, stored: Array) -> Array:
    """As OGRE makes them, which does not mend an axis of another length than 1. `angles` is a column."""
    made = np.hstack([np.cos(angles / 2), np.sin(angles / 2) * axes])
    is_stale = np.abs(angles_and_axes(stored) - np.hstack([angles, axes])).max(axis=1, keepdims=True) > 1e-6
    return np.where(is_stale | (stored[:, :1] == NO_QUATERNION[0]), made, stored).astype(np.float32)


def keys_from(rows: Array) -> Array:
    """From rows of a time, an offset, an angle, a stored quaternion, an axis and a scale."""
    times, offsets, angles, stored, axes, scales = np.hsplit(rows, np.cumsum(_WIDTHS[:-1]))
    keys = np.empty(len(rows), KEY)
    keys["time"], keys["position"], keys["scale"] = times[:, 0], offsets, scales
    keys["rotation"] = rotations_of(angles, axes, stored)
    return keys


def cut_keyframes(data: bytes) -> tuple[bytes, list[Array]]:
    """Take the keyframes that are spelt the usual way out of a document, before the XML parser sees it.

    `<PLACEHOLDER number="n"/>` stands for the nth run of them, and every other tag stays on its line.
    """
    runs: list[Array] = []
    if PLACEHOLDER.encode() in data:
        return data, runs
    kept, start = [], 0
    while start < len(data):
        end = data.find(b"<keyframe ", start + _WINDOW) % (len(data) + 1)
        kept.append(_cut(data[start:end], runs))
        start = end
    return b"".join(kept), runs


def _cut(window: bytes, runs: list[Array]) -> bytes:
    found = list(_KEYFRAME.finditer(window))
    if not found:
        return window
    columns = zip(*(match.groups() for match in found), strict=True)
    try:
        keys = keys_from(np.hstack([_numbers(*each) for each in zip(columns, _DEFAULTS, strict=True)]))
    except ValueError:
        return window  # the parser says what is wrong, and where
    starts, ends = np.array([match.span() for match in found]).T
    kept: list[bytes] = []
    copied = 0
    for first, last in pairwise([0, *(np.flatnonzero(starts[1:] != ends[:-1]) + 1), len(found)]):
        start, end = starts[first], ends[last - 1]
        placeholder = f'<{PLACEHOLDER} number="{len(runs)}"/>'.encode()
        kept += window[copied:start], placeholder, b"\n" * window.count(b"\n", start, end)
        runs.append(keys[first:last])
        copied = end
    return b"".join([*kept, window[copied:]])


def _numbers(texts: tuple[bytes, ...], default: bytes) -> Array:
    """A row for each of the texts, such as `1" y="2" z="3`."""
    if not any(texts):
        return np.tile(parse_words(default + b" "), (len(texts), 1))
    words = b" ".join([text or default for text in texts]).translate(None, b'"yz=')
    return parse_words(words + b" ").reshape(len(texts), -1)
