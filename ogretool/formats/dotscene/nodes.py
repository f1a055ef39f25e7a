"""Reads a `<node>` and all that hangs on it."""

from collections.abc import Callable
from dataclasses import replace

from ogretool.formats.dotscene import objects
from ogretool.formats.dotscene.lights import has_pose, read_camera, read_light, read_pose
from ogretool.formats.dotscene.plain_nodes import take_plain_entity, take_plain_transform
from ogretool.formats.dotscene.reading import Reading, leftover, put_back, take_all, take_merged
from ogretool.formats.dotscene.rotations import child_rotation, read_targets, rounded
from ogretool.formats.dotscene.user_data import read_user_data
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, ZERO, Colour, float32, inverse, multiply
from ogretool.model.scene import Animation, Camera, Keyframe, Light, Node, Scene, SceneObject, words_of
from ogretool.model.scene.element import Element
from ogretool.model.scene.names import CLIP_ATTRIBUTE, are_one_clip


def _read_manual_object(reading: Reading, element: Element) -> SceneObject:
    from ogretool.formats.dotscene.manual_objects import read_manual_object  # it needs numpy

    return read_manual_object(reading, element)


OBJECT_READERS: dict[str, Callable[[Reading, Element], SceneObject]] = {
    "entity": objects.read_entity,
    "item": objects.read_entity,
    "light": read_light,
    "camera": read_camera,
    "particleSystem": objects.read_particle_system,
    "billboardSet": objects.read_billboard_set,
    "plane": objects.read_plane,
    "manualObject": _read_manual_object,
    "unknown": objects.read_unknown,
}


class NodeReader:
    """Turns elements into nodes, and remembers what has to wait until the whole scene is read."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.holders: list[Node] = []
        """Nodes made for lights and cameras, as yet unnamed."""
        self.has_look_targets = False
        self.ambient: Colour | None = None

    def node(self, element: Element, children: list[Node]) -> Node:
        name = element.attributes.pop("name", "")
        node = self.reading.node = Node(name, ZERO, NO_ROTATION, UNIT_SCALE, [], children, {}, [])
        node.line = element.line
        if not take_plain_transform(element, node):
            self.transform(element, node)
        if element.children and not take_plain_entity(element, node):
            self._contents(element, node)
        if element.attributes or element.children or element.text:
            self.drop_text(element)
            node.extension = leftover(element)
        return node

    def transform(self, element: Element, node: Node) -> None:
        node.position = self.reading.child_vector(element, "position", ZERO)
        node.rotation = child_rotation(self.reading, element) or NO_ROTATION
        node.scale = self.reading.child_vector(element, "scale", UNIT_SCALE)

    def _contents(self, element: Element, node: Node) -> None:
        tags = {child.tag for child in element.children}
        if "lookTarget" in tags or "trackTarget" in tags:
            read_targets(self.reading, element, node)
            self.has_look_targets |= node.look_target is not None
        if "userData" in tags or "user_data" in tags:
            read_user_data(self.reading, element, node)
        if "animations" in tags:
            read_animations(self.reading, element, node)
        for child in take_objects(element):
            self.attach(child, node)

    def attach(self, element: Element, node: Node, *, is_loose: bool = False) -> SceneObject:
        """Hang an object on a node, or on a new child of it if it is loose or has a pose of its own."""
        reading = self.reading
        is_ambient = reading.dialect.omni_is_ambient and element.attributes.get("type") == "omni"
        thing = OBJECT_READERS[element.tag](reading, element)
        thing.name, thing.line = element.attributes.pop("name", ""), element.line
        holder = None
        if isinstance(thing, Light | Camera):
            holder = read_pose(reading, element, thing, None if is_loose else node)
            self.has_look_targets |= holder.look_target is not None
            if is_ambient and isinstance(thing, Light):
                reading.warn("scene/old-spelling", "jMonkeyEngine's omni light is read as the ambient light", element)
                self.ambient, thing.visible = thing.diffuse, False
        if is_loose or (holder and has_pose(holder)):
            self.holders.append(holder or Node(objects=[thing], line=element.line))
            node.children.append(self.holders[-1])
        else:
            node.objects.append(thing)
        if element.children:
            read_user_data(reading, element, thing)
        thing.extension = leftover(element)
        return thing

    def drop_text(self, element: Element) -> None:
        """Text among nodes is a slip of the hand. Kept, it would gather more white space with each rewrite."""
        if stray := (element.text + "".join(child.tail for child in element.children)).strip():
            self.reading.warn("xml/stray-text", f"the text '{stray[:30]}' in <{element.tag}> is ignored", element)
        element.text = ""
        for child in element.children:
            child.tail = ""


def take_objects(element: Element) -> list[Element]:
    """An `<item>` is Ogre-Next's entity only if it names a mesh. Otherwise it is the game's own element."""
    has_meshes = all("meshFile" in item.attributes for item in element.find_all("item"))
    return take_all(element, *(OBJECT_READERS if has_meshes else OBJECT_READERS.keys() - {"item"}))


def read_animations(reading: Reading, element: Element, node: Node) -> None:
    """Keyframes become relative to the node's rest pose, whatever the exporter wrote."""
    for later in element.find_all("animations")[1:]:
        reading.warn("scene/ignored-element", "OGRE reads only the first <animations>; this one is read too", later)
    if holder := take_merged(element, "animations"):
        node.animations = [_animation(reading, each, node) for each in take_all(holder, "animation")]
        put_back(element, holder)


def join_clips(scene: Scene) -> None:
    """Give the tracks that were written as animations of their own the name of their clip again."""
    first_named: dict[str, Animation] = {}
    for animation in (each for node in scene.nodes() for each in node.animations):
        first_named.setdefault(animation.name, animation)
        extension = animation.extension
        name = extension.attributes.get(CLIP_ATTRIBUTE, "") if extension else ""
        if extension and name and are_one_clip(first_named.get(name), replace(animation, name=name)):
            del extension.attributes[CLIP_ATTRIBUTE]
            animation.name, animation.extension = name, leftover(extension)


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
