"""The three ways in which a `.map` lays a texture on a side, each as the rows of a `SIDE`'s `projection`."""

import numpy as np

from ogretool.geometry.arrays import Array, dot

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


def as_classic(normals: Array, points: Array, projection: Array) -> Array:
    """The nearest numbers for `classic`, which cannot skew. They are exact at one point of each plane."""
    rows, (along, across) = np.arange(len(normals)), classic_axes(normals)
    facing = 3 - along - across
    # On the plane, the third coordinate follows from the other two.
    slopes = normals / np.where(normals.any(axis=1), normals[rows, facing], 1)[:, None]
    flat = projection[:, :, :3] - projection[rows, :, facing][:, :, None] * slopes[:, None]
    (u_along, v_along), (u_across, v_across) = flat[rows, :, along].T, flat[rows, :, across].T
    turn = np.arctan2(u_across, u_along)
    turn -= np.pi * np.rint(turn / np.pi)  # a mirrored texture gets a negative scale
    sine, cosine = np.sin(turn), np.cos(turn)
    rates = np.column_stack([u_along * cosine + u_across * sine, v_along * sine - v_across * cosine])
    scales = 1 / np.where(np.abs(rates) < _NO_PART, _NO_PART, rates)
    numbers = np.column_stack([np.zeros((len(rows), 2)), _tidy(np.degrees(turn), 1, 5e-3), _tidy(scales, 3, 2e-5)])
    numbers[:, :2] = _tidy(_applied(projection - classic(normals, numbers), points), 0, 0.05)
    return numbers


def as_valve(projection: Array) -> Array:
    scales = 1 / np.maximum(np.linalg.norm(projection[:, :, :3], axis=2), _NO_PART)
    axes = np.dstack([projection[:, :, :3] * scales[:, :, None], projection[:, :, 3]])
    return np.column_stack([axes.reshape(-1, 8), np.zeros(len(axes)), scales])


def as_primitive(normals: Array, points: Array, projection: Array) -> Array:
    """`points` has one point of each plane."""
    feet = normals * dot(normals, points)[:, None]
    turned = projection[:, :, :3] @ primitive_axes(normals).swapaxes(1, 2)
    return np.dstack([turned, _applied(projection, feet)]).reshape(-1, 6)


def _applied(projection: Array, points: Array) -> Array:
    result: Array = dot(projection[:, :, :3], points[:, None]) + projection[:, :, 3]
    return result


def _tidy(numbers: Array, places: int, noise: float) -> Array:
    """The round numbers that a mapper would have typed, where only noise sets them apart."""
    return np.where(np.abs(numbers - numbers.round(places)) < noise, numbers.round(places), numbers.round(places + 4))
