"""The node tree, and the file as a whole."""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from ogretool import __version__
from ogretool.core.names import NameMaker, encode_name
from ogretool.formats.common.json_items import Json
from ogretool.formats.context import WriteContext
from ogretool.formats.gltf.container import pack_binary, pack_text
from ogretool.formats.gltf.fields import differing_fields, node_item, write_extras
from ogretool.formats.gltf.shear import is_even, shears
from ogretool.formats.gltf.vocabulary import GENERATOR, LIGHTS
from ogretool.formats.gltf.writing.animations import Animations
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.formats.gltf.writing.materials import Materials
from ogretool.formats.gltf.writing.meshes import Meshes
from ogretool.formats.gltf.writing.objects import Objects
from ogretool.formats.gltf.writing.textures import Textures
from ogretool.geometry.transform import UNIT_SCALE, Transform, Vector, normalised
from ogretool.model.scene import Node, Scene
from ogretool.model.scene.extensions import count_pages

_PLAIN_NODE = Node()
_FLAT = 1e-9
_SMALLEST_SCALE, _LARGEST_SCALE = 1e-30, 1e30


class _Parent(NamedTuple):
    children: list[int]
    world: Transform = Transform()
    stretch: Vector = UNIT_SCALE
    """The scale that a helper node has undone, and that each child must take on itself."""


def write_scene(scene: Scene, context: WriteContext) -> bytes:
    builder = Builder(context)
    textures = Textures(builder)
    animations = Animations(builder)
    objects = Objects(builder, Meshes(builder, Materials(builder, textures)), animations, scene)
    top = _Tree(builder, objects, animations).write(scene.root)
    builder.keep(top, differing_fields(scene, Scene()))
    for sky in scene.skies:
        builder.losses.add("glTF cannot hold {}", "sky", sky.material)
    count_pages(scene, builder.losses, "the glTF is without the ground of {}")
    builder.losses.report_to(context.report)
    # The scene's own generated files are not saved beside a glTF, so their names are free.
    names = None if context.format == "glb" else NameMaker(context.names.stem)
    textures.store(names)
    document = _document(builder, top)
    if names is None:
        return pack_binary(document, builder.buffer)
    if builder.buffer_size:
        name = names.file("", ".bin")
        context.side_files[name] = b"".join(builder.buffer)
        document["buffers"][0]["uri"] = quote(encode_name(name))
    return pack_text(document)


def _document(builder: Builder, top: Json) -> Json:
    document: Json = {"asset": {"version": "2.0", "generator": f"{GENERATOR} {__version__}"}}
    if builder.extensions:
        document["extensionsUsed"] = sorted(builder.extensions)
    if "lights" in builder.lists:
        builder.extend(document, LIGHTS, {"lights": builder.lists.pop("lights")})
    document |= {"scene": 0, "scenes": [top], **builder.lists}
    if builder.buffer_size:
        document["buffers"] = [{"byteLength": builder.buffer_size}]
    return document


class _Tree:
    def __init__(self, builder: Builder, objects: Objects, animations: Animations) -> None:
        self._builder = builder
        self._objects = objects
        self._animations = animations

    def write(self, root: Node) -> Json:
        """Add every node, and return the glTF scene. The root is a node only if it has more than children."""
        top: Json = {}
        parent = _Parent([])
        is_bare = replace(root, children=[], user_data={}) == _PLAIN_NODE
        if is_bare and root.user_data:
            top["extras"] = write_extras(root.user_data)
        pending = [(node, parent) for node in reversed(root.children if is_bare else [root])]
        while pending:
            node, above = pending.pop()
            below = self._add(node, above)
            pending += [(child, below) for child in reversed(node.children)]
        if not is_bare:
            self._builder.keep(self._builder.lists["nodes"][0], {"role": "root"})
        return {"nodes": parent.children, **top} if parent.children else top

    def _add(self, node: Node, parent: _Parent) -> _Parent:
        scale = node.scale
        if node.children and 0 in scale and not is_even(scale):
            scale = (scale[0] or _FLAT, scale[1] or _FLAT, scale[2] or _FLAT)  # a helper could not undo a zero
        local = Transform(
            _times(node.position, parent.stretch), normalised(node.rotation), _times(scale, parent.stretch)
        )
        world = parent.world.child(node.position, node.rotation, scale)
        item = node_item(node.name, local)
        index = self._builder.add("nodes", item)
        parent.children.append(index)
        self._objects.attach(node, index, world.position)
        for animation in node.animations:
            self._animations.add(animation, index, local, parent.stretch)
        self._builder.keep(item, differing_fields(node, _PLAIN_NODE))
        self._note_losses(node)
        children = item.setdefault("children", []) if node.children else []
        if not any(_would_shear(world.scale, child) for child in node.children):
            return _Parent(children, world)
        if not all(_SMALLEST_SCALE < abs(factor) < _LARGEST_SCALE for factor in world.scale):
            self._builder.losses.add("glTF shears the children of {} with an extreme scale", "node", node.name)
            return _Parent(children, world)
        x, y, z = (1 / factor for factor in world.scale)
        helper: Json = node_item(f"{node.name}.unscaled", Transform(scale=(x, y, z))) | {"children": []}
        self._builder.keep(helper, {"role": "unscale"})
        children.append(self._builder.add("nodes", helper))
        return _Parent(helper["children"], world, world.scale)

    def _note_losses(self, node: Node) -> None:
        if node.track_target:
            self._builder.losses.add("a glTF viewer does not turn {} to follow a target", "node", node.name)
        keys = (key for animation in node.animations for key in animation.keyframes)
        if node.children and not all(is_even(key.scale) for key in keys):
            self._builder.losses.add("glTF may shear the children of {} that an animation stretches", "node", node.name)


def _would_shear(scale: Vector, child: Node) -> bool:
    turns = (key.rotation for animation in child.animations for key in animation.keyframes)
    return not is_even(scale) and any(shears(scale, turn) for turn in (child.rotation, *turns))


def _times(a: Vector, b: Vector) -> Vector:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])
