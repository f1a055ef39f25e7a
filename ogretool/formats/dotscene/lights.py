"""Reads lights and cameras, and gives each the pose that its exporter meant."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from ogretool.formats.dotscene.dialects import Unit
from ogretool.formats.dotscene.reading import Reading
from ogretool.formats.dotscene.rotations import child_rotation, read_targets, rounded
from ogretool.geometry.transform import (
    FORWARD,
    NO_ROTATION,
    ZERO,
    Quaternion,
    Vector,
    float32,
    inverse,
    multiply,
    rotate,
    rotation_between,
)
from ogretool.model.scene import Camera, Light, Node, kind_of, words_of
from ogretool.model.scene.element import Element

_FALLOFF_IN_OGRE_14 = 2.0
_NEAR_WHEN_MISSING = 0.1
_LIGHT_TYPES: dict[str, Any] = {"radpoint": "point", "omni": "point", "sun": "directional", "spotlight": "spot"}
_AXIS_NAMES = {(0.0, 0.0, 1.0): "+Z", (0.0, -1.0, 0.0): "-Y"}


def read_light(reading: Reading, element: Element) -> Light:
    attributes = element.attributes
    if attributes.get("type") == "radPoint":
        attributes["type"] = "point"
    reading.respell(element, "powerScale", "power")
    reading.respell(element, "castShadows", "shadow")
    light = Light(
        type=reading.word(element, "type", words_of(Light, "type"), "point", **_LIGHT_TYPES),
        power=reading.number(element, "powerScale", 1),
        cast_shadows=reading.flag(element, "castShadows", True),
        visible=reading.flag(element, "visible", True),
    )
    if light.type == "spot":
        light.falloff = _FALLOFF_IN_OGRE_14
    light.diffuse = reading.child_colour(element, "colourDiffuse", light.diffuse)
    light.specular = reading.child_colour(element, "colourSpecular", light.specular)
    if not reading.part(element, ["lightRange", "spotLightRange"], partial(_cone, reading, light), False):
        _note_default_cone(reading, element, light)
    reading.part(element, ["lightAttenuation"], partial(_attenuation, reading, light), None)
    light.source_size = reading.part(
        element,
        ["lightSourceSize"],
        lambda size: (reading.number(size, "width"), reading.number(size, "height")),
        light.source_size,
    )
    return light


def _note_default_cone(reading: Reading, element: Element, light: Light) -> None:
    if light.type == "spot":
        message = "the spot has no <lightRange>, so its falloff is 2 in OGRE 14 and 1 in 1.12; it is read as 2"
        reading.found("note", "scene/default-cone", message, element)


def _cone(reading: Reading, light: Light, element: Element) -> bool:
    reading.expect(element, ("inner", "outer"), "OGRE takes 0")
    inner, outer = reading.double(element, "inner"), reading.double(element, "outer")
    unit = reading.dialect.cone_unit or _unit_by_size(max(inner, outer))
    if light.type == "spot" and (inner or outer):
        reading.compare_units(element, unit, reading.engine_unit)
    light.inner_angle, light.outer_angle = _radians(inner, unit), _radians(outer, unit)
    light.falloff = reading.number(element, "falloff", 1)
    return True


def _unit_by_size(angle: float) -> Unit:
    """No cone or field of view is wider than a half turn."""
    return "degrees" if angle > math.pi + 0.01 else "radians"


def _radians(angle: float, unit: Unit) -> float:
    return float32(math.radians(angle) if unit == "degrees" else angle)


def _attenuation(reading: Reading, light: Light, element: Element) -> None:
    names = ("range", "constant", "linear", "quadratic")
    reading.respell(element, "quadratic", "quadric")
    reading.expect(element, names, "OGRE takes 0")
    light.range, light.constant, light.linear, light.quadratic = (reading.number(element, name) for name in names)


def read_camera(reading: Reading, element: Element) -> Camera:
    camera = Camera()
    words = words_of(Camera, "projection")
    camera.projection = reading.word(element, "projectionType", words, "perspective", parallel="orthographic")
    if element.attributes.get("fov", "").strip():
        fov = reading.double(element, "fov")
        camera.fov_y = _radians(fov, reading.dialect.fov_unit or _unit_by_size(fov))
    width = reading.number(element, "orthoWidth") or reading.number(element, "orthoScale")
    height = reading.number(element, "orthoHeight")
    camera.aspect = reading.number(element, "aspectRatio", width / height if width and height else camera.aspect)
    camera.ortho_height = height or (camera.aspect and float32(width / camera.aspect)) or None
    reading.part(element, ["clipping"], partial(_clipping, reading, camera), None)
    return camera


def _clipping(reading: Reading, camera: Camera, element: Element) -> None:
    old_near = reading.number(element, "nearPlaneDist")
    if not element.attributes.get("near", "").strip():
        outcome = "nearPlaneDist is read as near" if old_near else f"it is read as {_NEAR_WHEN_MISSING}"
        reading.warn("scene/camera-clipping", f"<clipping> has no near, so OGRE throws; {outcome}", element)
    reading.respell(element, "far", "farPlaneDist")
    reading.expect(element, ["far"], "OGRE takes 0, which is infinite")
    camera.near = reading.number(element, "near", old_near or _NEAR_WHEN_MISSING)
    camera.far = reading.number(element, "far")


def read_pose(reading: Reading, element: Element, thing: Light | Camera, node: Node | None) -> Node:
    """A node that puts the light or camera where its element means it to be, relative to `node`.

    OGRE ignores any pose inside the element, and points both along their node's -Z.
    """
    holder = Node(objects=[thing], line=element.line)
    holder.position = reading.child_vector(element, "position", ZERO)
    rotation = child_rotation(reading, element) or NO_ROTATION
    direction = _direction(reading, element, node)
    read_targets(reading, element, holder)
    is_posed = direction or has_pose(replace(holder, rotation=rotation))
    if node and _repeats(reading, holder.position, node.position):
        holder.position = ZERO
        rotation = NO_ROTATION if _repeats(reading, rotation, node.rotation) else rotation
    is_directed = isinstance(thing, Camera) or thing.type != "point"
    if is_directed and direction:
        holder.rotation = rounded(multiply(rotation, _facing(direction)))
    elif is_directed:
        holder.rotation = rotation
    if has_pose(holder):
        message = f"OGRE ignores the pose inside the {kind_of(thing)} '{thing.name}'; it is read into a node"
        reading.warn("scene/object-pose", message, element)
    elif is_posed:
        message = f"the pose inside the {kind_of(thing)} '{thing.name}' adds nothing to its node's, and is dropped"
        reading.found("note", "scene/no-effect", message, element)
    if is_directed and not (direction or holder.look_target or holder.track_target):
        _face_as_exported(reading, element, holder, thing)
    return holder


def has_pose(holder: Node) -> bool:
    return bool(any(holder.position) or any(holder.rotation[1:]) or holder.look_target or holder.track_target)


def _direction(reading: Reading, element: Element, node: Node | None) -> Vector | None:
    """The direction that the element gives, in its node's space."""
    local = reading.child_vector(element, "directionVector", None)
    local = reading.child_vector(element, "normal", local)
    outer = reading.child_vector(element, "direction", None)
    if outer and node:
        # blender2ogre works this one out from the node's own rotation, which must not count twice.
        outer = rotate(inverse(node.rotation), outer)
    return next((each for each in (local, outer) if each and any(each)), None)


def _repeats(reading: Reading, own: tuple[float, ...], of_node: tuple[float, ...]) -> bool:
    pose = reading.dialect.object_pose
    return pose == "world" or (pose == "either" and own == of_node)


def _facing(direction: Vector) -> Quaternion:
    """The turn that takes -Z to a direction, with no roll about it for a half turn."""
    if direction[2] and math.hypot(*direction[:2]) < abs(direction[2]) * 1e-5:
        return NO_ROTATION if direction[2] < 0 else (0.0, 0.0, 1.0, 0.0)
    return rotation_between(FORWARD, direction)


def _face_as_exported(reading: Reading, element: Element, holder: Node, thing: Light | Camera) -> None:
    dialect, what = reading.dialect, f"the {kind_of(thing)} '{thing.name}'"
    axis = dialect.camera_axis if isinstance(thing, Camera) else dialect.light_axis
    if dialect.may_swap_axes:
        message = (
            f"{what} is read as facing -Z, as in OGRE, but blender2ogre's usual axis swap means -Y; "
            "--dialect blender2ogre-y-up or --dialect blender2ogre-z-up settles it"
        )
        reading.warn("scene/axis-swap", message, element)
    elif axis != FORWARD:
        message = f"{what} faces {_AXIS_NAMES[axis]} ({dialect.title}), but -Z in OGRE; converting turns it"
        reading.warn("scene/facing", message, element)
        holder.rotation = rounded(multiply(holder.rotation, _facing(axis)))
