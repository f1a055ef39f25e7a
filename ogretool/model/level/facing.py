"""A level entity's angles as a node's rotation. The entity faces along the node's -Z, as a camera there would."""

import math

from ogretool.geometry.transform import FORWARD, Quaternion, Vector, about_axis, multiply, normalised, rotate
from ogretool.model.level import LevelEntity


def entity_angles(entity: LevelEntity) -> Vector:
    """Pitch, yaw and roll, from whichever of `angles` and `angle` comes last."""
    last = next((key.lower() for key, _ in reversed(entity.pairs) if key.lower() in ("angle", "angles")), "angles")
    return entity.vector("angles") if last == "angles" else (0.0, entity.vector("angle")[0], 0.0)


def rotation_of_angles(angles: Vector) -> Quaternion:
    """From Quake's pitch (down), yaw (from +X towards +Y) and roll, in degrees."""
    pitch, yaw, roll = (math.radians(angle) for angle in angles)
    turned = multiply(about_axis((0, 1, 0), yaw - math.pi / 2), about_axis((1, 0, 0), -pitch))
    return multiply(turned, about_axis(FORWARD, roll))


def angles_of_rotation(rotation: Quaternion) -> Vector:
    """Quake's pitch, yaw and roll in degrees, to a thousandth, with the yaw from 0 up to 360."""
    rotation = normalised(rotation)
    x, y, z = rotate(rotation, FORWARD)
    right, up = rotate(rotation, (1, 0, 0)), rotate(rotation, (0, 1, 0))
    pitch = -math.atan2(y, math.hypot(x, z))
    if math.hypot(x, z) > 1e-6:
        yaw, roll = math.atan2(-z, x), math.atan2(-right[1], up[1])
    else:
        yaw, roll = math.atan2(right[0], right[2]), 0.0
    pitch, yaw, roll = (round(math.degrees(angle), 3) + 0.0 for angle in (pitch, yaw, roll))
    return (pitch, yaw % 360, roll)
