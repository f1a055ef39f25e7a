"""Writes a `.bscene`."""

import struct
from collections import Counter
from math import isfinite

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted
from ogretool.formats.bscene import records
from ogretool.formats.bscene.container import Output
from ogretool.formats.bscene.records import ENTITY, ENTITY_LENGTH, ENTITY_RECORD, NODE, NODE_RECORD
from ogretool.formats.context import WriteContext
from ogretool.model.scene import Entity, Node, Scene, SceneObject, Unknown

_PROPERTIES = {each.model: each for each in records.PROPERTY_TYPES}


def write(scene: Scene, context: WriteContext) -> bytes:
    output = Output()
    unsaved: Counter[str] = Counter()
    node = None
    try:
        _write_properties(scene, output)
        for node in scene.nodes():
            _write_node(node, output)
            for thing in node.objects:
                if not _write_plain_entity(thing, output):
                    _write_object(thing, output, unsaved)
    except (OverflowError, struct.error):
        message = "a number is not finite, or too large for its field"
        raise AssetError(message, where=node.place if node else None, rule="scene/bad-number") from None
    for kind, count in unsaved.items():
        context.report.loss(f"no record type is registered for {counted(count, kind + ' object')}; each is Unknown")
    return output.file()


def _write_properties(scene: Scene, output: Output) -> None:
    output.pack("I", sum(map(bool, (scene.ambient, scene.background, scene.fog, scene.extension))) + len(scene.skies))
    for identifier, colour in ((records.AMBIENT, scene.ambient), (records.BACKGROUND, scene.background)):
        if colour:
            start = output.open_record(identifier)
            output.floats(colour)
            output.close_record(start)
    for value in filter(None, (scene.fog, *scene.skies)):
        start = output.open_record(_PROPERTIES[type(value)].identifier)
        _PROPERTIES[type(value)].write(value, output)
        output.close_record(start)
    if scene.extension:
        start = output.open_record(records.SCENE_EXTENSION)
        records.write_extension(scene.extension, output)
        output.close_record(start)


def _write_node(node: Node, output: Output) -> None:
    (x, y, z), (qw, qx, qy, qz), (sx, sy, sz) = node.position, node.rotation, node.scale
    if not isfinite(x + y + z + qw + qx + qy + qz + sx + sy + sz):
        raise OverflowError
    flags = 0
    if node.user_data or node.extension or node.look_target or node.track_target or node.animations:
        flags = _annotation_flags(node) | records.ANIMATIONS * bool(node.animations)
        flags |= records.LOOK_TARGET * bool(node.look_target) | records.TRACK_TARGET * bool(node.track_target)
    name, objects, children = output.index_of(node.name), len(node.objects), len(node.children)
    output.body += NODE_RECORD.pack(NODE, flags, name, x, y, z, qw, qx, qy, qz, sx, sy, sz, objects, children)
    if flags:
        _write_annotations(node, output)
        for target in filter(None, (node.look_target, node.track_target)):
            records.TARGET.write(target, output)
        if node.animations:
            records.write_animations(node.animations, output)


def _annotation_flags(owner: Node | SceneObject) -> int:
    return records.USER_DATA * bool(owner.user_data) | records.EXTENSION * bool(owner.extension)


def _write_annotations(owner: Node | SceneObject, output: Output) -> None:
    if owner.user_data:
        records.write_user_data(owner.user_data, output)
    if owner.extension:
        records.write_extension(owner.extension, output)


def _write_plain_entity(thing: SceneObject, output: Output) -> bool:
    if type(thing) is not Entity or not isinstance(thing.mesh, str):
        return False
    if thing.user_data or thing.extension or thing.submesh_materials or thing.variant_of:
        return False
    index_of = output.index_of
    name, mesh, material = index_of(thing.name), index_of(thing.mesh), index_of(thing.material) if thing.material else 0
    output.body += ENTITY_RECORD.pack(ENTITY, 0, ENTITY_LENGTH, name, mesh, material, thing.cast_shadows, thing.visible)
    return True


def _write_object(thing: SceneObject, output: Output, unsaved: Counter[str]) -> None:
    record_type = records.record_type_of(thing)
    if record_type is None or (isinstance(thing, Entity) and not isinstance(thing.mesh, str)):
        kind = type(thing).__name__
        unsaved[kind] += 1
        _write_object(Unknown(thing.name, kind, user_data=thing.user_data, extension=thing.extension), output, unsaved)
        return
    foreign = thing.record if isinstance(thing, Unknown) else None
    entity = thing if isinstance(thing, Entity) and (thing.submesh_materials or thing.variant_of) else None
    flags = _annotation_flags(thing) | records.SUBMESH_MATERIALS * bool(entity)
    start = output.open_record(foreign[0] if foreign else record_type.identifier, flags)
    output.string(thing.name)
    if foreign:
        records.write_payload(foreign[1], output)
    else:
        record_type.write(thing, output)
    _write_annotations(thing, output)
    if entity:
        output.pack("II", output.index_of(entity.variant_of or ""), len(entity.submesh_materials))
        for index, material in sorted(entity.submesh_materials.items()):
            output.pack("II", index, output.index_of(material))
    output.close_record(start)
