"""Reads a `.bscene`."""

from collections.abc import Callable
from math import isfinite

from ogretool.core.collector import collector_paused
from ogretool.core.findings import Report
from ogretool.core.limits import check_limit
from ogretool.formats.bscene import records
from ogretool.formats.bscene.container import VERSION, Input
from ogretool.formats.bscene.records import ENTITY, ENTITY_LENGTH, ENTITY_RECORD, NODE, NODE_RECORD
from ogretool.formats.context import ReadContext
from ogretool.model.scene import Entity, Fog, Node, Scene, SceneObject, Unknown

_PROPERTIES = {each.identifier: each for each in records.PROPERTY_TYPES}
_NODE_FLAGS = records.USER_DATA | records.EXTENSION | records.LOOK_TARGET | records.TRACK_TARGET | records.ANIMATIONS
_PLAIN_ENTITY = ENTITY_RECORD.pack(ENTITY, 0, ENTITY_LENGTH, 0, 0, 0, False, False)[:8]

RunReader = Callable[[Input, int], tuple[Node, int] | None]
"""Reads some of the siblings that are left as one node, and says how many they were. None leaves the next as it is."""


def read(data: bytes, context: ReadContext, read_run: RunReader | None = None) -> Scene:
    with collector_paused():
        source = Input(data)
        context.version = str(VERSION)
        scene = Scene()
        for _ in source.count(8, "scene properties"):
            _read_property(source, scene, context)
        scene.root = _read_tree(source, context.report, read_run)
    if source.remaining:
        raise source.error(f"{source.remaining:,} bytes follow the last node")
    return scene


def _open_record(source: Input, what: str) -> tuple[int, int, int]:
    """A record's identifier and flags, and the offset of its end."""
    identifier, flags, length = source.unpack("HHI", what)
    source.offset = source.skip(length, what)
    return identifier, flags, source.offset + length


def _close_record(source: Input, end: int, what: str, report: Report) -> None:
    """A record may go on past the fields that are known."""
    if source.offset > end:
        raise source.error(f"{what} runs {source.offset - end:,} bytes past the length that it gives", end)
    if source.offset < end:
        where = f"at the end of {what}" + (f" of {source.where}" if source.where else "")
        report.pass_over("run of bytes", where, source.data[source.offset : end], offset=source.offset)
    source.offset = end


def _read_property(source: Input, scene: Scene, context: ReadContext) -> None:
    what, start = "a scene property", source.offset
    identifier, _, end = _open_record(source, what)
    if identifier == records.AMBIENT:
        scene.ambient = source.floats(4, "the ambient light")
    elif identifier == records.BACKGROUND:
        scene.background = source.floats(4, "the background colour")
    elif identifier == records.SCENE_EXTENSION:
        scene.extension = records.read_extension(source)
    elif identifier not in _PROPERTIES:
        message = f"a scene property of the unknown type {identifier:#06x} is skipped"
        said = context.report.add("warning", "scene/unknown-property", message, offset=start)
        context.report.pass_over(
            "scene property", f"{identifier:#06x}", source.take(end - source.offset, what), said=said
        )
    elif isinstance(value := _PROPERTIES[identifier].read(source), Fog):
        scene.fog = value
    else:
        scene.skies.append(value)
    _close_record(source, end, what, context.report)


def _read_tree(source: Input, report: Report, read_run: RunReader | None) -> Node:
    top: list[Node] = []
    siblings, left = top, 1
    above: list[tuple[list[Node], int]] = []
    while left or above:
        if not left:
            siblings, left = above.pop()
            continue
        if read_run and above and (run := read_run(source, left)):
            siblings.append(run[0])
            left -= run[1]
            continue
        node, child_count = _read_node(source, report)
        siblings.append(node)
        left -= 1
        if child_count:
            above.append((siblings, left))
            siblings, left = node.children, child_count
            check_limit("nesting", len(above), "levels of nesting", offset=source.offset)
    return top[0]


def _read_node(source: Input, report: Report) -> tuple[Node, int]:
    """The node with its objects, and the number of its children. Large scenes spend all their time here."""
    data, strings, start = source.data, source.strings, source.offset
    if start + NODE_RECORD.size > len(data):
        source.skip(NODE_RECORD.size, "a node")
    identifier, flags, name, x, y, z, qw, qx, qy, qz, sx, sy, sz, object_count, child_count = NODE_RECORD.unpack_from(
        data, start
    )
    if identifier != NODE or flags & ~_NODE_FLAGS:
        raise source.error(f"a node is expected, but this has the type {identifier:#06x} and the flags {flags:#06x}")
    objects: list[SceneObject] = []
    name = strings[name] if name < len(strings) else source.string_at(name, start + 4)
    node = Node(name, (x, y, z), (qw, qx, qy, qz), (sx, sy, sz), objects, [], {}, [])
    if not isfinite(x + y + z + qw + qx + qy + qz + sx + sy + sz):
        raise source.not_finite(f"the transform of {node.place}", start + 8)
    source.offset = start + NODE_RECORD.size
    source.objects += 1 + object_count
    if source.objects > source.most_objects:
        source.check_objects()
    if flags:
        _read_node_parts(source, node, flags)
    for _ in range(object_count):
        objects.append(_read_plain_entity(source) or _read_object(source, node, report))
    return node, child_count


def _read_node_parts(source: Input, node: Node, flags: int) -> None:
    source.where = node.place
    _read_annotations(source, node, flags)
    if flags & records.LOOK_TARGET:
        node.look_target = records.TARGET.read(source)
    if flags & records.TRACK_TARGET:
        node.track_target = records.TARGET.read(source)
    if flags & records.ANIMATIONS:
        node.animations = records.read_animations(source)
    source.where = None


def _read_annotations(source: Input, owner: Node | SceneObject, flags: int) -> None:
    if flags & records.USER_DATA:
        owner.user_data = records.read_user_data(source)
    if flags & records.EXTENSION:
        owner.extension = records.read_extension(source)


def _read_plain_entity(source: Input) -> Entity | None:
    """None for any other record, and for a faulty one, which `_read_object` then reports."""
    data, strings, start = source.data, source.strings, source.offset
    if not data.startswith(_PLAIN_ENTITY, start) or start + ENTITY_RECORD.size > len(data):
        return None
    _, _, _, name, mesh, material, cast_shadows, visible = ENTITY_RECORD.unpack_from(data, start)
    try:
        entity = Entity(strings[name], strings[mesh], strings[material] or None, {}, cast_shadows, visible)
    except IndexError:
        return None
    source.offset = start + ENTITY_RECORD.size
    return entity


def _read_object(source: Input, node: Node, report: Report) -> SceneObject:
    source.where = node.place
    identifier, flags, end = _open_record(source, "an object")
    name = source.string("an object's name")
    thing: SceneObject = Unknown(type=f"{identifier:#06x}")
    if identifier in records.OBJECTS_BY_IDENTIFIER:
        thing = records.OBJECTS_BY_IDENTIFIER[identifier].read(source)
    elif identifier in records.CUSTOM_IDENTIFIERS:
        thing = Unknown(type=f"{identifier:#06x}", record=(identifier, records.read_payload(source)))
    else:
        flags = 0  # nothing says where the parts of such a record begin
    thing.name = name
    _read_annotations(source, thing, flags)
    if flags & records.SUBMESH_MATERIALS and isinstance(thing, Entity):
        thing.variant_of = source.string("a mesh's name") or None
        for _ in source.count(8, "submesh materials"):
            (index,) = source.unpack("I", "a submesh's index")
            thing.submesh_materials[index] = source.string("a submesh's material")
    _close_record(source, end, "an object", report)
    source.where = None
    return thing
