"""The three ways in which a `.map` lays a texture on a side, each as the rows of a `SIDE`'s `projection`."""

import numpy as np

from ogretool.geometry.arrays import Array

# For floors, for walls that face along x, and for those that face along y. A tie goes to the earlier.
_FACING_AXES = [2, 0, 1]
_U_AXES, _V_AXES = np.array([0, 1, 0]), np.array([1, 2, 2])
_TIE = 1e-4
_NO_PART = 1e-6


def classic_axes(normals: Array) -> tuple[Array, Array]:
    """The two world axes that the classic form projects from. u runs along the first, and v against the second."""
    facing = np.abs(normals[:, _FACING_AXES])
    nearest = (facing >= facing.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)
    return _U_AXES[nearest], _V_AXES[nearest]


def classic(normals: Array, numbers: Array) -> Array:
    """From two shifts, a rotation in degrees and two scales. In pixels."""
    turn, rows = np.radians(numbers[:, 2]), np.arange(len(numbers))
    sine, cosine = np.sin(turn).round(15), np.cos(turn).round(15)
    along, across = classic_axes(normals)
    projection = np.zeros((len(numbers), 2, 4))
    projection[rows, 0, along], projection[rows, 0, across] = cosine, sine
    projection[rows, 1, along], projection[rows, 1, across] = sine, -cosine
    projection[:, :, 3] = numbers[:, :2]
    return _scaled(projection, numbers[:, 3:])


def valve(_normals: Array, numbers: Array) -> Array:
    """From two axes with their shifts, a rotation that they already have, and two scales. In pixels."""
    return _scaled(numbers[:, :8].reshape(-1, 2, 4).copy(), numbers[:, 9:])


def _scaled(projection: Array, scales: Array) -> Array:
    projection[:, :, :3] /= np.where(np.abs(scales) < _NO_PART, 1, scales)[:, :, None]
    return projection


def primitive_axes(normals: Array) -> Array:
    """The two axes within each plane that a brush primitive's matrix works on, shaped (n, 2, 3)."""
    x, y, z = np.where(np.abs(normals) < _NO_PART, 0.0, normals).T
    tilt, turn = -np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
    along = [-np.sin(turn), np.cos(turn), np.zeros(len(turn))]
    down = [-np.sin(tilt) * np.cos(turn), -np.sin(tilt) * np.sin(turn), -np.cos(tilt)]
    return np.moveaxis(np.array([along, down]), 2, 0)


def primitive(normals: Array, numbers: Array) -> Array:
    """From a matrix of two rows of three. In repeats."""
    matrices = numbers.reshape(-1, 2, 3)
    return np.concatenate([matrices[:, :, :2] @ primitive_axes(normals), matrices[:, :, 2:]], axis=2)
