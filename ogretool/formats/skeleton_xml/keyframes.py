"""Rotations as the XML has them, and keyframes in bulk.

The format gives a rotation as an angle and an axis, from which no reader gets the same quaternion back. So we also
write the quaternion, in an attribute that OGRE passes over. It counts only while the angle and axis agree with it.
"""

import re
from collections.abc import Iterator

import numpy as np

from ogretool.core.parallel import on_threads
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
_STRIDE = len(_WIDTHS) + 1
"""The texts that splitting gives for each keyframe: its groups, and what follows it."""
_OPENING = b"<keyframes>"
_KEYS_AT_ONCE = 4096


def angles_and_axes(rotations: Array) -> Array:
    """Rows of an angle and a unit axis."""
    rotations = rotations.astype(float)
    sines = np.linalg.norm(rotations[:, 1:], axis=1, keepdims=True)
    axes = np.where(sines > 0, rotations[:, 1:] / sines, (1, 0, 0))
    return np.hstack([2 * np.arctan2(sines, rotations[:, :1]), axes])


def rotations_of(angles: Array, axes: Array, stored: Array) -> Array:
    """As OGRE makes them, which does not mend an axis of another length than 1. `angles` is a column."""
    made = np.hstack([np.cos(angles / 2), np.sin(angles / 2) * axes])
    if (stored[:, 0] == NO_QUATERNION[0]).all():
        return made.astype(np.float32)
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
    """Take the keys of each track that is spelt the usual way out of a document, before the XML parser sees it.

    `<PLACEHOLDER number="n"/>` stands for the nth such track, and every other tag stays on its line.
    """
    if PLACEHOLDER.encode() in data:
        return data, []
    kept: list[bytes] = []
    counts: list[int] = []

    def batches() -> Iterator[list[bytes]]:
        """The texts of some thousand keys at a time. `kept` and `counts` fill meanwhile."""
        texts: list[bytes] = []
        copied = 0
        for start, end in _tracks_in(data):
            pieces = _KEYFRAME.split(data[start:end])
            if len(pieces) == 1 or pieces[0].strip() or any(pieces[_STRIDE::_STRIDE]):
                continue
            placeholder = f'<{PLACEHOLDER} number="{len(counts)}"/>'.encode()
            kept.extend([data[copied:start], placeholder, b"\n" * data.count(b"\n", start, end)])
            counts.append(len(pieces) // _STRIDE)
            texts += pieces[1:]
            copied = end
            if len(texts) > _KEYS_AT_ONCE * _STRIDE:
                yield texts
                texts = []
        kept.append(data[copied:])
        yield from filter(None, [texts])

    try:
        keys = np.concatenate([np.empty(0, KEY), *on_threads(_keys_in, batches(), 2)])
    except ValueError:
        return data, []  # the parser says what is wrong, and where
    return b"".join(kept), np.split(keys, np.cumsum(counts, dtype=int))[:-1]


def _tracks_in(data: bytes) -> Iterator[tuple[int, int]]:
    """Where the content of each `<keyframes>` starts and ends."""
    end = 0
    while (start := data.find(_OPENING, end)) >= 0 and (end := data.find(b"</keyframes>", start)) >= 0:
        yield start + len(_OPENING), end


def _keys_in(texts: list[bytes]) -> Array:
    with np.errstate(all="ignore"):
        return keys_from(np.hstack([_numbers(texts[column::_STRIDE], each) for column, each in enumerate(_DEFAULTS)]))


def _numbers(texts: list[bytes], default: bytes) -> Array:
    """A row for each of the texts, such as `1" y="2" z="3`."""
    if not any(texts):
        return np.tile(parse_words(default + b" "), (len(texts), 1))
    words = b" ".join([text or default for text in texts] if default else texts).translate(None, b'"yz=')
    return parse_words(words + b" ").reshape(len(texts), -1)
