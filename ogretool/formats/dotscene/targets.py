"""Reads look and track targets."""

from functools import partial

from ogretool.formats.dotscene.reading import Reading
from ogretool.geometry.transform import FORWARD, ZERO
from ogretool.model.scene import Node, Target, words_of
from ogretool.model.scene.element import Element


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
