"""Vectors, quaternions and node transforms, with OGRE's arithmetic. Plain tuples: no numpy is needed."""

import math
import struct
from typing import NamedTuple

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""w, x, y, z"""
Colour = tuple[float, float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
UNIT_SCALE: Vector = (1.0, 1.0, 1.0)
NO_ROTATION: Quaternion = (1.0, 0.0, 0.0, 0.0)
UP: Vector = (0.0, 1.0, 0.0)
FORWARD: Vector = (0.0, 0.0, -1.0)
"""Where a light or camera points in its node's space."""
WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
BLACK: Colour = (0.0, 0.0, 0.0, 1.0)

_FLOAT32 = struct.Struct("f")


def float32(value: float) -> float:
    """The nearest float32, as the engine would hold it; infinite when too large."""
    try:
        return _FLOAT32.unpack(_FLOAT32.pack(value))[0]  # type: ignore[no-any-return]
    except OverflowError:
        return math.copysign(math.inf, value)


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def z_up_to_y_up(v: Vector) -> Vector:
    """A level's point in a scene's axes."""
    return (v[0], v[2], 0 - v[1])  # not a negation, which would make -0


def y_up_to_z_up(v: Vector) -> Vector:
    """A scene's point in a level's axes."""
    return (v[0], 0 - v[2], v[1])


def normalised(q: Quaternion) -> Quaternion:
    """The unit quaternion of the same rotation; no rotation for a zero one."""
    length = math.hypot(*q)
    return (q[0] / length, q[1] / length, q[2] / length, q[3] / length) if length else NO_ROTATION


def inverse(q: Quaternion) -> Quaternion:
    return (q[0], -q[1], -q[2], -q[3])


def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation `b`, then `a`."""
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
    )


def rotate(q: Quaternion, v: Vector) -> Vector:
    once = cross(q[1:], v)
    twice = cross(q[1:], once)
    return (
        v[0] + 2 * (q[0] * once[0] + twice[0]),
        v[1] + 2 * (q[0] * once[1] + twice[1]),
        v[2] + 2 * (q[0] * once[2] + twice[2]),
    )


def about_axis(axis: Vector, radians: float) -> Quaternion:
    length = math.hypot(*axis)
    if not length:
        return NO_ROTATION
    factor = math.sin(radians / 2) / length
    return (math.cos(radians / 2), axis[0] * factor, axis[1] * factor, axis[2] * factor)


def rotation_between(start: Vector, end: Vector) -> Quaternion:
    """The shortest turn that takes the direction `start` to `end`."""
    axis = cross(start, end)
    along = sum(a * b for a, b in zip(start, end, strict=True))
    if along < 0 and math.hypot(*axis) < -along * 1e-9:
        sideways = cross(start, (1.0, 0.0, 0.0))
        return about_axis(sideways if any(sideways) else (0.0, 1.0, 0.0), math.pi)
    return about_axis(axis, math.atan2(math.hypot(*axis), along))


class Transform(NamedTuple):
    """Scale, then rotate, then move."""

    position: Vector = ZERO
    rotation: Quaternion = NO_ROTATION
    scale: Vector = UNIT_SCALE

    def point(self, local: Vector) -> Vector:
        scale, origin = self.scale, self.position
        x, y, z = rotate(self.rotation, (local[0] * scale[0], local[1] * scale[1], local[2] * scale[2]))
        return (origin[0] + x, origin[1] + y, origin[2] + z)

    def child(self, position: Vector, rotation: Quaternion, scale: Vector) -> "Transform":
        """A child's world transform. OGRE multiplies scales axis by axis, so nothing shears."""
        own = self.scale
        return Transform(
            self.point(position),
            multiply(self.rotation, normalised(rotation)),
            (own[0] * scale[0], own[1] * scale[1], own[2] * scale[2]),
        )

    @property
    def mirrors(self) -> bool:
        return self.scale[0] * self.scale[1] * self.scale[2] < 0
