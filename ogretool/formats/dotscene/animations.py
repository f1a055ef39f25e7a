"""Reads node animations, with keyframes relative to the node's rest pose whatever the exporter wrote."""

from ogretool.formats.dotscene.reading import Reading, leftover, put_back, take_all, take_merged
from ogretool.formats.dotscene.rotations import child_rotation, rounded
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, ZERO, float32, inverse, multiply
from ogretool.model.scene import Animation, Keyframe, Node, words_of
from ogretool.model.scene.element import Element


def read_animations(reading: Reading, element: Element, node: Node) -> None:
    for later in element.find_all("animations")[1:]:
        reading.warn("scene/ignored-element", "OGRE reads only the first <animations>; this one is read too", later)
    if holder := take_merged(element, "animations"):
        node.animations = [_animation(reading, each, node) for each in take_all(holder, "animation")]
        put_back(element, holder)


def _animation(reading: Reading, element: Element, node: Node) -> Animation:
    name = element.attributes.pop("name", "")
    reading.expect(element, ("interpolationMode", "rotationInterpolationMode"), "OGRE logs an error and takes linear")
    reading.expect(element, ["length"], "OGRE takes 0, but the last keyframe's time is read")
    given = [_keyframe(reading, each, node) for each in take_all(element, "keyframe")]
    keyframes = sorted(given, key=lambda keyframe: keyframe.time)
    if keyframes != given:
        reading.warn("scene/keyframe-order", f"the keyframes of '{name}' are out of order, and are sorted", element)
    if keyframes and reading.dialect.absolute_keyframes:
        message = f"the keyframes of '{name}' are absolute ({reading.dialect.title}); OGRE adds them to the node's pose"
        reading.warn("scene/absolute-keyframes", message, element)
    return Animation(
        name,
        reading.number(element, "length", keyframes[-1].time if keyframes else 0),
        keyframes,
        reading.word(element, "interpolationMode", words_of(Animation, "interpolation"), "linear"),
        reading.word(element, "rotationInterpolationMode", words_of(Animation, "rotation_interpolation"), "linear"),
        reading.flag(element, "enable", False),
        reading.flag(element, "loop", False),
        leftover(element),
        element.line,
    )


def _keyframe(reading: Reading, element: Element, rest: Node) -> Keyframe:
    reading.expect(element, ["time"], "OGRE takes 0")
    time = reading.number(element, "time")
    position = reading.part(element, ["position", "translation"], reading.vector, None)
    rotation = child_rotation(reading, element)
    scale = reading.child_vector(element, "scale", None)
    if reading.dialect.absolute_keyframes:
        if position:
            x, y, z = (float32(key - own) for key, own in zip(position, rest.position, strict=True))
            position = (x, y, z)
        if rotation:
            rotation = rounded(multiply(inverse(rest.rotation), rotation))
        if scale:
            x, y, z = (float32(key / own) if own else 1.0 for key, own in zip(scale, rest.scale, strict=True))
            scale = (x, y, z)
    return Keyframe(time, position or ZERO, rotation or NO_ROTATION, scale or UNIT_SCALE, leftover(element))
