"""A quick way through what large scenes are made of: transforms and entities that give no cause for a finding.

Each function takes all or nothing, and what it declines is read the thorough way.
"""

import struct
from math import hypot, isfinite

from ogretool.formats.dotscene.rotations import UNIT_TOLERANCE
from ogretool.model.scene import Entity, Node
from ogretool.model.scene.element import Element

_FLOATS = struct.Struct("<10f")
_TRANSFORM_TAGS = frozenset(("position", "rotation", "scale", "quaternion"))
_NO_TRANSFORM = {
    "position": {"x": "0", "y": "0", "z": "0"},
    "rotation": {"qw": "1", "qx": "0", "qy": "0", "qz": "0"},
    "scale": {"x": "1", "y": "1", "z": "1"},
}
_ENTITY_ATTRIBUTES = frozenset(("name", "meshFile", "material", "castShadows"))


def take_plain_transform(element: Element, node: Node) -> bool:
    given, others = {}, []
    for child in element.children:
        tag = child.tag
        if tag not in _TRANSFORM_TAGS:
            others.append(child)
        elif tag in given or tag == "quaternion" or child.children or child.text or child.tail:
            return False
        else:
            given[tag] = child.attributes
    if len(given) < 3:
        given = _NO_TRANSFORM | given
    move, turn, size = given["position"], given["rotation"], given["scale"]
    try:
        packed = _FLOATS.pack(
            float(move["x"]), float(move["y"]), float(move["z"]),
            float(turn["qw"]), float(turn["qx"]), float(turn["qy"]), float(turn["qz"]),
            float(size["x"]), float(size["y"]), float(size["z"]),
        )  # fmt: skip
    except (KeyError, ValueError, OverflowError):
        return False
    x, y, z, qw, qx, qy, qz, sx, sy, sz = _FLOATS.unpack(packed)
    if len(move) + len(turn) + len(size) > 10 or not isfinite(x + y + z + sx + sy + sz):
        return False
    if not abs(hypot(qw, qx, qy, qz) - 1) <= UNIT_TOLERANCE:
        return False
    node.position, node.rotation, node.scale = (x, y, z), (qw, qx, qy, qz), (sx, sy, sz)
    element.children = others
    return True


def take_plain_entity(element: Element, node: Node) -> bool:
    """For a node that holds one entity and nothing else."""
    child = element.children[0]
    if len(element.children) > 1 or child.tag != "entity" or child.children or child.text or child.tail:
        return False
    given = child.attributes
    shadows = given.get("castShadows", "true")
    if shadows not in ("true", "false") or not _ENTITY_ATTRIBUTES.issuperset(given):
        return False
    entity = Entity(given.get("name", ""), given.get("meshFile", ""), given.get("material") or None, {})
    entity.cast_shadows, entity.line = shadows == "true", child.line
    node.objects.append(entity)
    element.children.clear()
    return True
