"""Every way in which a DotScene file turns something: rotations, and look and track targets."""

import math
from functools import partial, reduce

from ogretool.formats.dotscene.reading import Reading
from ogretool.geometry.transform import (
    FORWARD,
    NO_ROTATION,
    ZERO,
    Quaternion,
    Vector,
    about_axis,
    float32,
    multiply,
    normalised,
)
from ogretool.model.scene import Node, Target, words_of
from ogretool.model.scene.element import Element

ROTATION_TAGS = ("rotation", "quaternion")
UNIT_TOLERANCE = 1e-3
"""Exporters print few digits. A quaternion this near to unit length is kept to the bit."""

_QUATERNION = ("qw", "qx", "qy", "qz")
_AXIS = ("axisX", "axisY", "axisZ")
_EULER = ("angleX", "angleY", "angleZ")
_AXES: dict[str, Vector] = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}


def at_unit_length(rotation: Quaternion) -> Quaternion:
    return normalised(rotation) if abs(math.hypot(*rotation) - 1) > UNIT_TOLERANCE else rotation


def rounded(rotation: Quaternion) -> Quaternion:
    """At unit length, in float32."""
    w, x, y, z = map(float32, at_unit_length(rotation))
    return (w, x, y, z)


def child_rotation(reading: Reading, parent: Element) -> Quaternion | None:
    return reading.part(parent, ROTATION_TAGS, partial(read_rotation, reading), None)


def read_rotation(reading: Reading, element: Element) -> Quaternion:
    given = element.attributes.keys()
    rotation = NO_ROTATION
    if "qw" in given:
        rotation = _quaternion(reading, element, _QUATERNION)
    elif given & _AXIS:
        rotation = _axis_and_angle(reading, element)
    elif given & _EULER:
        rotation = _euler(reading, element)
    elif given & set("wxyz"):
        rotation = _quaternion(reading, element, tuple("wxyz"))
    else:
        reading.expect(element, ["qw"], "OGRE takes it as no rotation")
    for name in (*_QUATERNION, *_AXIS, "angle", *_EULER, *"wxyz"):
        element.attributes.pop(name, None)  # a second form of the same rotation would go stale
    return rounded(rotation)


def _quaternion(reading: Reading, element: Element, names: tuple[str, ...]) -> Quaternion:
    reading.expect(element, names, "OGRE takes 0")
    w, x, y, z = (reading.number(element, name) for name in names)
    length = math.hypot(w, x, y, z)
    if not length:
        reading.warn("scene/zero-quaternion", "the quaternion is all zero; it is read as no rotation", element)
    elif abs(length - 1) > UNIT_TOLERANCE:
        reading.warn("scene/non-unit-rotation", f"the quaternion has length {length:.4g}, and is normalised", element)
    return (w, x, y, z)


def _axis_and_angle(reading: Reading, element: Element) -> Quaternion:
    if "axisX" not in element.attributes:
        reading.expect(element, ["axisX"], "OGRE then ignores the rotation, which is read with 0 for it")
    reading.expect(element, ["angle"], "OGRE takes 0")
    x, y, z = (reading.number(element, name) for name in _AXIS)
    angle = reading.angle(element, "angle", reading.dialect.axis_angle_unit)
    if abs(angle) > math.tau + UNIT_TOLERANCE and reading.dialect.axis_angle_unit == "radians":
        message = f"the angle is read as {angle:g} radians, as in OGRE 14; for degrees, give --dialect ogre-1.12"
        reading.warn("scene/angle-unit", message, element)
    elif angle:
        reading.compare_units(element, reading.dialect.axis_angle_unit, reading.engine_unit)
    if angle and abs((length := math.hypot(x, y, z)) - 1) > UNIT_TOLERANCE:
        message = f"the axis has length {length:.4g}, for which OGRE turns by a wrong angle; it is normalised"
        reading.warn("scene/axis-length", message, element)
    return about_axis((x, y, z), angle)


def _euler(reading: Reading, element: Element) -> Quaternion:
    dialect = reading.dialect
    if "angleX" not in element.attributes:
        reading.expect(element, ["angleX"], "OGRE then ignores the rotation, which is read with 0 for it")
    order = element.attributes.pop("order", dialect.euler_order).lower()
    if sorted(order) != list("xyz"):
        reading.warn("scene/unknown-word", f'order="{order}" is no order of x, y and z; it is read as xyz', element)
        order = "xyz"
    angles = {axis: reading.angle(element, "angle" + axis.upper(), dialect.euler_unit) for axis in order}
    if any(angles.values()):
        reading.compare_units(element, dialect.euler_unit, "degrees")
    return reduce(multiply, (about_axis(_AXES[axis], angle) for axis, angle in angles.items()))


def read_targets(reading: Reading, element: Element, node: Node) -> None:
    node.look_target = reading.part(element, ["lookTarget"], partial(_target, reading, "position"), None)
    node.track_target = reading.part(element, ["trackTarget"], partial(_target, reading, "offset"), None)


def _target(reading: Reading, point_tag: str, element: Element) -> Target:
    target = Target(
        element.attributes.pop("nodeName", ""),
        reading.child_vector(element, point_tag, ZERO),
        reading.child_vector(element, "localDirection", FORWARD),
    )
    if element.tag == "lookTarget":
        target.relative_to = reading.word(element, "relativeTo", words_of(Target, "relative_to"), "parent")
    return target
