"""Writes a scene as DotScene, a node at a time."""

import math
from collections import Counter
from collections.abc import Iterator

from ogretool.core.collector import collector_paused
from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.common.xml.writing import element_text, encode_document, indent, start_tag
from ogretool.formats.context import WriteContext
from ogretool.formats.dotscene import elements
from ogretool.formats.dotscene.dialects import TARGET_OGRE, WRITTEN_BY
from ogretool.formats.dotscene.elements import extended, group, make
from ogretool.formats.dotscene.environment import INACTIVE
from ogretool.geometry.transform import Transform
from ogretool.model.scene import Node, Scene, SceneObject, Unknown
from ogretool.model.scene.element import Element

_SKY_TAGS = ("skyBox", "skyDome", "skyPlane")


def write(scene: Scene, context: WriteContext) -> bytes:
    writer = _Writer(context)
    with collector_paused():
        text = "".join(writer.document(scene))
    for kind, count in writer.unsaved.items():
        context.report.loss(
            f"DotScene cannot hold {counted(count, kind + ' object')}; <unknown> keeps each one's place"
        )
    return encode_document(text)


def _has_extended_root(scene: Scene) -> bool:
    nodes = scene.extension.find("nodes") if scene.extension else None
    return nodes is not None and any(map(nodes.find, ("position", "rotation", "scale")))


class _Writer:
    def __init__(self, context: WriteContext) -> None:
        self.context = context
        self.unsaved: Counter[str] = Counter()

    def document(self, scene: Scene) -> Iterator[str]:
        root = scene.root
        numbers = (*root.position, *root.rotation, *root.scale)
        is_moved = (root.position, root.rotation, root.scale) != Transform() or _has_extended_root(scene)
        is_moved |= any(math.copysign(1, number) < 0 for number in numbers)  # -0 equals 0, but is another float
        nodes = make("nodes", *(elements.transform(root) if is_moved else ()), *map(self._object, root.objects))
        marks = {"formatVersion": "1.1", WRITTEN_BY: "ogretool", TARGET_OGRE: self.context.options.ogre}
        whole = make("scene", self._environment(scene), elements.user_data(root.user_data), nodes, **marks)
        extended(whole, scene.extension)
        # An environment that holds only extension data is not made above, and would come last.
        whole.children.sort(key=lambda child: child.tag != "environment")
        yield start_tag(whole) + ">\n"
        for child in whole.children:
            yield from self._tree(nodes, root) if child is nodes else [element_text(child, 1)]
        yield "</scene>\n"

    def _environment(self, scene: Scene) -> Element | None:
        skies = {(sky.active, type(sky)): elements.sky(sky) for sky in scene.skies}
        if len(skies) < len(scene.skies):
            self.context.report.loss(f"DotScene holds one sky of a kind: {len(scene.skies) - len(skies)} left out")
        ordered = sorted(skies.items(), key=lambda item: _SKY_TAGS.index(item[1].tag))
        parts = (
            elements.fog(scene.fog) if scene.fog else None,
            *(element for (active, _), element in ordered if active),
            group(INACTIVE, (element for (active, _), element in ordered if not active)),
            elements.colour("colourAmbient", scene.ambient),
            elements.colour("colourBackground", scene.background),
        )
        return group("environment", parts)

    def _tree(self, top: Element, root: Node) -> Iterator[str]:
        pending: list[tuple[Node, int] | str] = [(root, 1)]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                yield item
                continue
            node, depth = item
            element = top if depth == 1 else self._node(node)
            inside = [element_text(child, depth + 1) for child in element.children]
            yield f"{indent(depth)}{start_tag(element)}>\n{''.join(inside)}"
            pending.append(f"{indent(depth)}</{element.tag}>\n")
            pending.extend((child, depth + 1) for child in reversed(node.children))

    def _node(self, node: Node) -> Element:
        try:
            element = make(
                "node",
                *elements.transform(node),
                elements.look_target(node.look_target) if node.look_target else None,
                elements.track_target(node.track_target) if node.track_target else None,
                elements.user_data(node.user_data),
                group("animations", map(elements.animation, node.animations)) if node.animations else None,
                *map(self._object, node.objects),
                name=node.name or None,
            )
        except AssetError as error:
            error.where = node.place
            raise
        return extended(element, node.extension)

    def _object(self, thing: SceneObject) -> Element:
        element = elements.object_element(thing, self.context)
        if element is None:
            kind = thing.type if isinstance(thing, Unknown) else type(thing).__name__
            self.unsaved[kind] += 1
            element = make("unknown", name=thing.name, type=kind)
        if properties := elements.user_data(thing.user_data):
            element.children.append(properties)
        return extended(element, thing.extension)
