"""The node tree. Helper nodes that our writer added are folded away again."""

import math

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.context import ReadContext
from ogretool.formats.gltf.fields import read_extras, restore_fields
from ogretool.formats.gltf.reading.animations import Placed, read_animations
from ogretool.formats.gltf.reading.channels import Channels, read_channels
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.objects import Objects
from ogretool.formats.gltf.reading.rigs import Rigs
from ogretool.formats.gltf.reading.unread import record_unread
from ogretool.formats.gltf.shear import Frame
from ogretool.formats.gltf.vocabulary import OURS, Item, role_of
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, ZERO, Transform
from ogretool.model.scene import Node, Scene


def read_scene(data: bytes, context: ReadContext) -> Scene:
    document = Document(data, context)
    top, roots = _chosen_scene(document)
    scene = Scene(Node(user_data=read_extras(top)))
    restore_fields(scene, top.extension(OURS))
    # Extreme scales overflow on the way; every transform that results is checked.
    with np.errstate(all="ignore"):
        clips = read_channels(document)
        read_animations(document, clips, _Tree(document, clips, roots).read(scene.root, roots))
    record_unread(document)
    document.losses.report_to(context.report)
    return scene


def _chosen_scene(document: Document) -> tuple[Item, list[int]]:
    """The default scene and its nodes. A file with no scene is a library, and all of its trees are taken."""
    scenes, nodes = document.all("scenes"), document.all("nodes")
    check_limit("objects", len(nodes), "nodes")
    if not scenes and "scene" not in document.root:
        children = {child for node in nodes for child in node.indices("children", nodes)}
        return Item({}), [index for index in range(len(nodes)) if index not in children]
    top = document.follow(document.root, "scene", "scenes") if "scene" in document.root else scenes[0]
    return top, top.indices("nodes", nodes)


class _Tree:
    def __init__(self, document: Document, clips: list[Channels], roots: list[int]) -> None:
        self._document = document
        self._clips = clips
        self._items = document.all("nodes")
        self._rigs = Rigs(document, clips, roots)
        self._objects = Objects(document, clips, self._rigs)
        self._seen: set[int] = set()

    def read(self, root: Node, roots: list[int]) -> dict[int, Placed]:
        """Hang these glTF nodes on `root`. Returns what became of each, by its index."""
        placed: dict[int, Placed] = {}
        pending = [(index, root, Frame(), 1) for index in reversed(roots)]
        while pending:
            index, parent, frame, depth = pending.pop()
            item = self._visit(index)
            if index in self._rigs.absorbed:
                continue
            check_limit("nesting", depth, "levels of nodes", where=item.pointer)
            local, pose, inner = _place(item, frame)
            children = item.indices("children", self._items)
            if role_of(item) == "unscale":
                undone = Frame(frame.scale, np.diag(local.scale))
                pending += [(child, parent, undone, depth) for child in reversed(children)]
                continue
            node = root if role_of(item) == "root" and roots == [index] else Node()
            if node is not root:
                parent.children.append(node)
            node.name, (node.position, node.rotation, node.scale) = item.text("name"), pose
            restore_fields(node, item.extension(OURS))
            placed[index] = Placed(node, local, frame)
            helpers = {child: self._visit(child) for child in children if role_of(self._items[child]) == "object"}
            self._objects.attach(node, item, list(helpers.values()), inner.shear)
            pending += [(child, node, inner, depth + 1) for child in reversed(children) if child not in helpers]
        self._seat_passengers(root, placed)
        self._note_unplaced(placed)
        return placed

    def _seat_passengers(self, root: Node, placed: dict[int, Placed]) -> None:
        for index, anchor, transform, is_mesh in self._rigs.passengers:
            item = self._items[index]
            node = Node(item.text("name"), *transform)
            self._objects.attach_part(node, item, is_mesh=is_mesh)
            (placed[anchor].node if anchor in placed else root).children.append(node)

    def _note_unplaced(self, placed: dict[int, Placed]) -> None:
        for clip in self._clips:
            moved = clip.moves.keys() - placed.keys() - self._rigs.deformed - self._rigs.absorbed
            morphed = {index for index in clip.weights if self._items[index].pointer not in self._objects.morphed}
            for index in sorted(moved | morphed):
                curves = [*clip.moves[index].values()] if index in moved else [clip.weights[index]]
                content = [(curve.times.tolist(), curve.values.tolist()) for curve in curves]
                where = f"'{self._items[index].name() or index}' in '{clip.name}'"
                self._document.context.report.pass_over("track of a node that is not shown", where, content)

    def _visit(self, index: int) -> Item:
        if index in self._seen:
            raise self._items[index].error("the node has two parents, or is its own ancestor")
        self._seen.add(index)
        return self._items[index]


def _place(item: Item, frame: Frame) -> tuple[Transform, Transform, Frame]:
    """A node's transform as glTF has it and as OGRE needs it, and the frame that it hands down."""
    if "matrix" in item:
        matrix = np.reshape(item.numbers("matrix", (0.0,) * 16), (4, 4)).T
        position, linear = tuple(matrix[:3, 3]), matrix[:3, :3]
        local = Frame().place_matrix(position, linear)[0]
        pose, inner = frame.place_matrix(position, linear)
    else:
        x, y, z, w = item.numbers("rotation", (0.0, 0.0, 0.0, 1.0))
        rotation = (w, x, y, z) if w or x or y or z else NO_ROTATION
        local = Transform(item.numbers("translation", ZERO), rotation, item.numbers("scale", UNIT_SCALE))
        pose, inner = frame.place(local)
    if not all(map(math.isfinite, (*pose.position, *pose.rotation, *pose.scale, *inner.scale))):
        raise item.error("the node's world transform is too large for 32-bit numbers")
    return local, pose, inner
