"""Reads a whole DotScene file. Nodes are taken as the parser finishes them, so the XML is never held whole."""

from functools import cached_property

from ogretool.core.collector import collector_paused
from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit, current_limits
from ogretool.formats.common.xml.reading import parse_xml, to_utf8
from ogretool.formats.context import ReadContext
from ogretool.formats.dotscene.dialects import CONVERTED_FROM, TARGET_OGRE, WRITTEN_BY, choose_dialect
from ogretool.formats.dotscene.environment import read_environment
from ogretool.formats.dotscene.nodes import NodeReader, join_clips, take_objects
from ogretool.formats.dotscene.reading import Reading, leftover, put_back, take_all, take_merged
from ogretool.formats.dotscene.user_data import read_user_data
from ogretool.geometry.transform import FORWARD
from ogretool.model.scene import Animation, BillboardSet, Camera, ManualGeometry, Node, Scene, Unknown
from ogretool.model.scene.element import Element
from ogretool.model.scene.names import Clash, SceneNames, name_clashes
from ogretool.model.scene.targets import apply_look_targets


def read(data: bytes, context: ReadContext) -> Scene:
    with collector_paused():
        return _SceneReader(to_utf8(data, context.report), context).read()


class _SceneReader:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        self.data = data
        self.context = context
        self.scene = Scene()
        self.count, self.most_objects = 0, current_limits().objects
        # By `id` of an open element: the nodes read below it, or None if it is some game's own element.
        self.children: dict[int, list[Node] | None] = {}
        self.not_loaded: set[int] = set()
        """The `id` of each object that OGRE's loader never sees."""

    @cached_property
    def nodes(self) -> NodeReader:
        """Made when the first node ends, by when the root tag has shown the dialect."""
        if self.root.tag != "scene":
            raise AssetError(f"the root element is <{self.root.tag}>, not <scene>", line=self.root.line)
        return NodeReader(Reading(self.context, choose_dialect(self.root, self.data, self.context.options.dialect)))

    def read(self) -> Scene:
        self.root = root = parse_xml(self.data, self.context.report, {"node": self._take_node})
        scene, reading = self.scene, self.nodes.reading
        reading.node = None
        self._root_attributes(reading)
        self._tree(reading)
        self._environment(reading)
        read_user_data(reading, root, scene.root)
        self._loose_objects(root, is_read_by_ogre=True)
        if lights := take_merged(root, "lights"):
            self._loose_objects(lights, is_read_by_ogre=False)
            put_back(root, lights)
        for group in root.find_all("terrainGroup"):
            reading.respell(group, "size", "mapSize")
        self.nodes.drop_text(root)
        scene.extension = leftover(root)
        scene.ambient = self.nodes.ambient or scene.ambient
        self._note_comments()
        self._settle_names()
        if b"<animations" in self.data:
            join_clips(self.scene)
        for node in apply_look_targets(scene) if self.nodes.has_look_targets else ():
            message = 'OGRE looks past the named target without relativeTo="world", which converting adds'
            self.context.report.add("warning", "scene/look-space", message, line=node.line, where=node.place)
        return scene

    def _take_node(self, element: Element, ancestors: list[Element]) -> bool:
        children = self.children.pop(id(element), None) or []
        siblings = self.children.get(id(ancestors[-1])) or self._siblings(ancestors)
        if siblings is None:
            return False
        node = self.nodes.node(element, children)
        siblings.append(node)
        self.count += 1 + len(node.objects)
        if self.count > self.most_objects:
            check_limit("objects", self.count, "nodes and objects", line=node.line)
        return True

    def _siblings(self, ancestors: list[Element]) -> list[Node] | None:
        """The list for the children of the innermost element, if a chain of nodes leads to it from `<nodes>`."""
        self.root = ancestors[0]
        depth = len(ancestors) - 1
        while ancestors[depth].tag == "node" and depth and id(ancestors[depth]) not in self.children:
            depth -= 1
        top = ancestors[depth]
        if (depth, top.tag) == (1, "nodes"):
            self.children[id(top)] = self.scene.root.children
        found = self.children.get(id(top))
        for element in ancestors[depth + 1 :]:
            found = self.children[id(element)] = None if found is None else []
        return found

    def _root_attributes(self, reading: Reading) -> None:
        root, dialect = self.root, reading.dialect
        self.scene.producer = dialect.name
        self.context.version = root.attributes.pop("formatVersion", None)
        if self.context.version is None:
            reading.warn("scene/no-version", "<scene> has no formatVersion, so OGRE loads nothing", root)
        for mark in (WRITTEN_BY, TARGET_OGRE):
            root.attributes.pop(mark, None)
        if dialect.light_axis != FORWARD:
            root.attributes[CONVERTED_FROM] = dialect.name
        if root.attributes.get("upAxis", "").lower() == "z" and reading.options.up_axis is None:
            reading.warn("scene/z-up", 'OGRE ignores upAxis="z"; --up-axis z stands the scene upright', root)

    def _take_sections(self, reading: Reading, tag: str) -> Element | None:
        for later in self.root.find_all(tag)[1:]:
            reading.warn("scene/ignored-element", f"OGRE reads only the first <{tag}>; this one is read too", later)
        return take_merged(self.root, tag)

    def _tree(self, reading: Reading) -> None:
        if element := self._take_sections(reading, "nodes"):
            self.scene.root.line = element.line
            self.nodes.transform(element, self.scene.root)
            self._loose_objects(element, is_read_by_ogre=False)
            self.nodes.drop_text(element)
            put_back(self.root, element)

    def _environment(self, reading: Reading) -> None:
        if element := self._take_sections(reading, "environment"):
            read_environment(reading, element, self.scene)
            self._loose_objects(element, is_read_by_ogre=True)
            put_back(self.root, element)

    def _loose_objects(self, parent: Element, *, is_read_by_ogre: bool) -> None:
        """Give a node to each object that has none. OGRE reads one camera here, and in `<scene>` one light."""
        reading = self.nodes.reading
        unread = {"camera", "light"} if parent is self.root else {"camera"}
        for element in take_objects(parent) if parent.tag == "nodes" else take_all(parent, "light", "camera"):
            tag, name = element.tag, element.attributes.get("name", "")
            if is_loaded := is_read_by_ogre and tag in unread:
                unread.remove(tag)
                message = f"the {tag} '{name}' hangs on no node, and is given one"
                reading.found("note", "scene/loose-object", message, element)
            else:
                message = f"OGRE ignores this <{tag}> in <{parent.tag}>; '{name}' is given a node"
                reading.warn("scene/ignored-element", message, element)
            thing = self.nodes.attach(element, self.scene.root, is_loose=True)
            if not is_loaded:
                self.not_loaded.add(id(thing))

    def _note_comments(self) -> None:
        if b"!" in self.data and (count := self.data.count(b"<!--", self.data.find(b"<scene"))):
            message = f"comments are not carried over, and the scene has {count:,}"
            self.context.report.add("note", "convert/comments", message)

    def _settle_names(self) -> None:
        clashes = name_clashes(self.scene, allow_clips=False)
        if not (clashes or self.nodes.holders):
            return
        names = SceneNames(self.scene)
        for clash in clashes:
            self._report_clash(clash, names)
        node_names = {node.name for node in self.scene.nodes()}
        loose = {id(node) for node in self.scene.root.children}
        for holder in self.nodes.holders:
            thing = holder.objects[0]
            holder.name = names.unique(thing.name + "_node") if thing.name in node_names else thing.name
            if id(holder) in loose and thing.name in node_names and self._is_loaded(thing) and type(thing) is Camera:
                message = f"OGRE makes a node for the camera '{thing.name}', and throws since one has that name"
                self.context.report.add("warning", "scene/duplicate-name", message, line=thing.line)
            node_names.add(holder.name)

    def _is_loaded(self, thing: object) -> bool:
        return not (isinstance(thing, BillboardSet | ManualGeometry | Unknown | None) or id(thing) in self.not_loaded)

    def _report_clash(self, clash: Clash, names: SceneNames) -> None:
        line, where, add = clash.thing.line, clash.node.place, self.context.report.add
        if self._is_loaded(clash.thing) and self._is_loaded(clash.first):
            rule = "scene/duplicate-animation" if isinstance(clash.thing, Animation) else "scene/duplicate-name"
            add("warning", rule, names.settle(clash), line=line, where=where)
        else:
            add("note", "scene/renamed", names.settle(clash), line=line, where=where)
